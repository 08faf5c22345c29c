"""What an analyst would write in pandas or Polars: the layout's columns, joins, Parquet out.

    python benchmarks/records_peers.py pandas|polars PLAN.json OUT_DIR

The plan gives each table's `files` and `columns`, and the `crash_key` and `unit_key` to join by.
Neither script decodes a code or checks a row.
"""

import json
import sys
from pathlib import Path


def with_pandas(plan, out):
    import pandas as pd

    tables = {
        name: pd.concat(
            [pd.read_csv(file, usecols=table["columns"]) for file in table["files"]],
            ignore_index=True,
        )
        for name, table in plan["tables"].items()
    }
    for name, table in joined(tables, plan, pd.DataFrame.merge).items():
        table.to_parquet(out / f"{name}.parquet", compression="snappy")


def with_polars(plan, out):
    import polars as pl

    tables = {
        name: pl.scan_csv(table["files"], infer_schema_length=10_000).select(table["columns"])
        for name, table in plan["tables"].items()
    }
    pl.collect_all(
        table.sink_parquet(out / f"{name}.parquet", compression="snappy", lazy=True)
        for name, table in joined(tables, plan, pl.LazyFrame.join).items()
    )


def joined(tables, plan, join):
    crashes, units, key = tables["crashes"], tables["units"], plan["crash_key"]
    if "locations" in tables:
        crashes = join(crashes, tables["locations"], on=key, how="left")
    persons = join(tables["persons"], units, on=[key, plan["unit_key"]], how="left")
    return {"crashes": crashes, "units": units, "persons": persons}


if __name__ == "__main__":
    peer, plan_path, folder = sys.argv[1:]
    Path(folder).mkdir(exist_ok=True)
    run = {"pandas": with_pandas, "polars": with_polars}[peer]
    run(json.loads(Path(plan_path).read_text("utf-8")), Path(folder))
