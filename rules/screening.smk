from crashflow.config.programme import PRICE_KEYS
from crashflow.paths import STREET_WORDS
from crashflow.results.schemas.screening import SCREENING
from crashflow.runtime.budgets import size_mb

HAS_SCREENING = bool(study.screening.roads and study.screening.enabled)
SCREENING_FILES = []
if HAS_SCREENING:
    if not study.crashes:
        raise InputError("`screening` needs crash records. Add `crashes` to the config.")
    SCREENING_FILES = study.screening.road_files()
    SCREENING_FILES += filter(None, [study.area, study.countermeasures_path()])
    SOURCE_FILES += study.screening.road_files()
# Roads take far more memory for their size on disk than results do.
ROADS_MB = 20 * size_mb(SCREENING_FILES)
PROJECT_FILES = study.evaluation.files()
for path in PROJECT_FILES:
    if not HAS_SCREENING:
        raise InputError(
            "`evaluation` compares the projects with untreated junctions and roads, so it needs "
            "the roads. Add `screening: {roads: FILE}`, which may be an OpenStreetMap extract, "
            "and leave `screening` on."
        )
    require_file(path, "`evaluation.projects`")


rule screen_network:
    """Estimate each road's crashes, list the places to fund, and back-test the ranking."""
    input:
        given(*SCREENING_FILES, *PROJECT_FILES),
        **RECORDS.paths("crashes persons labels"),
    output:
        **SCREENING.paths(),
    log:
        "results/logs/screen_network.log",
    conda:
        "../envs/base.yaml"
    threads: 1
    resources:
        mem_mb=memory_mb(600 + ROADS_MB, per_input_mb=10),
        runtime=runtime_min(10, per_input_gb=30),
    params:
        settings=as_json(study.screening, exclude={"credit", *PRICE_KEYS}),
        placeholders=as_json(study.placeholders),
        countermeasures=value(study.countermeasures),
        country=value(RECORD_KEYS.country),
        evaluation=as_json(study.evaluation, exclude={"building_months"}),
        area=value(study.area),
        seed=study.seed,
        content=content_hashes([*SCREENING_FILES, *PROJECT_FILES]),
        code=code_hash("screen_network", STREET_WORDS),
    script:
        "../scripts/screen_network.py"


use rule word_records as word_screening with:
    input:
        **SCREENING.paths("all severe injury priorities backtest kinds_backtest set_aside summary"),
        **RECORDS.paths(f"labels {RECORDING}"),
    output:
        findings="results/screening/findings.parquet",
    log:
        "results/logs/word_screening.log",
    params:
        **wording("screening"),


SCREENING_RESULTS = outputs_of(rules.screen_network, rules.word_screening) if HAS_SCREENING else []
REPORT_INPUTS += SCREENING_RESULTS


rule screening:
    """Rank the road network, and list the places to fund."""
    input:
        SCREENING_RESULTS,
