from crashflow.results.schemas.cohorts import COHORT, DESCRIPTION

for name, cohort in study.cohorts.items():
    if cohort.table:
        require_file(cohort.table, f"cohorts.{name}.table")


rule build_cohort:
    """Filter the rows, and make the variables."""
    input:
        lambda wildcards: given(cohort_of(wildcards).table),
        unpack(cohort_records),
    output:
        **COHORT.paths(),
    log:
        "results/logs/{cohort}/build_cohort.log",
    conda:
        "../envs/base.yaml"
    threads: 1
    resources:
        mem_mb=memory_mb(350, per_input_mb=13),
        runtime=runtime_min(5, per_input_gb=30),
    params:
        recipe=lambda wildcards: study.recipe(wildcards.cohort).model_dump_json(),
        table=lambda wildcards: (table := cohort_of(wildcards).table) and file_hash(table),
        code=code_hash("build_cohort"),
    script:
        "../scripts/build_cohort.py"


rule describe_cohort:
    """Count each variable by the target, and the rows by year."""
    input:
        unpack(cohort_recording),
        **COHORT.paths("rows variables"),
    output:
        **DESCRIPTION.paths(),
    log:
        "results/logs/{cohort}/describe_cohort.log",
    conda:
        "../envs/base.yaml"
    threads: 1
    resources:
        mem_mb=memory_mb(250, per_input_mb=40),
        runtime=runtime_min(5, per_input_gb=10),
    params:
        target=lambda wildcards: cohort_of(wildcards).patterns.target,
        levels=scenario_levels,
        code=code_hash("describe_cohort"),
    script:
        "../scripts/describe_cohort.py"


use rule word_records as word_cohort with:
    input:
        unpack(cohort_recording),
        **COHORT.paths("rows variables labels"),
        **DESCRIPTION.paths("descriptives"),
    output:
        findings=f"{COHORT.folder}/findings.parquet",
    log:
        "results/logs/{cohort}/word_cohort.log",
    params:
        **wording("cohorts", cohort_subject),


COHORT_RESULTS = expand(
    outputs_of(rules.build_cohort, rules.describe_cohort, rules.word_cohort), cohort=study.cohorts
)
REPORT_INPUTS += COHORT_RESULTS


rule cohorts:
    """Build and describe every cohort."""
    input:
        COHORT_RESULTS,
