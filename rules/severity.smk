from crashflow.config.severity import ExplanationSettings, ModelSettings
from crashflow.results.schemas.severity import FITS, SCORES, SEVERITY

SCORED_COHORTS = [
    name for name in study.cohorts_with("severity") if study.cohorts[name].severity.score
]
for name in SCORED_COHORTS:
    require_file(study.cohorts[name].severity.score, f"cohorts.{name}.severity.score")


rule fit_severity_models:
    """Settle the classes, the split and the variables; tune, fit and calibrate each model."""
    input:
        unpack(cohort_recording),
        **COHORT.paths("rows variables features labels"),
    output:
        **FITS.paths(),
        plan=f"{FITS.folder}/plan.json",
        models=directory(f"{FITS.folder}/models"),
    log:
        "results/logs/{cohort}/severity_models.log",
    conda:
        "../envs/base.yaml"
    threads: 4
    resources:
        mem_mb=memory_mb(700, per_input_mb=150),
        runtime=runtime_min(60, per_input_gb=2000),
    params:
        settings=lambda wildcards: cohort_of(wildcards).severity.json_for(ModelSettings),
        seed=study.seed,
        code=code_hash("fit_severity_models"),
    script:
        "../scripts/fit_severity_models.py"


rule explain_severity:
    """Choose a model, measure them all, explain the chosen one, and estimate the odds ratios."""
    input:
        **FITS.paths(),
        plan=rules.fit_severity_models.output.plan,
        models=rules.fit_severity_models.output.models,
    output:
        **SEVERITY.paths(),
        model=f"{SEVERITY.folder}/model.npz",
    log:
        "results/logs/{cohort}/explain_severity.log",
    conda:
        "../envs/base.yaml"
    threads: 1
    resources:
        mem_mb=memory_mb(450, per_input_mb=40),
        runtime=runtime_min(20, per_input_gb=200),
    params:
        settings=lambda wildcards: cohort_of(wildcards).severity.json_for(ExplanationSettings),
        models=lambda wildcards: cohort_of(wildcards).severity.fitted_models(),
        seed=study.seed,
        code=code_hash("explain_severity"),
    script:
        "../scripts/explain_severity.py"


use rule word_records as word_severity with:
    input:
        unpack(cohort_recording),
        **COHORT.paths("labels"),
        **FITS.paths("classes notes"),
        **SEVERITY.paths("metrics confusion odds_ratios odds_fits recording"),
    output:
        findings=f"{SEVERITY.folder}/findings.parquet",
    log:
        "results/logs/{cohort}/word_severity.log",
    params:
        **wording("severity", cohort_subject),


rule score_records:
    """Score the user's new records with the chosen model."""
    input:
        lambda wildcards: given(cohort_of(wildcards).severity.score),
        **COHORT.paths("labels"),
        **FITS.paths("classes"),
        model=rules.explain_severity.output.model,
    output:
        **SCORES.paths(),
    log:
        "results/logs/{cohort}/score_records.log",
    conda:
        "../envs/base.yaml"
    threads: 1
    resources:
        mem_mb=memory_mb(450, per_input_mb=30),
        runtime=runtime_min(10, per_input_gb=60),
    params:
        records=lambda wildcards: cohort_of(wildcards).severity.score,
        content=lambda wildcards: file_hash(cohort_of(wildcards).severity.score),
        code=code_hash("score_records"),
    script:
        "../scripts/score_records.py"


SEVERITY_RESULTS = expand(
    outputs_of(rules.fit_severity_models, rules.explain_severity, rules.word_severity),
    cohort=study.cohorts_with("severity"),
)
SEVERITY_RESULTS += expand(rules.score_records.output, cohort=SCORED_COHORTS)
REPORT_INPUTS += SEVERITY_RESULTS


rule severity:
    """Fit, compare and explain the severity models of every cohort."""
    input:
        SEVERITY_RESULTS,
