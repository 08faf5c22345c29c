from crashflow.paths import CRASH_COSTS
from crashflow.results.schemas.programme import PROGRAMME

PROGRAMME_SETTINGS = study.programme_settings()
HAS_PROGRAMME = bool(study.programme.enabled and HAS_DIAGNOSIS)
PROGRAMME_FILES = []
if HAS_PROGRAMME:
    for key in ("options", "crash_costs"):
        if path := getattr(PROGRAMME_SETTINGS, key):
            require_file(
                path, f"{'programme' if getattr(study.programme, key) else 'screening'}.{key}"
            )
            PROGRAMME_FILES.append(path)
    PROGRAMME_FILES += [study.countermeasures_path(), CRASH_COSTS]
elif study.programme.enabled and (study.programme.budget or study.programme.options):
    raise InputError(
        "`programme` works on the diagnosed places, and there are none. It needs `crashes`, and "
        "`diagnosis` with `hotspots`, `screening.roads` or `diagnosis.places`."
    )


rule plan_programme:
    """Appraise the measures that answer each place's problems, and spend the budget."""
    input:
        given(*PROGRAMME_FILES),
        **RECORDS.paths("crashes units persons source"),
        diagnosis=[*DIAGNOSIS.paths("places crashes sites problems").values()],
        screening=[*SCREENING.paths("sites crash_sites").values()] if HAS_SCREENING else [],
    output:
        **PROGRAMME.paths(),
    log:
        "results/logs/plan_programme.log",
    conda:
        "../envs/base.yaml"
    threads: 1
    resources:
        mem_mb=memory_mb(450, per_input_mb=8),
        runtime=runtime_min(10, per_input_gb=20),
    params:
        settings=as_json(PROGRAMME_SETTINGS),
        placeholders=as_json(study.placeholders),
        countermeasures=value(study.countermeasures),
        content=content_hashes(PROGRAMME_FILES),
        code=code_hash("plan_programme"),
    script:
        "../scripts/plan_programme.py"


use rule word_records as word_programme with:
    input:
        **PROGRAMME.paths("options chosen countermeasures summary"),
        **RECORDS.paths(f"labels {RECORDING}"),
    output:
        findings="results/programme/findings.parquet",
    log:
        "results/logs/word_programme.log",
    params:
        **wording("programme"),


PROGRAMME_RESULTS = outputs_of(rules.plan_programme, rules.word_programme) if HAS_PROGRAMME else []
REPORT_INPUTS += PROGRAMME_RESULTS


rule programme:
    """Appraise measures for the diagnosed places, and choose the best set for the budget."""
    input:
        PROGRAMME_RESULTS,
