"""How files are shared out among jobs, and the memory that those ask for."""

import gzip
import zipfile

import pytest

from crashflow.records.ingest.batches import merging_memory_mb, reading_memory_mb, share_out
from crashflow.records.ingest.sources import Source, Standing
from crashflow.tables.formats import effort_to_read

TEXT = "".join(f"{row},{row * row}\n" for row in range(50_000)).encode()


def sparse_file(path, size_mb):
    with path.open("wb") as file:
        file.truncate(size_mb * 10**6)
    return Source(str(path))


def yearly_files(folder, years):
    return [sparse_file(folder / f"{kind}_{year}.csv", 120) for kind in "cp" for year in years]


def test_a_new_year_or_a_revision_leaves_the_full_batches_as_they_are(tmp_path):
    before = share_out(yearly_files(tmp_path, range(2010, 2017)))
    assert (len(before.staged), len(before.newest)) == (2, 2)
    revised = Source(sparse_file(tmp_path / "final_2011.csv", 120).path, Standing.REVISED)
    sources = [*yearly_files(tmp_path, range(2010, 2018)), revised]
    after = share_out(sources)
    assert after.staged == before.staged
    assert sorted(sum(after.staged.values(), after.newest)) == sorted(sources)


def test_a_large_file_has_a_job_of_its_own_and_asks_for_a_few_times_its_size(tmp_path):
    small, large = sparse_file(tmp_path / "a.csv", 1), sparse_file(tmp_path / "b.csv", 4000)
    assert share_out([small, large]) == ({large.folder_name: [large]}, [small])
    assert reading_memory_mb([large.path]) == 16_000
    assert merging_memory_mb(600, [small.path], []) < 2500


def test_packed_files_count_by_their_unpacked_size(tmp_path):
    (tmp_path / "a.csv.gz").write_bytes(gzip.compress(TEXT))
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("a.csv", TEXT)
        archive.writestr("guide.pdf", TEXT)
    for name in ("a.csv.gz", "a.zip"):
        assert effort_to_read(tmp_path / name).unpacked_mb == len(TEXT) / 1e6


@pytest.mark.parametrize("name", ["a.csv.gz", "a.zip", "a.xlsx", "a.shp"])
@pytest.mark.parametrize("content", [b"", b"\xff" * 1000])
def test_a_damaged_file_is_left_for_its_job_to_refuse(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    assert effort_to_read(tmp_path / name).memory_mb < 1
