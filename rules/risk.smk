from crashflow.results.schemas.risk import RISK

HAS_RISK = HAS_HOTSPOTS and study.risk.enabled
WEATHER_FILES = []
if HAS_RISK:
    WEATHER_FILES += find_files(study.weather.files, "weather.files") if study.weather else []
    WEATHER_FILES += study.risk.weather_files()
    SOURCE_FILES += study.risk.weather_files()


rule forecast_risk:
    """Forecast each hotspot's crashes by the hour, and test that on later records."""
    input:
        given(*WEATHER_FILES),
        **RECORDS.paths("crashes"),
        **HOTSPOT_COHORT,
        **HOTSPOTS.paths("members summary"),
    output:
        **RISK.paths(),
    log:
        "results/logs/forecast_risk.log",
    priority: 1
    conda:
        "../envs/base.yaml"
    threads: 4 if study.risk.paper_baseline else 1
    resources:
        mem_mb=memory_mb(800, per_input_mb=11),
        runtime=runtime_min(60 if study.risk.paper_baseline else 15, per_input_gb=60),
    params:
        settings=as_json(study.risk),
        hotspots=as_json(study.hotspots),
        placeholders=as_json(study.placeholders),
        context=as_json(RECORD_KEYS, exclude={"traffic"}),
        seed=study.seed,
        content=content_hashes(WEATHER_FILES),
        code=code_hash("forecast_risk"),
    script:
        "../scripts/forecast_risk.py"


use rule word_records as word_risk with:
    input:
        **HOTSPOTS.paths("hotspots"),
        **RISK.paths("forecast metrics comparisons summary notes"),
    output:
        findings="results/risk/findings.parquet",
    log:
        "results/logs/word_risk.log",
    params:
        **wording("risk"),


RISK_RESULTS = outputs_of(rules.forecast_risk, rules.word_risk) if HAS_RISK else []
REPORT_INPUTS += RISK_RESULTS


rule risk:
    """Forecast which hotspots are active when."""
    input:
        RISK_RESULTS,
