from pathlib import Path

from crashflow.report.charts.library import chart_library
from crashflow.runtime.job import running

with running(snakemake):
    Path(snakemake.output[0]).write_text(chart_library(), encoding="utf-8")
