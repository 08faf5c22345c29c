from pathlib import Path

from crashflow.report.title import entitle
from crashflow.runtime.job import running

with running(snakemake):
    for name, path in snakemake.output.items():
        entitle(Path(snakemake.input[name]), Path(path), snakemake.params.title)
