"""Times each function of `crashflow.api` on generated crashes, at two sizes ten times apart.

python benchmarks/notebook.py [CRASHES ...]
"""

import sys
import tempfile
from pathlib import Path

import pandas as pd
from measure import timed

from crashflow import api
from crashflow.demo import ensure_demo
from crashflow.demo.michigan import write_extract

CROSSWALKS = {"main": [[275, 225], [625, 225], [625, 325], [275, 325]]}


def time_calls(demo, crashes):
    seconds = {}

    def call(function, *arguments, **settings):
        seconds[function.__name__], tables = timed(lambda: function(*arguments, **settings))
        return tables

    extract = demo / f"extract_{crashes}"
    write_extract(extract, crashes, pedestrians=crashes // 10)
    records = call(api.records, f"{extract}/*.csv", layout="examples/demo")
    walkers = call(api.cohort, records, rows="persons", where={"role": "pedestrian"})
    for analysis in (api.patterns, api.severity, api.typology):
        call(analysis, walkers)
    for analysis in (api.trends, api.districts, api.hotspots, api.risk, api.changes):
        call(analysis, records)
    network = call(api.screening, records, str(demo / "roads.gpkg"), road_class="road_class")
    diagnosed = call(api.diagnosis, records, network)
    call(api.programme, records, diagnosed, network, budget=1e6)
    built = network["priorities"][["name", "longitude", "latitude"]].head(10).assign(built=2017)
    call(api.evaluation, records, network, built)
    tracks = pd.read_csv(demo / "site/morning.csv")
    call(api.crossings, tracks, fps=10, metres_per_pixel=0.04, crosswalks=CROSSWALKS)
    return seconds


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        ensure_demo(Path(scratch), 1500, seed=2)
        sizes = list(map(int, sys.argv[1:])) or [30_000, 300_000]
        table = {f"{size:,} crashes": time_calls(Path(scratch), size) for size in sizes}
    print(pd.DataFrame(table).round(1).to_string())
