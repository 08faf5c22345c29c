from pathlib import Path

from crashflow.config.places import BasemapSettings
from crashflow.report.explorer.writer import write_explorer
from crashflow.report.title import TITLE_MARK
from crashflow.results.folder import Results
from crashflow.runtime.job import running

with running(snakemake):
    params = snakemake.params
    write_explorer(
        Results(Path("results"), snakemake.input),
        Path(snakemake.output[0]),
        TITLE_MARK,
        BasemapSettings.model_validate_json(params.basemap),
        params.notice,
        params.units,
    )
