"""Merges the ingested files, and checks the result."""

from collections.abc import Mapping, Sequence

import pandas as pd

from crashflow.config.fields import RESERVED
from crashflow.config.layouts import Layout
from crashflow.config.records import RecordKeys
from crashflow.records.assembled import Assembled
from crashflow.records.ingest.parts import Part
from crashflow.records.ingest.sources import Source
from crashflow.records.merge.canonical import publish
from crashflow.records.merge.combine import merge_files
from crashflow.records.merge.descriptions import column_roles, source_labels
from crashflow.records.merge.enrich import add_context
from crashflow.records.merge.source_facts import recording_changes, severity_levels, source_facts
from crashflow.records.quality import checks as quality
from crashflow.records.quality.geography import check_positions
from crashflow.records.quality.twins import likely_duplicates


def assemble_records(
    files: Mapping[Source, Sequence[Part]], layout: Layout, keys: RecordKeys, threads: int
) -> Assembled:
    """Return the tables of results/records, from what was ingested of each file. It is used up."""
    merged = merge_files(files, layout, keys, threads)
    positions = check_positions(merged.crashes, keys.timezone)
    context = add_context(merged.crashes, keys, taken={*RESERVED, *layout.declared()})
    years = {
        "crashes": merged.crashes["year"].to_numpy("int16"),
        "units": merged.units["_year"].to_numpy(),
        "persons": merged.persons["_year"].to_numpy(),
    }
    tables = publish(merged, layout)
    severities = severity_levels(tables, layout)
    rejects, labels = merged.ledger.rejects(), source_labels(layout, tables["crashes"], severities)
    levels = quality.level_counts(tables, years)
    unread = [source.path for source, parts in files.items() if not parts]
    checks = {
        "files": quality.file_accounts(merged.ledger.parts, merged.kept, rejects),
        "ignored": pd.DataFrame({"file": pd.array(unread, "str")}),
        "reasons": quality.reject_reasons(rejects),
        "values": quality.odd_values(merged.ledger.parts),
        "levels": levels,
        "jumps": quality.distribution_jumps(levels, merged.coverage),
        "positions": positions,
        "duplicates": likely_duplicates(tables["crashes"]),
        "context": context,
        "drivers": pd.DataFrame(merged.driver_links.items(), columns=["link", "persons"]),
    }
    tables = {
        **tables,
        "rejects": rejects,
        "labels": labels.to_frame(),
        "columns": column_roles(tables, layout),
        "coverage": merged.coverage,
        "source": source_facts(tables["crashes"], severities, layout, keys),
        "recording_changes": recording_changes(checks["jumps"], tables["crashes"], layout),
        **{f"quality/{name}": table for name, table in checks.items()},
    }
    return Assembled(tables)
