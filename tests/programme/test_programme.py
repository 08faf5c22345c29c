"""The options and their appraisal, on a generated town and on the published example."""

import itertools

import numpy as np
import pandas as pd
import pytest
from support import shared

from crashflow import api
from crashflow.config.study import Study
from crashflow.programme.own import read_own_options
from crashflow.programme.prices import read_crash_costs
from crashflow.programme.sites import lasting_share
from crashflow.runtime.errors import InputError

pytestmark = pytest.mark.xdist_group("programme")
COSTS_HEADER = "severity,cost,currency,price_year,source\n"


def own(place, measure, cost=1e5, cmf=0.5, service_life_years=10, **more):
    figures = {"cost": cost, "cmf": cmf, "service_life_years": service_life_years}
    return {"place": place, "measure": measure, **figures, **more}


def at(tables, place):
    return tables["options"].query("name == @place").set_index("measure")


@pytest.fixture(scope="module")
def tables(spots):
    return spots.programme(budget=300_000)


@pytest.fixture(scope="module")
def only_own(tmp_path_factory):
    """Settings under which the table of countermeasures offers nothing."""
    path = tmp_path_factory.mktemp("measures") / "measures.csv"
    path.write_text("name,users,suits\nNothing,cyclist,crash_type=animal\n")
    return {"countermeasures": str(path)}


def test_each_problem_is_answered_by_a_measure_that_fits(tables):
    assert at(tables, "Signals").index[0] == "Protected phase for turns across traffic"
    assert at(tables, "Stop").index[0] == "Single-lane roundabout"
    assert "Street lighting along the road" in at(tables, "Dark").index
    for place, word in [("Stop", "timing"), ("Ring", "oundabout"), ("Ring", "ignal")]:
        assert not at(tables, place).index.str.contains(word).any()
    assert not at(tables, "Signals").index.str.contains("edestrian|Traffic signals").any()
    assert len(at(tables, "Young"))
    assert not tables["options"]["measure"].str.contains("licensing").any()


def test_a_country_without_prices_gets_crashes_and_its_own_measures(spots, tables):
    british = spots.programme(country="GB-ENG")
    options = british["options"]
    assert "Pedestrian hybrid beacon" in set(tables["options"]["measure"])
    assert not options["measure"].str.contains("beacon").any()
    assert options[["benefit", "cost", "break_even_cost"]].isna().all(axis=None)
    assert options["prevented_a_year"].max() > 0
    assert british["findings"]["sentence"].str.contains("no crash prices").any()
    assert not british["findings"]["sentence"].str.contains("$", regex=False).any()


def test_a_factor_acts_on_its_target_alone(spots, only_own):
    rows = [own("Young", "All"), own("Young", "Lamps", target="lighting=dark")]
    options = at(spots.programme(*rows, **only_own), "Young")
    share = options["prevented_a_year"]["Lamps"] / options["prevented_a_year"]["All"]
    assert share == pytest.approx(0.25, abs=0.06)
    assert list(options["prevented_a_year"]) == pytest.approx(list(options["target_crashes"] / 2))


def test_cameras_count_the_rear_end_crashes_that_they_add(spots):
    rows = [{"place": "Queue", "measure": "red-light cameras", "cost": 1}]
    parts = [own("Queue", kind, target=f"crash_type={kind}") for kind in ("angle", "rear_end")]
    options = at(spots.programme(*rows, *parts), "Queue")
    angle, rear_end = options["target_crashes"][["angle", "rear_end"]]
    cameras = options.loc["Red-light cameras"]
    assert cameras["prevented_a_year"] == pytest.approx(0.25 * angle - 0.15 * rear_end)
    assert cameras["added_a_year"] == pytest.approx(0.15 * rear_end)
    assert cameras["prevented_a_year"] < 0


def test_the_published_benefit_and_cost(tmp_path, only_own):
    example = pd.read_csv(shared("data/planning/worked_examples/benefit_cost_lane_widening.csv"))
    costs = example[["severity"]].assign(cost=example["usd_per_crash"], currency="USD")
    costs.assign(price_year=2024, source="The example").to_csv(tmp_path / "costs.csv", index=False)
    severity = np.repeat(example["severity"], (1000 * example["share"]).round().astype(int))
    crashes = pd.DataFrame({"severity": severity, "year": 2020, "latitude": 42.0})
    records = api.records(crashes.assign(longitude=np.linspace(-84, -83.9999, 1000)))
    place = {"name": "Road", "longitude": -84, "latitude": 42}
    diagnosed = api.diagnosis(records, places=[place], hotspots=0)
    # One site holds the example's severities, and is expected to have its six crashes a year.
    site = {"site": 0, "place_id": "L", "name": "Road", "kind": "link", "road_class": "main"}
    screened = {
        "sites": pd.DataFrame([site | {"expected": 6.0, "expected_severe": 6 * 0.078}]),
        "crash_sites": records["crashes"][["crsh_id"]].assign(site=0),
    }
    diagnosed["summary"]["has_roads"] = True
    widening = pd.DataFrame([own("Road", "Wider lanes", 750_000, 0.88, 20)])
    prices = {"crash_costs": str(tmp_path / "costs.csv"), "discount_rate": 0.07}
    option = api.programme(records, diagnosed, screened, widening, **prices, **only_own)["options"]
    figures = option.loc[0, ["benefit_a_year", "benefit", "net_benefit", "break_even_cost"]]
    assert list(figures) == pytest.approx([211_810, 2_243_914, 1_493_914, 2_243_914], abs=1)
    assert option.loc[0, "benefit_cost_ratio"] == pytest.approx(2_243_914 / 750_000)


