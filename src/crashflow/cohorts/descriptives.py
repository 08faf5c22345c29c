"""Counts that describe a cohort: each variable by the target, and the rows by year."""

import numpy as np
import pandas as pd

from crashflow.cohorts.levels import categorical_view
from crashflow.findings import Finding
from crashflow.intervals import wilson_interval
from crashflow.labels import Labels
from crashflow.phrases import phrase
from crashflow.vocabulary import SEVERE, UNKNOWN, VARIABLES

LEAST_ROWS_TO_COMPARE = 30


def cross_counts(rows: pd.DataFrame, target: str | None) -> pd.DataFrame:
    """Return variable, level, target_level, count, share. An empty target level is all rows."""
    rows = categorical_view(rows)
    everyone = pd.Series(pd.Categorical.from_codes(np.zeros(len(rows), int), [""]), rows.index)
    tables = [pd.DataFrame(columns=["variable", "level", "target_level", "count", "share"])]
    for name, values in rows.items():
        for group in [everyone] if target in (None, name) else [everyone, rows[target]]:
            counts = values.groupby([values.rename("level"), group.rename("target_level")]).size()
            counts = counts.unstack(fill_value=0).stack().rename("count").reset_index()
            totals = counts.groupby("target_level")["count"].transform("sum")
            tables.append(counts.assign(variable=name, share=counts["count"] / totals))
    types = {"variable": "str", "level": "str", "target_level": "str", "count": int, "share": float}
    return pd.concat(tables, ignore_index=True).astype(types)


def rows_by_year(rows: pd.DataFrame) -> pd.DataFrame:
    """Return year, severity, count."""
    if "year" not in rows:
        return pd.DataFrame({"year": [], "severity": [], "count": []}).astype(
            {"year": int, "severity": "str", "count": int}
        )
    severity = (
        rows["severity"] if "severity" in rows else pd.Series(UNKNOWN, rows.index, name="severity")
    )
    counts = rows.groupby(["year", severity]).size().rename("count").reset_index()
    return counts.astype({"year": int, "severity": "str"})


def _severe_share(severe: int, known: int) -> str:
    low, high = wilson_interval(severe, known)
    return f"{low:.1%} to {high:.1%}"


def cohort_findings(
    rows: pd.DataFrame, target: str | None, labels: Labels, name: str, noun: str
) -> list[Finding]:
    size = f"The study covers {len(rows):,} {noun}"
    if noun != "crashes" and "crsh_id" in rows:
        size += f" in {rows['crsh_id'].nunique():,} crashes"
    is_kabco = "severity" in rows and rows["severity"].isin(VARIABLES["severity"].levels).all()
    known = rows[rows["severity"] != UNKNOWN] if is_kabco else rows.iloc[:0]
    if known.empty:
        return [Finding(f"{size}.", f"{name}-descriptives", len(rows), headline=True)]

    severe = known["severity"].isin(SEVERE)
    outcome = (
        "were fatal or serious"
        if noun in ("crashes", "cases")
        else "were killed or seriously injured"
    )
    among = "them" if len(known) == len(rows) else f"the {len(known):,} with a known severity"
    findings = [
        Finding(
            f"{size}. Of {among}, {severe.sum():,} ({severe.mean():.1%}) {outcome}.",
            f"{name}-descriptives",
            severe.sum(),
            "" if severe.all() else f"95% interval {_severe_share(severe.sum(), len(known))}",
            headline=True,
        )
    ]
    if target in (None, "severity"):
        return findings
    by_level = severe.groupby(categorical_view(rows[[target]])[target]).agg(["sum", "size", "mean"])
    by_level = by_level[(by_level["size"] >= LEAST_ROWS_TO_COMPARE) & (by_level.index != UNKNOWN)]
    if len(by_level) < 2:
        return findings
    ends = by_level.sort_values("mean").iloc[[-1, 0]]
    (low, _), (_, high) = (wilson_interval(*end) for end in ends[["sum", "size"]].to_numpy())
    if low > high:
        worst, best = (
            f"{share:.1%} {phrase(f'{target}={level}', labels)} ({count:,} of {size:,})"
            for level, count, size, share in ends.itertuples()
        )
        intervals = " and ".join(_severe_share(*end) for end in ends[["sum", "size"]].to_numpy())
        findings.append(
            Finding(
                f"The share of {noun} that {outcome} was {worst}, against {best}.",
                f"{name}-descriptives",
                ends["sum"].iloc[0],
                f"95% intervals {intervals}",
                headline=True,
            )
        )
    return findings
