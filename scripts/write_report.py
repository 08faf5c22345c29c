from pathlib import Path

from crashflow.config.study import Study
from crashflow.job import logged
from crashflow.report.assemble import write_report
from crashflow.report.results import Results

with logged(snakemake.log[0]):
    write_report(
        Results(Path("results"), snakemake.input),
        Study.model_validate_json(snakemake.params.study),
        page=Path(snakemake.output.page),
        workbook=Path(snakemake.output.workbook),
        figures=Path(snakemake.output.figures),
        threads=snakemake.threads,
    )
