from crashflow.config.patterns import Scope
from crashflow.results.schemas.patterns import PATTERNS, SELECTION


rule select_variables:
    """Boruta: find the variables that are related to the target."""
    input:
        unpack(cohort_recording),
        **COHORT.paths("rows variables features"),
    output:
        **SELECTION.paths(),
    log:
        "results/logs/{cohort}/select_variables.log",
    conda:
        "../envs/base.yaml"
    threads: 4
    resources:
        mem_mb=memory_mb(400, per_input_mb=30),
        runtime=runtime_min(10, per_input_gb=10),
    params:
        scope=lambda wildcards: cohort_of(wildcards).patterns.json_for(Scope),
        levels=scenario_levels,
        select=lambda wildcards: cohort_of(wildcards).patterns.select,
        seed=study.seed,
        code=code_hash("select_variables"),
    script:
        "../scripts/select_variables.py"


rule find_patterns:
    """Mine the rules for each level of the target, and map each subset's categories."""
    input:
        unpack(cohort_recording),
        **COHORT.paths("rows variables features labels"),
        **SELECTION.paths("selection"),
    output:
        **PATTERNS.paths(),
        mca=directory(f"{PATTERNS.folder}/mca"),
    log:
        "results/logs/{cohort}/find_patterns.log",
    conda:
        "../envs/base.yaml"
    threads: 1
    resources:
        mem_mb=memory_mb(500, per_input_mb=100),
        runtime=runtime_min(10, per_input_gb=60),
    params:
        settings=lambda wildcards: cohort_of(wildcards).patterns.model_dump_json(),
        trusted=lambda wildcards: cohort_of(wildcards).severity.trust,
        road_user=lambda wildcards: cohort_of(wildcards).mode,
        countermeasures=value(study.countermeasures),
        country=value(RECORD_KEYS.country),
        content=file_hash(study.countermeasures_path()),
        code=code_hash("find_patterns"),
    script:
        "../scripts/find_patterns.py"


use rule word_records as word_patterns with:
    input:
        unpack(cohort_recording),
        **COHORT.paths("labels"),
        **SELECTION.paths("selection"),
        **PATTERNS.paths(),
        mca=rules.find_patterns.output.mca,
    output:
        findings=f"{PATTERNS.folder}/patterns/findings.parquet",
    log:
        "results/logs/{cohort}/word_patterns.log",
    params:
        **wording("patterns", cohort_subject),


PATTERN_RESULTS = expand(
    outputs_of(rules.select_variables, rules.find_patterns, rules.word_patterns),
    cohort=study.cohorts_with("patterns"),
)
REPORT_INPUTS += PATTERN_RESULTS


rule patterns:
    """Run the pattern study of every cohort."""
    input:
        COHORT_RESULTS,
        PATTERN_RESULTS,
