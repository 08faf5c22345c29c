"""Systemic risk: the kinds of junction and road that hold more than their share of crashes."""

import numpy as np
import pandas as pd
from scipy.special import betainc

from crashflow.results.schemas.screening import SCREENING
from crashflow.results.tables import Tables, typed
from crashflow.screening.counts import GROUPS, Counts
from crashflow.stats.ranking import later_years
from crashflow.stats.significance import FALSE_DISCOVERY_RATE, q_values

LEAST_RATIO = 2.0
LEAST_SITES = 10
"""Fewer sites are a few places, and no kind."""


def _kinds(sites: pd.DataFrame) -> pd.DataFrame:
    """Describe each site by the road file alone: the records know only sites with a crash."""
    is_junction = sites["kind"] == "junction"
    return sites[["kind", "road_class", "minor_class"]].assign(
        control=sites["control"].where(
            is_junction & sites["control"].isin(["signal", "roundabout"])
        ),
        four_arms=sites["arms"] > 3,
        divided=sites["divided"] & ~is_junction,
        speed_limit=sites["speed_limit"].mask(is_junction),
    )


def _shares(rows: pd.DataFrame, by: str) -> pd.DataFrame:
    """Compare each group's share of the crashes with its share of the junctions, or of the road."""
    totals = rows.groupby("kind")[["size", "crashes"]].transform("sum")
    # A site with several crashes is not several pieces of evidence about its kind.
    clumping = max((rows["crashes"] ** 2).sum() / max(rows["crashes"].sum(), 1), 1)
    rows = rows.assign(size_share=rows["size"] / totals["size"], total=totals["crashes"])
    table = rows.groupby(["kind", by], as_index=False).agg(
        sites=("size", "size"),
        size_share=("size_share", "sum"),
        crashes=("crashes", "sum"),
        total=("total", "first"),
    )
    hits, misses = table["crashes"] / clumping, (table["total"] - table["crashes"]) / clumping
    p_value = betainc(hits.clip(1e-9), misses.clip(0) + 1, table["size_share"].clip(0, 1))
    return table.assign(crash_share=table["crashes"] / table.pop("total"), p_value=p_value)


def _with_focus(rows: pd.DataFrame) -> pd.DataFrame:
    table = _shares(rows, "kind_id").set_index("kind_id").sort_index()
    table["ratio"] = table["crash_share"] / table["size_share"]
    table["q_value"] = q_values(table.pop("p_value").to_numpy())
    stands_out = (table["q_value"] <= FALSE_DISCOVERY_RATE) & (table["ratio"] >= LEAST_RATIO)
    return table.assign(focus=stands_out & (table["sites"] >= LEAST_SITES))


def _back_test(rows: pd.DataFrame, earlier: np.ndarray, later: np.ndarray) -> pd.DataFrame:
    """Choose the kinds on the earlier years, and see what they hold in the later ones."""
    focus = _with_focus(rows.assign(crashes=earlier))["focus"]
    rows = rows.assign(crashes=later, focus=rows["kind_id"].map(focus))
    parts = {"all": rows, "without_crash": rows[earlier == 0]}
    tables = [
        _shares(part, "focus").query("focus").assign(among=name) for name, part in parts.items()
    ]
    return typed(SCREENING["kinds_backtest"], pd.concat(tables))


def systemic_risk(
    sites: pd.DataFrame, counts: Counts, years: pd.Index, group: str
) -> tuple[pd.Series, Tables]:
    """Return each site's `kind_id`, and the tables of kinds for this group of crashes."""

    def crashes_in(part: pd.Index) -> np.ndarray:
        return counts.network.per_site(counts.by_piece(part, GROUPS[group]))

    kinds = _kinds(sites)
    kind_id = kinds.groupby(list(kinds), dropna=False).ngroup() + 1
    size = sites["length_m"].mask(sites["kind"] == "junction", 1)
    rows = pd.DataFrame(
        {"kind": sites["kind"], "kind_id": kind_id, "size": size, "crashes": crashes_in(years)}
    )
    table = _with_focus(rows).join(kinds.drop(columns="kind").groupby(kind_id).first())
    table["without_crash"] = (rows["crashes"] == 0).groupby(kind_id).sum()
    tables = {"kinds": table.reset_index().sort_values(["focus", "crashes"], ascending=False)}
    if len(later := later_years(years)):
        earlier = crashes_in(years.difference(later))
        tables["kinds_backtest"] = _back_test(rows, earlier, crashes_in(later))
    return kind_id, tables
