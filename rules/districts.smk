from crashflow.results.schemas.districts import DISTRICTS

HAS_DISTRICTS = bool(study.crashes and study.districts.enabled)
DISTRICT_FILES = [study.districts.file] if study.districts.file and study.districts.enabled else []
for path in DISTRICT_FILES:
    if not study.crashes:
        raise InputError("`districts` needs crash records. Add `crashes` to the config.")
    require_file(path, "`districts.file`")


rule compare_districts:
    """Count deaths and serious injuries by district and by emphasis area."""
    input:
        given(*DISTRICT_FILES),
        **RECORDS.paths("crashes persons"),
        **RECORDS.paths(RECORDING),
    output:
        **DISTRICTS.paths(),
    log:
        "results/logs/compare_districts.log",
    conda:
        "../envs/base.yaml"
    threads: 1
    resources:
        mem_mb=memory_mb(400, per_input_mb=8),
        runtime=runtime_min(5, per_input_gb=15),
    params:
        settings=as_json(study.districts),
        placeholders=as_json(study.placeholders),
        content=content_hashes(DISTRICT_FILES),
        code=code_hash("compare_districts"),
    script:
        "../scripts/compare_districts.py"


use rule word_records as word_districts with:
    input:
        **DISTRICTS.paths("districts emphasis summary"),
        **RECORDS.paths(RECORDING),
    output:
        findings="results/districts/findings.parquet",
    log:
        "results/logs/word_districts.log",
    params:
        **wording("districts"),


DISTRICT_RESULTS = (
    outputs_of(rules.compare_districts, rules.word_districts) if HAS_DISTRICTS else []
)
REPORT_INPUTS += DISTRICT_RESULTS


rule districts:
    """Compare the districts, and count the emphasis areas."""
    input:
        DISTRICT_RESULTS,
