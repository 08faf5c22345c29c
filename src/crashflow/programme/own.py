"""Reads the user's own options and prices."""

from collections.abc import Iterable
from difflib import get_close_matches
from itertools import product
from pathlib import Path
from typing import Any

import pandas as pd

from crashflow.countermeasures.measures import Measure, as_measures, check_figures, items_in, nation
from crashflow.runtime.errors import InputError
from crashflow.tables.frames import parse_numbers, read_table
from crashflow.tables.text import fold

REQUIRED = ("place", "measure", "cost")
NUMBERS = ("cost", "cmf", "service_life_years", "cost_year", "upkeep_a_year")
OPTIONAL = (*NUMBERS[1:], "currency", "target")
DOLLARS = {"US": "USD", "CA": "CAD", "AU": "AUD", "NZ": "NZD"}
MOST_OFFERED = 3


def _without_signs(table: pd.DataFrame, country: str | None) -> pd.DataFrame:
    """Read `$60,000`, as a spreadsheet saves money. A sign that contradicts the row stays."""
    table, signs = table.astype("str"), {"£": "GBP", "€": "EUR"}
    if dollar := DOLLARS.get(nation(country)):
        signs["$"] = dollar
    for name, (sign, currency) in product(("cost", "upkeep_a_year"), signs.items()):
        signed = table[name].str.contains(sign, regex=False)
        signed &= table["currency"].str.upper().isin(["", currency])
        amounts = table.loc[signed, name].str.replace(sign, "").str.strip()
        # Money has at most two decimals, so a mark before three digits parts thousands.
        table.loc[signed, name] = amounts.str.replace(r"[.,](\d{3})", r"\1", regex=True)
        table.loc[signed, "currency"] = currency
    return table


def read_own_options(path: str | Path | None, country: str | None = "") -> pd.DataFrame:
    """Return the rows of `programme.options`, each with its `origin` for messages."""
    table = read_table(Path(path), REQUIRED, optional=OPTIONAL) if path else pd.DataFrame()
    table = table.reindex(columns=[*REQUIRED, *OPTIONAL], fill_value="")
    table = _without_signs(table, country)
    for name in NUMBERS:
        table[name] = parse_numbers(table[name], f"the column {name} of {path}").astype(float)
    table["origin"] = [f"Row {row} of {Path(path or '').name}" for row in table.index]
    for row in table.to_dict("records"):
        check_figures(row, row["origin"])
        if not 1900 <= row["cost_year"] <= 2200 and pd.notna(row["cost_year"]):
            raise InputError(
                f"{row['origin']} has a cost_year of {row['cost_year']:g}. Write all four digits."
            )
    cells = zip(table["target"], table["origin"], strict=True)
    targets = [items_in(cell, nation(country), origin) for cell, origin in cells]
    return table.assign(
        currency=table["currency"].astype("str").str.upper(),
        target=pd.Series(targets, table.index, object),
    )


def nearest(wrong: str, names: Iterable[str]) -> str:
    """Return a sentence that offers the names most like a wrong one, or nothing."""
    by_folded = {fold(name): name for name in names}
    words = set(fold(wrong).split())
    containing = [
        name for name in by_folded if words and words <= set(name.replace(",", "").split())
    ]
    close = get_close_matches(fold(wrong), by_folded, MOST_OFFERED, cutoff=0.5)
    offered = [f"'{by_folded[name]}'" for name in dict.fromkeys(containing + close)][:MOST_OFFERED]
    return f" Did you mean {' or '.join(offered)}?" if offered else ""


def own_measure(row: Any, measures: dict[str, Measure]) -> Measure:
    """Return the measure that a row names, with the row's figures. `measures` is by folded name."""
    measure = measures.get(fold(row.measure))
    if measure is None:
        if pd.isna(row.cmf) or not row.place or not row.measure:
            raise InputError(
                f"{row.origin} names the measure '{row.measure}', which is not in the table of "
                f"countermeasures for this country."
                f"{nearest(row.measure, (one.name for one in measures.values()))} For a measure "
                "of your own, give its place, cmf and service_life_years."
            )
        measure = Measure(row.measure, acts_on="stretch")
    changes: dict[str, Any] = {}
    if pd.notna(row.cmf):
        changes |= {"cmf": row.cmf, "cmf_error": float("nan")}
    if pd.notna(row.service_life_years):
        changes["service_life_years"] = row.service_life_years
    if row.target:
        changes["target"] = row.target
    if pd.notna(row.cost):
        per = "km" if measure.acts_on == "stretch" and not row.place else "site"
        changes |= {"cost": row.cost, "cost_per": per, "upkeep_a_year": row.upkeep_a_year}
        changes |= {"currency": row.currency, "cost_year": row.cost_year, "cost_source": ""}
    measure = measure._replace(**changes)
    for figure in ("cmf", "service_life_years"):
        if pd.isna(getattr(measure, figure)):
            raise InputError(
                f"{row.origin} needs a {figure}: the table of countermeasures has none for "
                f"'{measure.name}'."
            )
    return measure


def with_own_figures(
    measures: pd.DataFrame, own: pd.DataFrame
) -> tuple[list[Measure], list[tuple[Any, Measure]]]:
    """Return all measures at the user's prices, and each row that has a place with its measure."""
    by_name = {fold(measure.name): measure for measure in as_measures(measures)}
    for row in own[own["place"] == ""].itertuples():
        by_name[fold(row.measure)] = own_measure(row, by_name)
    asked = [(row, own_measure(row, by_name)) for row in own[own["place"] != ""].itertuples()]
    return list(by_name.values()), asked
