"""The programme, from the diagnosed places to the tables of results/programme."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from crashflow.config.programme import ProgrammeSettings
from crashflow.countermeasures.measures import MODES, Measure
from crashflow.located.advice import harms
from crashflow.located.circumstances import ITEMS, circumstances
from crashflow.located.crashes import Located
from crashflow.located.settings import place_settings, site_settings
from crashflow.programme.appraisal import INJURY, SEVERE, appraise, treated_length_m
from crashflow.programme.expected import Expected
from crashflow.programme.options import Option, Place, PlaceNames, Proposer, with_own
from crashflow.programme.own import nearest, with_own_figures
from crashflow.programme.prices import KABCO, Prices
from crashflow.programme.selection import Selector, harm_interval
from crashflow.programme.sites import Sites, find_sites
from crashflow.results.schemas.programme import PROGRAMME
from crashflow.results.tables import Tables, complete, typed
from crashflow.runtime.errors import InputError
from crashflow.tables.lookup import find

TARGET_ITEMS = {*ITEMS, *(f"mode={mode}" for mode in MODES)}


def _target_items(measures: Sequence[Measure]) -> set[str]:
    for measure in measures:
        for item in sorted({*measure.target, *measure.second_target} - TARGET_ITEMS):
            raise InputError(
                f"'{measure.name}' has the target '{item}', which cannot be told from the records."
                f"{nearest(item, TARGET_ITEMS)} docs/programme.md lists the targets."
            )
    return {item for one in measures for item in (*one.target, *one.second_target)}


def _harm(crashes: pd.DataFrame) -> tuple[str, np.ndarray]:
    """Return what is counted as harm, and how much of it a crash of each severity does."""
    severity = crashes["severity"]
    if not (severity == "A").any() and severity.isin(["B", "C"]).any():
        return "injury_crashes", INJURY
    if not severity.isin(["K", "A"]).any():
        return "crashes", np.ones(len(KABCO))
    people = crashes.reindex(columns=["killed", "seriously_injured"]).astype(float)
    # Where the records do not count people, a crash has at least its worst hurt one.
    people = people.fillna({"killed": 1.0 * (severity == "K")})
    people = people.fillna({"seriously_injured": 1.0 * (severity == "A")}).sum(axis=1).clip(lower=1)
    return "people", SEVERE * people.groupby(severity.astype("str")).mean().reindex(
        KABCO, fill_value=1
    ).to_numpy()


def _places(
    diagnosis: Tables,
    crashes: pd.DataFrame,
    items: pd.DataFrame,
    members: list[np.ndarray],
    sites: Sites,
    speed_unit: str,
) -> list[Place]:
    built = sites.table[sites.table["site"].notna()]
    built = built.assign(**{name: built[name].eq(True) for name in ("divided", "bend", "motorway")})
    built = built.astype({"road_class": "str", "speed_limit": "str"})
    settings = site_settings(crashes, sites.of_crash, sites.table.index, built, speed_unit)
    rows = np.concatenate(members)
    place = np.repeat(np.arange(len(members)), list(map(len, members)))
    harmful = harms(items, crashes["severity"], rows, place)
    problems = diagnosis["problems"].groupby("place_id")["item"].agg(tuple)
    types = crashes.reindex(columns=["crash_type"])
    return [
        Place(
            row.place_id,
            row.name,
            row.kind == "junction",
            dict(zip(at.tolist(), place_settings(settings.iloc[at], types.iloc[own]), strict=True)),
            problems.get(row.place_id, ()),
            harmful.get(number, ()),
        )
        for number, (row, at, own) in enumerate(
            zip(diagnosis["places"].itertuples(), sites.of_place, members, strict=True)
        )
    ]


def _proposed(
    place: Place, measures: list[Measure], proposer: Proposer, expected: Expected, harm: np.ndarray
) -> list[Option]:
    """General measures serve where nothing with a factor answers a reason."""

    def does_good(option: Option) -> bool:
        prevented = expected.crashes(option.sites) * expected.removed(option.measure)
        return not prevented.sum(axis=0) @ harm <= 0

    options = list(filter(does_good, proposer.for_reasons(place, measures)))
    if all(np.isnan(option.measure.cmf) for option in options):
        offered = {option.measure.name for option in options}
        others = [measure for measure in measures if measure.name not in offered]
        options += filter(does_good, proposer.in_general(place, others))
    return options


def _described(options: Sequence[Option], sites: pd.DataFrame) -> pd.DataFrame:
    length_m, rows = treated_length_m(sites), []
    of_site = sites[["place_id", "name", "longitude", "latitude"]].to_numpy(object)
    rebuilt = sites["rebuilt"].astype("str").fillna("").to_numpy()
    is_off_road = sites["site"].isna().to_numpy()
    for option in options:
        place, measure, at = option.place, option.measure, list(option.sites)
        site_id, name, *position = of_site[at[0]] if len(at) == 1 else ("", "", np.nan, np.nan)
        if len(at) == len(place.settings):
            name = place.name
        elif len(at) > 1:
            name = f"{place.name}, in part"
        elif is_off_road[at[0]]:
            name = f"{place.name}, {name}"
        is_stretch = measure.acts_on != "site"
        rows.append(
            (
                place.place_id, place.name, measure.name, name, site_id, *position,
                length_m[at].sum() if is_stretch else np.nan, option.reason, list(option.answers),
                measure.check, "; ".join(sorted(set(rebuilt[at]) - {""})),
                bool(measure.cost_source) and pd.notna(measure.cost),
            )
        )  # fmt: skip
    names = "place_id name measure acts_on site_id longitude latitude length_m reason answers check"
    return pd.DataFrame(rows, columns=[*names.split(), "rebuilt", "is_table_cost"])


def _in_order(table: pd.DataFrame, places: Sequence[Place]) -> pd.DataFrame:
    """Within a place, put the option that prevents most for each reason first, then the next."""
    number = {place.place_id: at for at, place in enumerate(places)}
    keys = table.assign(
        place=table["place_id"].map(number),
        first=[answers[0] if answers else "" for answers in table["answers"]],
        is_other=table["reason"] != "problem",
        is_unvalued=table["cmf"].isna(),
        less=-table["harm_prevented_a_year"],
    ).sort_values("less", kind="stable")
    keys["repeat"] = keys.groupby(["place", "measure"]).cumcount()
    keys["turn"] = keys.groupby(["place", "first", "repeat"]).cumcount()
    keys = keys.sort_values(["place", "is_unvalued", "repeat", "turn", "is_other", "less"])
    return table.assign(order=keys.groupby("place").cumcount() + 1).loc[keys.index]


def study_programme(
    located: Located,
    units: pd.DataFrame,
    diagnosis: Tables,
    screening: Tables,
    measures: pd.DataFrame,
    crash_costs: pd.DataFrame,
    own: pd.DataFrame,
    settings: ProgrammeSettings,
    speed_unit: str = "",
) -> Tables:
    """Return the tables of results/programme. `screening` may be empty."""
    crashes, prices = located.crashes, Prices.of(crash_costs, own, measures, settings)
    if settings.aim == "net_benefit" and not prices.values_crashes:
        raise InputError(
            "`programme.aim` is net_benefit, but crashes have no prices in this country. "
            "Give `programme.crash_costs`, or leave the aim out."
        )
    catalogue, asked = with_own_figures(measures, own)
    wanted = _target_items([*catalogue, *(measure for _, measure in asked)])
    harm_name, harm = _harm(crashes)
    recorded = set(crashes["severity"].dropna())
    aim = settings.aim or ("net_benefit" if prices.values_crashes else "harm")
    summary = {
        "period": located.period(),
        "has_roads": bool(screening),
        "harm": harm_name,
        "aim": aim,
        "currency": prices.currency,
        "price_year": prices.price_year,
        "values_crashes": prices.values_crashes,
        "unpriced": [k for k in KABCO if k in recorded - set(crash_costs["severity"])],
        "discount_rate": prices.discount_rate,
        "inflation_rate": prices.inflation_rate,
        "budget": settings.budget,
        "places": len(diagnosis["places"]),
        "is_exact": True,
    }
    tables = {
        "crash_costs": crash_costs,
        "countermeasures": typed(PROGRAMME["countermeasures"], catalogue),
    }
    if diagnosis["places"].empty or crashes.empty:
        return complete(PROGRAMME, tables | {"summary": typed(PROGRAMME["summary"], [summary])})

    listed = diagnosis["crashes"]
    row, by_place = find(crashes["crsh_id"], listed["crsh_id"]), listed.groupby("place_id").indices
    members = [row[by_place.get(one, [])] for one in diagnosis["places"]["place_id"]]
    sites, items = find_sites(crashes, members, diagnosis, screening), circumstances(crashes, units)
    expected = Expected(crashes, items, wanted, sites, located.years)
    places = _places(diagnosis, crashes, items, members, sites, speed_unit)
    proposer, names = Proposer(sites, items, expected), PlaceNames(places, sites.table)
    own_options = []
    for row, measure in asked:
        place, site = names.find(row.place, row.origin)
        own_options.append(proposer.asked(place, measure, site))
    options = [
        one for place in places for one in _proposed(place, catalogue, proposer, expected, harm)
    ]
    options = with_own(options, own_options)
    table = _described(options, sites.table)
    table = table.join(appraise(options, sites.table, expected, proposer, prices, harm))

    is_valued = table[["cost", "cmf", "service_life_years"]].notna().all(axis=1)
    # The crashes at a rebuilt site are partly from before the work.
    eligible = np.flatnonzero(is_valued & ((table["rebuilt"] == "") | (table["reason"] == "own")))
    selector = Selector(options, table, eligible, expected, prices, harm, aim)
    chosen = table.head(0)
    if settings.budget:
        chosen, summary["is_exact"] = selector.chosen(settings.budget)
        summary["harm_prevented_low"], summary["harm_prevented_high"] = harm_interval(chosen)
    table = _in_order(table.assign(chosen=table.index.isin(chosen.index)), places)
    tables |= {
        "options": typed(PROGRAMME["options"], table),
        "chosen": typed(PROGRAMME["chosen"], chosen),
        "curve": selector.curve(),
        "summary": typed(PROGRAMME["summary"], [summary]),
    }
    return complete(PROGRAMME, tables)
