from types import SimpleNamespace

from crashflow.config.reruns import Reruns
from crashflow.results.schemas.changes import CHANGED_CLAIMS, CHANGES, EARLIER_FOLDER, rerun_paths

HAS_CHANGES = bool(study.crashes and study.changes.enabled)
RERUNS = Reruns.of(study)
RERUN_COHORTS = list(dict.fromkeys([*RERUNS.rules, *RERUNS.odds]))
RERUN_FILES = [*DISTRICT_FILES]
RERUN_INPUTS = [
    *expand(list(COHORT.paths("rows features variables labels").values()), cohort=RERUN_COHORTS),
    *expand(SELECTION.paths()["selection"], cohort=list(RERUNS.rules)),
]
if RERUNS.screening:
    RERUN_FILES += filter(None, [*study.screening.road_files(), study.area])
    RERUN_INPUTS += SCREENING.paths("priorities members sites crash_sites").values()
if RERUNS.hotspots:
    RERUN_INPUTS += [*HOTSPOTS.paths("hotspots members").values(), *HOTSPOT_COHORT.values()]
CLAIMED_TABLES = [
    f"results/{path}.parquet"
    for analysis, cohort in RERUNS.analyses()
    for path in rerun_paths(analysis, cohort).values()
]


rule rerun_earlier_years:
    """Rank the places and repeat the quick analyses, without the last whole year."""
    input:
        given(*RERUN_FILES),
        records=[*RECORDS.paths(f"crashes persons {RECORDING}").values()],
        results=RERUN_INPUTS,
    output:
        **CHANGES.paths(),
        earlier=directory(EARLIER_FOLDER),
    log:
        "results/logs/rerun_earlier_years.log",
    conda:
        "../envs/base.yaml"
    threads: 1
    resources:
        mem_mb=memory_mb(600 + ROADS_MB, per_input_mb=10),
        runtime=runtime_min(20, per_input_gb=200),
    params:
        settings=as_json(RERUNS),
        content=content_hashes(RERUN_FILES),
        code=code_hash("rerun_earlier_years", STREET_WORDS, NATURAL_TIES),
    script:
        "../scripts/rerun_earlier_years.py"


rule word_changes:
    """See which claims came or went, and say what the last whole year changed."""
    input:
        tables=[*CHANGES.paths().values(), *RECORDS.paths(f"labels {RECORDING}").values()],
        results=[*CLAIMED_TABLES, *expand(COHORT.paths()["labels"], cohort=RERUN_COHORTS)],
        earlier=EARLIER_FOLDER,
    output:
        **CHANGED_CLAIMS.paths(),
        findings="results/changes/findings.parquet",
    log:
        "results/logs/word_changes.log",
    conda:
        "../envs/base.yaml"
    threads: 1
    resources:
        mem_mb=memory_mb(300, per_input_mb=10),
        runtime=runtime_min(5, per_input_gb=10),
    params:
        subjects=value(
            {name: cohort_subject(SimpleNamespace(cohort=name)) for name in RERUN_COHORTS}
        ),
        code=code_hash("word_changes", NATURAL_TIES),
    script:
        "../scripts/word_changes.py"


CHANGE_RESULTS = outputs_of(rules.rerun_earlier_years, rules.word_changes) if HAS_CHANGES else []
REPORT_INPUTS += CHANGE_RESULTS


rule changes:
    """Say what the last whole year changed."""
    input:
        CHANGE_RESULTS,
