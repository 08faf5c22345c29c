from crashflow import __version__
from crashflow.report.title import TITLE_MARK
from crashflow.results.schemas.provenance import PROVENANCE
from crashflow.runtime.versions import package_versions

LAYER_TABLES = [
    *([rules.merge_records.output.crashes] if study.crashes else []),
    *(rules.find_hotspots.output if HAS_HOTSPOTS else []),
    *(rules.screen_network.output if HAS_SCREENING else []),
    *([rules.diagnose_places.output.places] if HAS_DIAGNOSIS else []),
]


rule write_layers:
    """Gather the crashes, the hotspots and the screened roads for GIS."""
    input:
        LAYER_TABLES,
    output:
        "results/layers.gpkg",
    log:
        "results/logs/write_layers.log",
    conda:
        "../envs/base.yaml"
    threads: 1
    resources:
        mem_mb=memory_mb(400, per_input_mb=2),
        runtime=runtime_min(10, per_input_gb=30),
    params:
        code=code_hash("write_layers"),
    script:
        "../scripts/write_layers.py"


rule write_crash_workbook:
    """Write the cleaned crashes and the rejected rows for Excel."""
    input:
        **RECORDS.paths("crashes rejects labels quality/duplicates"),
    output:
        "results/crashes.xlsx",
    log:
        "results/logs/write_crash_workbook.log",
    conda:
        "../envs/base.yaml"
    threads: 1
    resources:
        mem_mb=memory_mb(300, per_input_mb=10),
        runtime=runtime_min(10, per_input_gb=10),
    params:
        notice="They are generated, and describe no real crash." if study.demo else "",
        code=code_hash("write_crash_workbook"),
    script:
        "../scripts/write_crash_workbook.py"


rule bundle_charts:
    """Pack the script that draws the page's charts. It needs no data, so it runs first."""
    output:
        "results/untitled/charts.js",
    log:
        "results/logs/bundle_charts.log",
    localrule: True
    conda:
        "../envs/base.yaml"
    threads: 1
    resources:
        mem_mb=memory_mb(300, per_input_mb=0),
        runtime=runtime_min(5, per_input_gb=0),
    params:
        code=code_hash("bundle_charts"),
    script:
        "../scripts/bundle_charts.py"


rule compose_report:
    """Write the page, the workbook, the brief, the figures and the provenance, but for the title."""
    input:
        REPORT_INPUTS,
        charts=rules.bundle_charts.output[0],
    output:
        **PROVENANCE.paths(),
        page="results/untitled/report.html",
        workbook="results/untitled/tables.xlsx",
        brief="results/untitled/brief.docx",
        figures=directory("results/figures"),
    log:
        "results/logs/compose_report.log",
    conda:
        "../envs/base.yaml"
    threads: 4
    resources:
        mem_mb=memory_mb(1200, per_input_mb=1),
        runtime=runtime_min(20, per_input_gb=10),
    params:
        study=as_json(study.model_copy(update={"title": TITLE_MARK})),
        inputs=value({str(path): file_hash(path) for path in SOURCE_FILES}),
        versions=value({"crashflow": __version__, **package_versions(extras=True)}),
        code=code_hash("compose_report", *PACKAGE_DIR.glob("report/templates/*")),
    script:
        "../scripts/compose_report.py"


use rule title_explorer as report with:
    input:
        EXPLORER_RESULTS,
        rules.write_layers.output if LAYER_TABLES else [],
        rules.write_crash_workbook.output if study.crashes else [],
        page=rules.compose_report.output.page,
        workbook=rules.compose_report.output.workbook,
        brief=rules.compose_report.output.brief,
    output:
        page="results/report.html",
        workbook="results/tables.xlsx",
        brief="results/brief.docx",
    log:
        "results/logs/report.log",
