"""The tables that every analysis has."""

FINDINGS = """sentence evidence: str, count: Int64, interval: str, found headline: bool,
    countermeasures: list, kind: str, severe: float, about remedy: str, items
    place_ids: list"""
NOTES = "note facts: str"
LABELS = "variable level label: str"
RECORDING = "source recording_changes coverage"
"""The records' tables from which the gate for claims learns how they were recorded."""
