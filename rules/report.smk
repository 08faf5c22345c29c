from crashflow.paths import PACKAGE_DIR
from crashflow.provenance import software_versions


rule record_provenance:
    """Record the inputs' checksums and the software's versions."""
    output:
        inputs="results/provenance/inputs.parquet",
        versions="results/provenance/versions.parquet",
    log:
        "results/logs/record_provenance.log",
    localrule: True
    conda:
        "../envs/base.yaml"
    threads: 1
    resources:
        mem_mb=memory_mb(400, per_input_mb=0),
        runtime=runtime_min(5, per_input_gb=0),
    params:
        inputs={str(path): file_hash(path) for path in SOURCE_FILES},
        versions=software_versions(),
    script:
        "../scripts/record_provenance.py"


rule report:
    """Write the HTML report, the workbook and the figures."""
    input:
        REPORT_INPUTS,
        rules.record_provenance.output,
    output:
        page="results/report.html",
        workbook="results/tables.xlsx",
        figures=directory("results/figures"),
    log:
        "results/logs/report.log",
    conda:
        "../envs/base.yaml"
    threads: 4
    resources:
        mem_mb=memory_mb(2500, per_input_mb=5),
        runtime=runtime_min(20, per_input_gb=10),
    params:
        study=lambda wildcards: study.model_dump_json(),
        code=code_hash(
            "write_report",
            *PACKAGE_DIR.glob("report/templates/*"),
        ),
    script:
        "../scripts/write_report.py"
