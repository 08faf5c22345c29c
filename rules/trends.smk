from crashflow.results.schemas.trends import TRENDS


rule count_trends:
    """Count deaths and serious injuries by year, and fit their trends."""
    input:
        **RECORDS.paths("crashes persons"),
        **RECORDS.paths(RECORDING),
    output:
        **TRENDS.paths(),
    log:
        "results/logs/count_trends.log",
    conda:
        "../envs/base.yaml"
    threads: 1
    resources:
        mem_mb=memory_mb(300, per_input_mb=6),
        runtime=runtime_min(5, per_input_gb=10),
    params:
        code=code_hash("count_trends"),
    script:
        "../scripts/count_trends.py"


use rule word_records as word_trends with:
    input:
        **TRENDS.paths(),
        **RECORDS.paths(RECORDING),
    output:
        findings="results/trends/findings.parquet",
    log:
        "results/logs/word_trends.log",
    params:
        **wording("trends"),


TREND_RESULTS = outputs_of(rules.count_trends, rules.word_trends) if study.crashes else []
REPORT_INPUTS += TREND_RESULTS


rule trends:
    """Say how many were killed and seriously injured, and whether that is changing."""
    input:
        TREND_RESULTS,
