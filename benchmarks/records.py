"""Ingest and merge, beside scripts in pandas and Polars that do the same job without checks.

    python benchmarks/records.py [--crashes 3300000] [--folder DIR]

Everyone reads the layout's columns, joins them, and writes crashes, units and persons as Parquet.
Each runs in a process of its own, with the same allocator settings, on files in the page cache.
"""

import argparse
import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow.parquet as pq
from measure import SHARED, run_measured

from crashflow.config.layouts import load_layout
from crashflow.records.ingest.recognise import recognise
from crashflow.study.create import create_study

CORES = 2
REPEATS = 2
"""The faster run counts. On a virtual machine, the first also waits for memory from the host."""
WEST_YORKSHIRE = SHARED / "data/crash/stats19/west_yorkshire_2024"
WEST_YORKSHIRE_COPIES = 100
ALLOCATOR = {"MALLOC_TOP_PAD_": str(64 * 2**20), "MALLOC_MMAP_THRESHOLD_": str(32 * 2**20)}
"""As the Snakefile sets it for its jobs."""
PEERS = Path(__file__).resolve().with_name("records_peers.py")
SNAKEMAKE = [Path(sys.executable).parent / "snakemake", "records", "--cores", CORES]
TABLES = ("crashes", "units", "persons")
GENERATE = """
import sys, pathlib
from crashflow.demo.michigan import write_extract
write_extract(pathlib.Path(sys.argv[1]), int(sys.argv[2]), int(sys.argv[2]) // 129)
"""
LIBRARY = f"""
from crashflow.config.study import load_study
from crashflow.records.build import build_records
from crashflow.results.schemas.records import RECORDS
from crashflow.results.tables import write_tables
records = build_records(load_study(), threads={CORES})
paths = {{name: f"library/{{name}}.parquet" for name in {TABLES}}}
write_tables(RECORDS, {{name: records[name] for name in paths}}, paths, threads={CORES})
"""


def write_shuffled_copies(data):
    """Repeat West Yorkshire's rows under new keys with letters, each table in a random order."""
    data.mkdir(parents=True)
    random = np.random.default_rng(0)
    for file in sorted(WEST_YORKSHIRE.iterdir()):
        rows = pd.read_csv(file, dtype=str, keep_default_na=False)
        copies = pd.concat(
            rows.assign(collision_index=rows["collision_index"] + f"K{copy}")
            for copy in range(WEST_YORKSHIRE_COPIES)
        )
        copies.sample(frac=1, random_state=random).to_csv(data / file.stem, index=False)


def peers_plan(files, layout):
    """Return the files and columns that the layout reads, and the columns to join by."""
    tables = {}
    for file in files:
        ((match,),) = recognise(file, layout)
        key = match.position(match.table.key[0])
        columns = [match.headers[position] for position in sorted({key, *match.found})]
        tables.setdefault(match.name, {"files": [], "columns": columns})["files"].append(str(file))
        if match.name == "units":
            unit = match.position(match.table.values()["unit_id"])
            keys = {"crash_key": match.headers[key], "unit_key": match.headers[unit]}
    return {"tables": tables, **keys}


def row_counts(folder):
    return [pq.read_metadata(folder / f"{name}.parquet").num_rows for name in TABLES]


def fastest(command, study, prepare=lambda: None):
    runs = []
    for _ in range(REPEATS):
        prepare()
        runs.append(run_measured(command, study))
    return min(runs)


def compare(title, data, layout, new_year=None):
    """Time everyone on the files in `data`. `new_year` matches those that arrive last."""
    files = sorted(data.iterdir())
    size_gb = sum(len(path.read_bytes()) for path in files) / 1e9
    with tempfile.TemporaryDirectory() as temporary:
        study, linked = Path(temporary, "study"), Path(temporary, "data")
        linked.mkdir()

        def link(paths):
            for path in paths:
                (linked / path.name).symlink_to(path)

        def forget():
            for name in ("results", ".snakemake"):
                shutil.rmtree(study / name, ignore_errors=True)

        link(files)
        create_study(study, [str(linked)], layout)
        (study / "plan.json").write_text(json.dumps(peers_plan(files, load_layout(layout))))
        runs = {
            "pandas": fastest([sys.executable, PEERS, "pandas", "plan.json", "pandas"], study),
            "Polars": fastest([sys.executable, PEERS, "polars", "plan.json", "polars"], study),
            "build_records": fastest([sys.executable, "-c", LIBRARY], study),
            "snakemake records": fastest(SNAKEMAKE, study, prepare=forget),
            "  with nothing to do": run_measured(SNAKEMAKE, study),
        }
        if new_year:
            forget()
            for path in linked.glob(new_year):
                path.unlink()
            run_measured(SNAKEMAKE, study)
            link(data.glob(new_year))
            runs["  with one new year"] = run_measured(SNAKEMAKE, study)
        counts = row_counts(study / "results/records")
        for other in ("pandas", "polars", "library"):
            assert row_counts(study / other) == counts, other
    print(f"\n{title}: {counts[0]:,} crashes, {counts[2]:,} persons, {size_gb:.3f} GB of files")
    print(f"{'':44}times as fast as pandas, Polars")
    for name, run in runs.items():
        speeds = "".join(
            f"{runs[peer].seconds / run.seconds:8.2f}" for peer in ("pandas", "Polars")
        )
        print(f"  {name:24}{run.seconds:7.1f} s{run.peak_gb:7.2f} GB{speeds:>31}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--crashes", type=int, default=3_300_000)
    parser.add_argument("--folder", type=Path, help="keep the generated files here for next time")
    options = parser.parse_args()
    os.environ.update(ALLOCATOR, OMP_NUM_THREADS=str(CORES), POLARS_MAX_THREADS=str(CORES))
    with tempfile.TemporaryDirectory() as temporary:
        folder = (options.folder or Path(temporary)).resolve()
        if WEST_YORKSHIRE.exists():
            compare("West Yorkshire, real", WEST_YORKSHIRE, "stats19")
            if not (data := folder / "shuffled_copies").exists():
                write_shuffled_copies(data)
            compare("Generated from it, with text keys in no order", data, "stats19")
        for crashes in (options.crashes // 10, options.crashes):
            if not (data := folder / f"extract_{crashes}").exists():
                run_measured([sys.executable, "-c", GENERATE, data, crashes])
            compare("Generated Michigan extract", data, "michigan", new_year="*_2021.csv")


if __name__ == "__main__":
    main()
