"""What is done in blocks, slices or few bytes gives what the plain way gives."""

import numpy as np
import pandas as pd
import pytest
from records_support import crash_file, records_of, rows, write

from crashflow.config.layouts import load_layout
from crashflow.config.records import RecordKeys
from crashflow.records import assembled
from crashflow.records.assemble import assemble_records
from crashflow.records.ingest.reading import ingest_sources
from crashflow.records.ingest.sources import find_sources
from crashflow.results.schemas.records import RECORDS
from crashflow.results.tables import read_result, write_in_parts
from crashflow.runtime.errors import InputError
from crashflow.tables.frames import read_table
from crashflow.tables.lookup import find, stable_order

PERSONS = "id,unit,person,role,hurt,age,struck_by\n"


@pytest.mark.parametrize("arrange", [np.sort, np.asarray, lambda v: np.where(v % 9, v, np.nan)])
def test_keys_are_found_across_blocks(arrange):
    random = np.random.default_rng(0)
    keys = np.unique(random.integers(0, 100_000, 60_000))
    wanted = arrange(random.integers(-50, 100_050, 100_000))
    assert (find(keys, wanted) == pd.Index(keys).get_indexer(wanted)).all()


def test_stable_order():
    places = np.random.default_rng(0).integers(-1, 500, 10_000, np.int32)
    assert (stable_order(places) == np.argsort(places, kind="stable")).all()


@pytest.mark.parametrize("high", [2, 127, 128, 40_000, 2**31 - 1, 10**15, "A"])
def test_units_keep_their_numbers_and_drivers_whatever_their_size(tmp_path, high):
    files = {
        "c.csv": crash_file(2020, 2),
        "p1.csv": PERSONS + "1,1,1,driver,B,30,\n1,,2,pedestrian,A,9,\n",
        "p2.csv": PERSONS
        + f"2,1,1,driver,O,40,\n2,{high},1,driver,O,50,\n2,{high},{high},passenger,B,8,\n"
        + f"2,,3,pedestrian,K,7,{high}\n",
    }
    assert rows(records_of(tmp_path, files)["persons"], "unit_id", "driver_age") == [
        ["1", 30], [None, 30], ["1", 40], [str(high), 50], [str(high), 50], [None, 50]
    ]  # fmt: skip


def test_tables_written_in_slices_equal_the_whole_ones(tmp_path, monkeypatch):
    monkeypatch.setattr(assembled, "SLICE_ROWS", 7)
    persons = "".join(f"{30 - n},1,{n},driver,B,{n + 20},\n" for n in range(30))
    whole = records_of(tmp_path, {"c.csv": crash_file(2020, 30), "p.csv": PERSONS + persons})
    crashes = {"layout": str(tmp_path / "layout.yaml"), "files": str(tmp_path / "data")}
    keys, layout = RecordKeys.model_validate({"crashes": crashes}), load_layout(crashes["layout"])
    files = ingest_sources(find_sources(keys.crashes), layout, None, threads=2)
    paths = {name: tmp_path / path for name, path in RECORDS.paths().items()}
    write_in_parts(RECORDS, assemble_records(files, layout, keys, 2).in_slices(), paths)
    for name in ("crashes", "persons"):
        pd.testing.assert_frame_equal(read_result(paths[name]), whole[name])


def test_a_row_may_be_longer_than_the_usual_block_up_to_the_limit(tmp_path):
    write(
        tmp_path,
        {f"{mb}.csv": "id,note\n" + "1,a\n" * 99 + f"2,{'x' * mb * 10**6}\n" for mb in (3, 9)},
    )
    assert len(read_table(tmp_path / "3.csv", ["id"])) == 100
    with pytest.raises(InputError, match="a row of over 4 MB"):
        read_table(tmp_path / "9.csv", ["id"])


def test_blank_last_rows_go_but_a_last_record_with_blank_cells_stays(tmp_path):
    write(tmp_path, {"t.csv": "id,speed,note\r\n1,30,\r\n2,,\r\n,,\r\n\r\n"})
    assert read_table(tmp_path / "t.csv", ["speed"])["speed"].tolist() == ["30", ""]
