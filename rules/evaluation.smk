from crashflow.results.schemas.evaluation import EVALUATION


rule evaluate_projects:
    """Compare each measure's places before and after, against untreated ones and placebos."""
    input:
        given(*PROJECT_FILES),
        **RECORDS.paths("crashes"),
        screening=[*SCREENING.paths("sites crash_sites").values()],
    output:
        **EVALUATION.paths(),
    log:
        "results/logs/evaluate_projects.log",
    conda:
        "../envs/base.yaml"
    threads: 1
    resources:
        mem_mb=memory_mb(500, per_input_mb=9),
        runtime=runtime_min(10, per_input_gb=30),
    params:
        settings=as_json(study.evaluation),
        placeholders=as_json(study.placeholders),
        seed=study.seed,
        content=content_hashes(PROJECT_FILES),
        code=code_hash("evaluate_projects"),
    script:
        "../scripts/evaluate_projects.py"


use rule word_records as word_evaluation with:
    input:
        **EVALUATION.paths("effects projects summary"),
        **RECORDS.paths(f"labels {RECORDING}"),
    output:
        findings="results/evaluation/findings.parquet",
    log:
        "results/logs/word_evaluation.log",
    params:
        **wording("evaluation"),


EVALUATION_RESULTS = (
    outputs_of(rules.evaluate_projects, rules.word_evaluation) if PROJECT_FILES else []
)
REPORT_INPUTS += EVALUATION_RESULTS


rule evaluation:
    """Say whether the built projects worked."""
    input:
        EVALUATION_RESULTS,
