from crashflow.results.schemas.records import RECORDS
from crashflow.runtime.job import running_in_thread


include: "inputs/records.smk"


rule ingest_file:
    """Read one large crash file, or a batch of smaller ones, into the layout's columns."""
    input:
        lambda wildcards: given(*batch_files(wildcards)),
    output:
        directory("results/records/staged/{batch}"),
    log:
        "results/logs/ingest/{batch}.log",
    wildcard_constraints:
        batch="[^/]+",
    conda:
        "../envs/base.yaml"
    threads: batch_threads
    resources:
        mem_mb=budget(500, batch_memory_mb),
        runtime=runtime_min(5, per_input_gb=20),
    params:
        files=batch_files,
        layout=lambda wildcards: LAYOUT.for_ingest().model_dump_json(exclude_unset=True),
        timezone=RECORD_KEYS.timezone,
        code=code_hash("ingest_file"),
    script:
        "../scripts/ingest_file.py"


rule merge_records:
    """Read the newest files, join all into crashes, units and persons, and check quality."""
    input:
        given(*hashed(NEWEST_FILES), *CONTEXT_FILES),
        staged=expand("results/records/staged/{batch}", batch=BATCHES),
    output:
        **RECORDS.paths(),
    log:
        "results/logs/merge_records.log",
    conda:
        "../envs/base.yaml"
    threads: 2
    resources:
        mem_mb=budget(600, merge_memory_mb),
        runtime=runtime_min(10, per_input_gb=10),
    params:
        sources=value([(source.path, int(source.standing)) for source in CRASH_FILES]),
        newest=value(hashed(NEWEST_FILES)),
        content=[HASHES[path] for path in CONTEXT_FILES],
        layout=lambda wildcards: LAYOUT.model_dump_json(exclude_unset=True),
        settings=as_json(RECORD_KEYS),
        code=code_hash("merge_records"),
    script:
        "../scripts/merge_records.py"


rule word_records:
    """Put an analysis's tables into sentences. The other analyses use this rule too."""
    input:
        **RECORDS.paths("labels coverage quality/files quality/reasons quality/levels"),
        **RECORDS.paths("quality/positions quality/jumps quality/values quality/context"),
        **RECORDS.paths("quality/duplicates"),
    output:
        findings="results/records/findings.parquet",
    log:
        "results/logs/word_records.log",
    threads: 1
    resources:
        mem_mb=memory_mb(100, per_input_mb=20),
        runtime=runtime_min(5, per_input_gb=10),
    params:
        **wording("records", records_subject),
    run:
        with running_in_thread(log[0], params, input, output):
            from crashflow.sentences import write_findings

            write_findings(params.analysis, params.subject, input, output)


RECORD_RESULTS = outputs_of(rules.merge_records, rules.word_records) if study.crashes else []
REPORT_INPUTS += RECORD_RESULTS


rule records:
    """Read and merge the crash files."""
    input:
        RECORD_RESULTS,
