from crashflow.results.schemas.hotspots import HOTSPOTS
from crashflow.runtime.errors import suggest

HAS_HOTSPOTS = bool(study.crashes and study.hotspots.enabled)
HOTSPOT_COHORT = {}
if HAS_HOTSPOTS and (name := study.hotspots.cohort):
    usable = [key for key, cohort in study.cohorts.items() if not cohort.table]
    if name not in usable:
        raise InputError(
            f"`hotspots.cohort` is '{name}', which is no cohort of the crash records. "
            + suggest(name, usable)
        )
    HOTSPOT_COHORT = {"cohort": COHORT.paths()["rows"].format(cohort=name)}


rule find_hotspots:
    """Cluster the crashes, rank the clusters by severity, and back-test them."""
    input:
        **RECORDS.paths("crashes persons labels"),
        **HOTSPOT_COHORT,
        **(SCREENING.paths("sites crash_sites") if HAS_SCREENING else {}),
    output:
        **HOTSPOTS.paths(),
    log:
        "results/logs/find_hotspots.log",
    # With the forecast, this is the longest chain of jobs.
    priority: 1
    conda:
        "../envs/base.yaml"
    threads: 1
    resources:
        mem_mb=memory_mb(500, per_input_mb=9),
        runtime=runtime_min(10, per_input_gb=30),
    params:
        settings=as_json(study.hotspots),
        placeholders=as_json(study.placeholders),
        countermeasures=value(study.countermeasures),
        country=value(RECORD_KEYS.country),
        content=file_hash(study.countermeasures_path()),
        code=code_hash("find_hotspots"),
    script:
        "../scripts/find_hotspots.py"


use rule word_records as word_hotspots with:
    input:
        **HOTSPOTS.paths("hotspots summary backtest set_aside"),
    output:
        findings="results/hotspots/findings.parquet",
    log:
        "results/logs/word_hotspots.log",
    params:
        **wording("hotspots"),


HOTSPOT_RESULTS = outputs_of(rules.find_hotspots, rules.word_hotspots) if HAS_HOTSPOTS else []
REPORT_INPUTS += HOTSPOT_RESULTS


rule hotspots:
    """Find the places where crashes gather."""
    input:
        HOTSPOT_RESULTS,
