"""The whole of results/records in one call, for a notebook."""

from crashflow.config.layouts import load_layout, with_layout_defaults
from crashflow.config.records import RecordKeys
from crashflow.records.assemble import assemble_records
from crashflow.records.findings import findings
from crashflow.records.ingest.reading import ingest_sources
from crashflow.records.ingest.sources import find_sources
from crashflow.results.tables import Tables
from crashflow.wording.findings import Subject, findings_table
from crashflow.wording.labels import Labels


def build_records(keys: RecordKeys, threads: int = 2) -> Tables:
    """Return the tables by their path under results/records, without `.parquet`."""
    if keys.crashes is None:
        raise ValueError("The settings have no `crashes`")
    name = keys.crashes.layout
    layout, sources = load_layout(name), find_sources(keys.crashes)
    keys = with_layout_defaults(keys, layout)
    files = ingest_sources(sources, layout, keys.timezone, threads)
    tables = assemble_records(files, layout, keys, threads).whole(threads)
    subject = Subject(
        labels=Labels.from_frame(tables["labels"]),
        settings={"title": layout.title, "layout": name},
    )
    return tables | {"findings": findings_table(findings(tables, subject))}
