"""A file's hash follows its content, whatever its times say."""

import hashlib
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from crashflow.runtime import fingerprints


def hash_in_a_new_run(path):
    fingerprints._stamped_hash.cache_clear()
    return fingerprints.file_hash(path)


@pytest.fixture
def frozen_times(tmp_path, monkeypatch):
    """As on Windows after unzipping, where a replaced file can keep all its times."""
    real_stat = Path.stat

    def stat(path, **options):
        status = real_stat(path, **options)
        if path.suffix != ".csv":
            return status
        return SimpleNamespace(st_size=status.st_size, st_mtime_ns=1, st_ctime_ns=1)

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(Path, "stat", stat)


@pytest.mark.parametrize(("size", "changed"), [(5_000_000, 1), (20_000_000, 200_000)])
def test_a_file_replaced_with_the_same_size_and_times_is_noticed(frozen_times, size, changed):
    path, content = Path("crashes.csv"), bytearray(np.random.default_rng(1).bytes(size))
    for _ in range(2):
        path.write_bytes(content)
        assert hash_in_a_new_run(path) == hashlib.sha256(content).hexdigest()
        place = slice(size // 3, size // 3 + changed)
        content[place] = bytes(255 - byte for byte in content[place])


def test_a_large_file_that_is_unchanged_is_not_read_again(frozen_times, monkeypatch):
    path = Path("crashes.csv")
    path.write_bytes(bytes(20_000_000))
    first = hash_in_a_new_run(path)
    monkeypatch.delattr(fingerprints, "_sha256")
    assert hash_in_a_new_run(path) == first
