"""The places that entered or left the list, and whether they changed by more than chance."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from crashflow.results.schemas.changes import CHANCE, CHANGES
from crashflow.results.tables import Tables, complete, typed
from crashflow.stats.significance import binomial_at_least
from crashflow.tables.lookup import find
from crashflow.wording.vocabulary import SEVERE
from crashflow.wording.years import year_ranges

SHARED_SHARE = 1 / 3
"""Two places are one if this share of the smaller's earlier crashes is at both."""
GROUPS = {"all": None, "injury": list("KABC"), "severe": SEVERE}
QUESTIONS = 2
"""Places and claims share the allowance for error."""


class Ranking(NamedTuple):
    places: pd.DataFrame
    """`place_id`, `name`, `rank`, `longitude` and `latitude`. It may go on beyond the list."""
    members: pd.DataFrame
    """The `rank` of each `crsh_id` at a place, in all years."""
    listed: int


def _matches(now: Ranking, before: Ranking, earlier_ids: pd.Series) -> pd.DataFrame:
    """Pair the ranks of places that have the same id, or overlap, since a corridor's ends move."""
    ours, theirs = (
        one.members[find(earlier_ids, one.members["crsh_id"]) >= 0] for one in (now, before)
    )
    both = ours.merge(theirs, on="crsh_id", suffixes=("", "_before"))
    pairs = both.groupby(["rank", "rank_before"]).size().reset_index(name="shared")
    smaller = np.minimum(
        pairs["rank"].map(ours["rank"].value_counts()),
        pairs["rank_before"].map(theirs["rank"].value_counts()),
    )
    same_id = now.places.merge(before.places, on="place_id", suffixes=("", "_before"))
    found = [pairs[pairs["shared"] >= SHARED_SHARE * smaller], same_id]
    return pd.concat(one[["rank", "rank_before"]] for one in found)


def _tested(ranking: Ranking, crashes: pd.DataFrame, is_new: np.ndarray) -> pd.DataFrame:
    """Set each listed place's new crashes against its share of the earlier ones.

    A place is on a list because of its luck, so its p allows for every place with as many crashes
    that the records could hold. The group that changed most clearly speaks for it.
    """
    places = ranking.places.head(ranking.listed).reset_index(drop=True)
    row = find(ranking.members["crsh_id"], crashes["crsh_id"])
    rank = np.append(ranking.members["rank"].to_numpy(int), 0)[row]
    tests = []
    for group, levels in GROUPS.items():
        member = crashes["severity"].isin(levels).to_numpy() if levels else np.ones(len(rank), bool)
        old, new = (
            np.bincount(rank[member & part], minlength=len(ranking.places) + 1)
            for part in (~is_new, is_new)
        )
        if not (old.any() and new.any()):
            continue
        total, share = old + new, new.sum() / member.sum()
        tail = np.minimum(
            binomial_at_least(old, total, 1 - share), binomial_at_least(new, total, share)
        )
        tries = 2 * len(GROUPS) * QUESTIONS * member.sum() / total.clip(1)
        figures = {"tested": group, "crashes_before": old, "crashes_since": new}
        figures |= {
            "expected_since": old * share / (1 - share),
            "p_value": (tail * tries).clip(max=1),
        }
        tests.append(pd.DataFrame(figures)[1 : len(places) + 1])
    table = pd.concat(tests)
    table["order"] = table["p_value"].where(table["p_value"] <= CHANCE, 1)
    clearest = table.sort_values("order", kind="stable").groupby(level=0).first()
    return places.join(clearest.drop(columns="order"), on="rank")


def compare_lists(now: Ranking, before: Ranking, crashes: pd.DataFrame, year: int) -> pd.DataFrame:
    """Return the places of either list, each with its `status`: entered, stayed or left."""
    is_new = (crashes["year"] >= year).to_numpy()
    if is_new.all() or not is_new.any():
        return typed(CHANGES["places"])
    matches = _matches(now, before, crashes["crsh_id"][~is_new])
    current = _tested(now, crashes, is_new)
    current["rank_before"] = current["rank"].map(matches.groupby("rank")["rank_before"].min())
    current["status"] = np.where(current["rank_before"] <= before.listed, "stayed", "entered")
    former = _tested(before, crashes, is_new).rename(columns={"rank": "rank_before"})
    former["rank"] = former["rank_before"].map(matches.groupby("rank_before")["rank"].min())
    former = former[~(former["rank"] <= now.listed)].assign(status="left")
    table = pd.concat([current, former], ignore_index=True)
    return typed(CHANGES["places"], table.assign(beyond_chance=table["p_value"] <= CHANCE))


def last_whole_year(years: pd.DataFrame) -> int:
    """Return the last whole one of the `recorded_years`, or 0 if none is whole."""
    return int(max(years.index[~years["partial"]], default=0))


def change_tables(
    years: pd.DataFrame, places: pd.DataFrame | None = None, listed: str = ""
) -> Tables:
    """Return the tables of results/changes. `listed` says what the `places` are."""
    year = last_whole_year(years)
    summary = {"year": year, "whole_years": (~years["partial"]).sum(), "listed": listed}
    for name, part in (
        ("before", years[years.index < year]),
        ("since", years[years.index >= year]),
    ):
        summary |= {name: year_ranges(part.index)}
        summary |= {f"crashes_{name}": part["crashes"].sum()}
    tables = {"summary": pd.DataFrame([summary])}
    return complete(CHANGES, tables if places is None else tables | {"places": places})
