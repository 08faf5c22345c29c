from crashflow.config.severity import OutcomeSettings
from crashflow.results.schemas.typology import TYPOLOGY


rule find_crash_types:
    """Cluster the rows into types, and learn a rule set for each."""
    input:
        **COHORT.paths("rows variables features labels"),
    output:
        **TYPOLOGY.paths(),
    log:
        "results/logs/{cohort}/find_crash_types.log",
    conda:
        "../envs/base.yaml"
    threads: 1
    resources:
        mem_mb=memory_mb(450, per_input_mb=60),
        runtime=runtime_min(10, per_input_gb=60),
    params:
        settings=lambda wildcards: cohort_of(wildcards).typology.model_dump_json(),
        outcome=lambda wildcards: cohort_of(wildcards).severity.json_for(OutcomeSettings),
        seed=study.seed,
        code=code_hash("find_crash_types"),
    script:
        "../scripts/find_crash_types.py"


use rule word_records as word_typology with:
    input:
        unpack(cohort_recording),
        **COHORT.paths("labels"),
        **TYPOLOGY.paths("candidates clusters classes profiles rules rule_sets notes"),
    output:
        findings=f"{TYPOLOGY.folder}/findings.parquet",
    log:
        "results/logs/{cohort}/word_typology.log",
    params:
        **wording("typology", cohort_subject),


TYPOLOGY_RESULTS = expand(
    outputs_of(rules.find_crash_types, rules.word_typology), cohort=study.cohorts_with("typology")
)
REPORT_INPUTS += TYPOLOGY_RESULTS


rule typology:
    """Find the crash types of every cohort."""
    input:
        TYPOLOGY_RESULTS,
