from crashflow.config.layouts import load_layout, with_layout_defaults
from crashflow.input_files import content_hashes, declarable, find_files
from crashflow.records.sources import find_sources

RECORD_RESULTS = []
# For other branches that join the context: its settings, and the files that those name.
RECORD_KEYS = study.record_keys()
CONTEXT_FILES = []

if study.crashes:
    LAYOUT = load_layout(study.crashes.layout)
    RECORD_KEYS = with_layout_defaults(study, LAYOUT)
    CRASH_FILES = {source.job_name: source for source in find_sources(study.crashes)}
    for key in ("weather", "traffic"):
        if settings := getattr(study, key):
            CONTEXT_FILES += find_files(settings.files, f"{key}.files")
    MERGE_FILES = CONTEXT_FILES + find_files([study.area] if study.area else [], "area")
    RECORD_RESULTS = expand(
        "results/records/{name}.parquet",
        name="crashes units persons rejects labels columns coverage findings".split(),
    ) + expand(
        "results/records/quality/{name}.parquet",
        name="files ignored reasons values levels jumps positions context drivers".split(),
    )
    REPORT_INPUTS += RECORD_RESULTS
    RECORD_FILES = [one.path for one in CRASH_FILES.values()] + MERGE_FILES
    HASHES = dict(zip(RECORD_FILES, content_hashes(RECORD_FILES)))
    SOURCE_FILES += HASHES

    rule ingest_file:
        """Read one crash file into the layout's columns."""
        input:
            lambda wildcards: ancient(declarable([CRASH_FILES[wildcards.file].path])),
        output:
            directory("results/records/staged/{file}"),
        log:
            "results/logs/ingest/{file}.log",
        conda:
            "../envs/base.yaml"
        threads: 1
        resources:
            mem_mb=memory_mb(1000, per_input_mb=25),  # a compressed file grows tenfold
            runtime=runtime_min(5, per_input_gb=20),
        params:
            path=lambda wildcards: CRASH_FILES[wildcards.file].path,
            content=lambda wildcards: HASHES[CRASH_FILES[wildcards.file].path],
            layout=lambda wildcards: LAYOUT.for_ingest().model_dump_json(exclude_unset=True),
            timezone=RECORD_KEYS.timezone,
            code=code_hash("ingest_file"),
        script:
            "../scripts/ingest_file.py"

    rule merge_records:
        """Join the files into crashes, units and persons, add the context, and check quality."""
        input:
            staged=expand("results/records/staged/{file}", file=CRASH_FILES),
            others=ancient(declarable(MERGE_FILES)),
        output:
            RECORD_RESULTS,
        log:
            "results/logs/merge_records.log",
        conda:
            "../envs/base.yaml"
        threads: 2
        resources:
            mem_mb=memory_mb(1500, per_input_mb=6),
            runtime=runtime_min(10, per_input_gb=10),
        params:
            sources=lambda wildcards: [(s.path, int(s.standing)) for s in CRASH_FILES.values()],
            content=[HASHES[path] for path in MERGE_FILES],
            layout=lambda wildcards: LAYOUT.model_dump_json(exclude_unset=True),
            settings=lambda wildcards: RECORD_KEYS.model_dump_json(),
            code=code_hash("merge_records"),
        script:
            "../scripts/merge_records.py"


rule records:
    """Read and merge the crash files."""
    input:
        RECORD_RESULTS,