def test_overlapping_places_prevent_no_crash_twice(spots, only_own):
    rows = [own("Signals", "One", cmf=0.4), own("Signals again", "Other", cmf=0.5)]
    tables = spots.programme(*rows, budget=1e6, **only_own)
    crashes = tables["options"]["target_crashes"][0]
    assert tables["chosen"]["prevented_a_year"].sum() == pytest.approx(crashes * (1 - 0.4 * 0.5))
    assert tables["curve"]["prevented_a_year"].iloc[-1] == pytest.approx(crashes * 0.8)
    twice = spots.programme(
        own("Signals", "One"), own("Signals again", "One"), budget=1e6, **only_own
    )
    assert len(twice["chosen"]) == 1


@pytest.mark.parametrize("seed", range(4))
def test_the_chosen_set_is_the_best_of_all_sets(spots, only_own, seed):
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame(
        own(place, f"M{n}", rng.uniform(1e5, 4e6), rng.uniform(0.5, 0.95), rng.choice([5, 10, 20]))
        for n, place in enumerate(["Signals"] * 6 + ["Stop"] * 3)
    )
    tables = spots.programme(*rows.to_dict("records"), budget=6e6, **only_own)
    alone = tables["options"].set_index("measure").loc[rows["measure"]]
    value = (alone["benefit_a_year"] / (1 - alone["cmf"])).groupby(alone["name"]).mean()
    year = np.arange(1, 21)
    factors = np.where(year <= rows[["service_life_years"]].to_numpy(), rows[["cmf"]], 1)
    cost, places, best = rows["cost"].to_numpy(), rows["place"].to_numpy(), 0
    for taken in map(np.array, itertools.product([False, True], repeat=len(rows))):
        if cost[taken].sum() <= 6e6 and taken[:6].sum() <= 3:
            saved = sum(
                value[one] * (1 - factors[taken & (places == one)].prod(0)) for one in value.index
            )
            best = max(best, (saved / 1.04**year).sum() - cost[taken].sum())
    chosen = tables["chosen"]
    assert (chosen["benefit"] - chosen["cost"]).sum() == pytest.approx(best)


def test_the_built_in_set_keeps_to_the_budget(tables):
    chosen, options = tables["chosen"], tables["options"]
    assert 0 < chosen["cost"].sum() == pytest.approx(options.query("chosen")["cost"].sum())
    assert chosen["cost"].sum() <= 300_000
    assert chosen["benefit"].sum() <= options.query("chosen")["benefit"].sum()
    valued = options.dropna(subset="benefit")
    assert (valued["benefit"].between(valued["benefit_low"], valued["benefit_high"])).all()
    assert tables["findings"]["headline"].sum() == 1


def test_without_crash_prices_the_budget_buys_the_most_harm_prevented(spots):
    price = {"place": "", "measure": "Signal timing review", "cost": 9000, "currency": "cad"}
    tables = spots.programme(price, country="CA", budget=20_000)
    assert list(tables["chosen"]["measure"]) == ["Signal timing review"] * 2
    assert tables["chosen"]["benefit"].isna().all()
    assert "CAD 18,000" in tables["findings"]["sentence"][0]


def test_counts_without_roads_are_scaled_down_to_what_comes_again():
    rng = np.random.default_rng(1)
    rates = rng.gamma(0.02, 1.5, 500_000)
    first, later = rng.poisson(rates), rng.poisson(rates)
    top = first >= 4
    again = later[top].sum() / first[top].sum()
    assert again < 0.7
    assert lasting_share(first[first > 0]) == pytest.approx(again, abs=0.03)


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([own("Signal", "Humps")], "Row .* not diagnosed. Did you mean 'Signals'"),
        (
            [{"place": "Stop", "measure": "roundabout", "cost": 1}],
            "not in the table.* Did you mean .*'Single-lane roundabout'",
        ),
        ([own("Stop", "A", currency="USD"), own("Stop", "B", currency="EUR")], "mix currencies"),
        ([own("Stop", "A", currency="EUR")], "in EUR, but the crash costs are in USD"),
        ([own("Stop", "A", cost="a lot")], "not a number"),
        ([own("Stop", "A", cmf=20)], "Write a factor"),
        ([own("Stop", "A", cost=-1)], "must be above 0"),
        ([own("Stop", "A", service_life_years=None)], "needs a service_life_years"),
        ([own("Stop", "A", target="weather=rain")], "cannot be told from the records"),
    ],
)
def test_a_faulty_option_is_named(spots, rows, message):
    with pytest.raises(InputError, match=message):
        spots.programme(*rows)


