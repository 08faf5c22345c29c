from crashflow.config.layouts import load_layout, with_layout_defaults
from crashflow.records.ingest import batches
from crashflow.records.ingest.sources import find_sources
from crashflow.runtime.budgets import budget, size_mb

RECORD_KEYS = study.record_keys()
CRASH_FILES, CONTEXT_FILES = [], []
if study.crashes:
    LAYOUT = load_layout(study.crashes.layout)
    RECORD_KEYS = with_layout_defaults(study, LAYOUT)
    CRASH_FILES = find_sources(study.crashes)
    for key in ("weather", "traffic"):
        if settings := getattr(study, key):
            CONTEXT_FILES += find_files(settings.files, f"{key}.files")
    CONTEXT_FILES += find_files([study.area] if study.area else [], "area")
BATCHES, NEWEST_FILES = batches.share_out(CRASH_FILES)
RECORD_FILES = [source.path for source in CRASH_FILES] + CONTEXT_FILES
HASHES = dict(zip(RECORD_FILES, content_hashes(RECORD_FILES)))
SOURCE_FILES += RECORD_FILES


def hashed(sources):
    return {source.path: HASHES[source.path] for source in sources}


def batch_files(wildcards):
    return hashed(BATCHES[wildcards.batch])


def batch_threads(wildcards):
    """Jobs side by side also start side by side, so a job takes only cores that are left over."""
    spare = max((workflow.resource_settings.cores or 1) // len(BATCHES), 1)
    return min(spare, len(BATCHES[wildcards.batch]), batches.READING_THREADS)


def batch_memory_mb(wildcards, inputs):
    return batches.reading_memory_mb(batch_files(wildcards))


def merge_memory_mb(wildcards, inputs):
    return batches.merging_memory_mb(size_mb(inputs.staged), hashed(NEWEST_FILES), CONTEXT_FILES)


def records_subject(wildcards):
    return {"settings": {"title": LAYOUT.title, "layout": study.crashes.layout}}
