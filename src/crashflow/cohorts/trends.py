"""Deaths and serious injuries by year, with five-year rolling means."""

import pandas as pd

from crashflow.findings import Finding
from crashflow.intervals import count_ratio_interval
from crashflow.lookup import find
from crashflow.result_tables import typed
from crashflow.vocabulary import UNKNOWN

WINDOW_YEARS = 5
EVERYONE, NON_MOTORISED = "All road users", "Walking or cycling"
OUTCOMES = {"K": "deaths", "A": "serious injuries"}
CRASH_OUTCOMES = {"K": "fatal crashes", "A": "serious-injury crashes"}
LEAST_KNOWN = {"mode": 0.9, "severity": 0.5}
"""Of the best year's share. An unknown severity is mostly that of somebody unhurt."""
COLUMNS = {
    "group": "str", "severity": "str", "unit": "str", "year": "int64", "count": "Int64",
    "partial": "bool", "rolling_mean": "float64",
}  # fmt: skip


def _counted(
    crashes: pd.DataFrame, persons: pd.DataFrame, years: pd.DataFrame
) -> tuple[pd.DataFrame, str]:
    """Return year, severity and mode of each person, or of each crash if some years list none."""
    if len(persons) and years["has_persons"].all():
        year = crashes["year"].array.take(
            find(crashes["crsh_id"], persons["crsh_id"]), allow_fill=True
        )
        return persons.rename(columns={"role": "mode"}).assign(year=year), "people"
    return crashes, "crashes"


def _recorded(rows: pd.DataFrame, column: str, years: pd.Index) -> pd.Series:
    """Flag the years that say `column` about as often as the best does."""
    known = (rows[column].notna() & (rows[column] != UNKNOWN)).groupby(rows["year"]).mean()
    return (known >= LEAST_KNOWN[column] * known.max()).reindex(years, fill_value=True)


def yearly_trends(
    crashes: pd.DataFrame, persons: pd.DataFrame, coverage: pd.DataFrame
) -> pd.DataFrame:
    """Return the counts. A mean needs five whole years in a row; a missing year is never zero."""
    present = coverage[coverage["present"]]
    years = present[present["table"] == "crashes"].set_index("year")[["partial"]]
    years["has_persons"] = years.index.isin(present.loc[present["table"] == "persons", "year"])
    rows, unit = _counted(crashes, persons, years)
    has_severity, has_mode = (_recorded(rows, name, years.index) for name in ("severity", "mode"))
    rows = rows[rows["severity"].isin(list(OUTCOMES))]
    groups = {
        EVERYONE: (rows, has_severity),
        NON_MOTORISED: (
            rows[rows["mode"].isin(["pedestrian", "cyclist"])],
            has_severity & has_mode,
        ),
    }
    series = [typed(COLUMNS)]
    for group, (members, recorded) in groups.items():
        for severity in OUTCOMES:
            counts = members.loc[members["severity"] == severity, "year"].value_counts()
            if counts.empty or years.empty:
                continue
            counts = counts.reindex(years.index, fill_value=0).where(recorded)
            calendar = range(years.index.min(), years.index.max() + 1)
            rolling = counts[~years["partial"]].reindex(calendar).rolling(WINDOW_YEARS).mean()
            table = years.assign(
                group=group, severity=severity, unit=unit, count=counts, rolling_mean=rolling
            )
            series.append(typed(COLUMNS, table.reset_index(names="year")))
    return pd.concat(series, ignore_index=True)


def trend_findings(trends: pd.DataFrame) -> list[Finding]:
    """Compare the last five whole years with the five before."""
    findings = []
    for (group, severity, unit), series in trends.groupby(
        ["group", "severity", "unit"], sort=False
    ):
        means = series.set_index("year")["rolling_mean"].dropna()
        if means.empty or (last := means.index.max()) - WINDOW_YEARS not in means.index:
            continue
        before, now = means[last - WINDOW_YEARS], means[last]
        if not before:
            continue
        low, high = count_ratio_interval(round(now * WINDOW_YEARS), round(before * WINDOW_YEARS))
        clear = low > 1 or high < 1
        what = (OUTCOMES if unit == "people" else CRASH_OUTCOMES)[severity]
        change = f"{now / before - 1:+.0%}" + ("" if clear else ", which chance could explain")
        findings.append(
            Finding(
                f"{group}: {what} averaged {now:,.1f} a year in {last - 4} to {last}, against "
                f"{before:,.1f} in the five years before ({change}).",
                "trends-chart",
                round(now * WINDOW_YEARS),
                f"95% interval {low - 1:+.0%} to {high - 1:+.0%}",
                headline=clear,
            )
        )
    reason = "A change is stated only where there are ten whole years in a row to compare."
    return findings or [Finding(reason, "trends", found=False)]