def test_tables_in_the_first_format_still_give_their_ratio(spots, tmp_path):
    (tmp_path / "costs.csv").write_text(
        "Severity;Cost;Currency;Price year;Source\n"
        + "".join(f"{letter};1000;eur;2020;A ministry\n" for letter in "kabco")
    )
    rows = ["Priced,10000,EUR,10", "No life,10000,EUR,", "In dollars,10000,USD,10"]
    (tmp_path / "measures.csv").write_text(
        "name,cost,currency,service_life_years,users,suits,"
        "cmf,cmf_source,cmf_year,cost_year,cost_source,cost_per\n"
        + "".join(
            f"{row},,location_type=intersection,0.75,A study,2015,2018,A bid,Site\n" for row in rows
        )
    )
    files = {"countermeasures": tmp_path / "measures.csv", "crash_costs": tmp_path / "costs.csv"}
    tables = spots.programme(**{key: str(path) for key, path in files.items()})
    options = at(tables, "Stop")
    benefit = options["target_crashes"].iloc[0] * 0.25 * 1000
    worth = sum(benefit / 1.04**year for year in range(1, 11))
    assert list(options["benefit_a_year"]) == pytest.approx([benefit] * 3)
    assert options["benefit_cost_ratio"].dropna().to_dict() == {
        "Priced": pytest.approx(worth / (10_000 * 1.03**2))
    }
    assert tables["findings"]["sentence"].str.contains("Costs in USD are not used").any()


def test_prices_under_screening_count_where_the_programme_has_none():
    keys = {"crash_costs": "costs.csv", "discount_rate": 0.07, "inflation_rate": 0}
    config = {"crashes": {"layout": "fars", "files": "a.csv"}, "screening": keys}
    settings = Study(**config, programme={"discount_rate": 0.04}).programme_settings()
    assert settings.model_dump(include=set(keys)) == keys | {"discount_rate": 0.04}


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("K,9,USD,2020,", "needs its currency, price_year and source"),
        ("K,9,USD,2020,A\nA,5,EUR,2020,A", "mix currencies"),
        ("K,9,USD,2020,A\nk,5,USD,2020,A", "twice"),
        ("Dead,9,USD,2020,A", "Choose from: K, A"),
    ],
)
def test_faulty_crash_costs_are_refused(tmp_path, rows, message):
    (tmp_path / "costs.csv").write_text(f"{COSTS_HEADER}{rows}\n")
    with pytest.raises(InputError, match=message):
        read_crash_costs(tmp_path / "costs.csv")


@pytest.mark.parametrize(
    ("columns", "offsets"),
    [({}, [0, 1]), ({"severity": "K"}, [1]), ({"severity": "O", "mode": "cyclist"}, [0]), ({}, [])],
)
def test_bare_records_and_an_empty_place_give_typed_tables(tables, columns, offsets):
    crashes = pd.DataFrame({"year": 2020, "longitude": [-84.0] * 4, "latitude": 42.0, **columns})
    places = [{"name": f"P{n}", "longitude": -84 + n / 100, "latitude": 42} for n in offsets]
    records = api.records(crashes, country="US")
    bare = api.programme(records, api.diagnosis(records, places=places, hotspots=0), budget=1)
    assert len(bare["findings"])
    for name, table in tables.items():
        assert bare[name].dtypes.to_dict() == table.dtypes.to_dict(), name


@pytest.mark.parametrize(
    ("typed", "country", "currency"),
    [("$60,000", "US-AZ", "USD"), ("$ 60,000.00", "CA", "CAD"), ("£60000", "GB", "GBP"),
     ("60.000,00 €", "FR", "EUR")],
)  # fmt: skip
def test_a_cost_may_be_typed_as_money(tmp_path, typed, country, currency):
    path = tmp_path / "options.csv"
    pd.DataFrame([own("Young", "Lamps", cost=typed)]).to_csv(path, index=False)
    (row,) = read_own_options(path, country).itertuples()
    assert (row.cost, row.currency) == (60_000, currency)


@pytest.mark.parametrize(("country", "currency"), [("GB", ""), ("US", "EUR")])
def test_a_dollar_sign_that_may_be_another_currency_is_refused(tmp_path, country, currency):
    path = tmp_path / "options.csv"
    pd.DataFrame([own("Young", "Lamps", "$600", currency=currency)]).to_csv(path, index=False)
    with pytest.raises(InputError, match="column cost"):
        read_own_options(path, country)
