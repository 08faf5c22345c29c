from pathlib import Path

from crashflow.config.study import Study
from crashflow.report.assemble import write_report
from crashflow.results.folder import Results
from crashflow.results.schemas.provenance import PROVENANCE
from crashflow.results.tables import typed, write_tables
from crashflow.runtime.job import running

with running(snakemake):
    params, outputs = snakemake.params, snakemake.output
    provenance = {name: typed(PROVENANCE[name], params[name].items()) for name in PROVENANCE.tables}
    write_tables(PROVENANCE, provenance, outputs)
    write_report(
        Results(Path("results"), [*snakemake.input, outputs.inputs, outputs.versions]),
        Study.model_validate_json(params.study),
        page=Path(outputs.page),
        workbook=Path(outputs.workbook),
        brief=Path(outputs.brief),
        figures=Path(outputs.figures),
        figure_cache=Path(".snakemake/crashflow/figures"),
        chart_library=Path(snakemake.input.charts).read_text(encoding="utf-8"),
        threads=snakemake.threads,
    )
