from crashflow.results.schemas.diagnosis import DIAGNOSIS

HAS_DIAGNOSIS = bool(
    study.diagnosis.enabled and (HAS_SCREENING or HAS_HOTSPOTS or study.diagnosis.places)
)
if HAS_DIAGNOSIS and not study.crashes:
    raise InputError("`diagnosis` needs crash records. Add `crashes` to the config.")
PLACE_LISTS = {}
if HAS_SCREENING:
    PLACE_LISTS["screening"] = [
        *SCREENING.paths("all sites crash_sites priorities members").values()
    ]
if HAS_HOTSPOTS:
    PLACE_LISTS["hotspots"] = [*HOTSPOTS.paths("hotspots members").values()]


rule diagnose_places:
    """Count each place's crashes, and find what is over-represented there."""
    input:
        **RECORDS.paths("crashes units persons"),
        **PLACE_LISTS,
    output:
        **DIAGNOSIS.paths(),
    log:
        "results/logs/diagnose_places.log",
    conda:
        "../envs/base.yaml"
    threads: 1
    resources:
        mem_mb=memory_mb(450, per_input_mb=8),
        runtime=runtime_min(10, per_input_gb=20),
    params:
        settings=as_json(study.diagnosis),
        placeholders=as_json(study.placeholders),
        code=code_hash("diagnose_places", STREET_WORDS),
    script:
        "../scripts/diagnose_places.py"


use rule word_records as word_diagnosis with:
    input:
        **DIAGNOSIS.paths("places problems summary"),
        **RECORDS.paths(f"labels {RECORDING}"),
    output:
        findings="results/diagnosis/findings.parquet",
    log:
        "results/logs/word_diagnosis.log",
    params:
        **wording("diagnosis"),


DIAGNOSIS_RESULTS = outputs_of(rules.diagnose_places, rules.word_diagnosis) if HAS_DIAGNOSIS else []
REPORT_INPUTS += DIAGNOSIS_RESULTS


rule diagnosis:
    """Diagnose the priorities, the first hotspots, and the places that the config names."""
    input:
        DIAGNOSIS_RESULTS,
