"""Rules, clouds and crash types. Boruta is off, since it only takes variables out of the search."""

from functools import partial

import numpy as np
import pandas as pd
from audit.scenario import Outcome, Scenario
from scipy.special import expit

from crashflow import api
from crashflow.cohorts.rows import cohort_rows
from crashflow.cohorts.sources import Source
from crashflow.config.selection import CohortRecipe
from crashflow.wording.labels import Labels

ROWS, YEARS = 5_000, range(2018, 2023)
PEOPLE_IN_A_CRASH = {1: 0.36, 2: 0.33, 3: 0.15, 4: 0.08, 5: 0.04, 8: 0.03, 20: 0.01}


def noise(random, rows, variables=4):
    frame = pd.DataFrame({f"x{n}": random.choice(list("abc"), rows) for n in range(variables)})
    return frame.assign(crsh_id=np.arange(rows), year=random.choice(YEARS, rows))


def either(random, chance, this, other):
    return np.where(random.random(len(chance)) < chance, this, other)


def with_severity(random, frame, log_odds):
    chance = expit(np.zeros(len(frame)) + log_odds - 1.5)
    return frame.assign(severity=either(random, chance, "A", "B"))


def shared_by_people(random, crashes):
    sizes = random.choice(list(PEOPLE_IN_A_CRASH), len(crashes), p=list(PEOPLE_IN_A_CRASH.values()))
    return crashes.loc[crashes.index.repeat(sizes)]


def speed_limit_matters(random):
    frame, limit = noise(random, ROWS), random.choice([20, 30, 40, 50], ROWS)
    frame["speed_limit"] = limit
    frame["road_class"] = either(random, expit((limit - 35) / 8), "primary", "local")
    return with_severity(random, frame, (limit - 35) / 20)


def many_levels_matter(random):
    frame, area = noise(random, ROWS), random.integers(25, size=ROWS)
    risk = np.linspace(-1.2, 1.2, 25)[area]
    frame["area"] = [f"area {number}" for number in area]
    frame["lighting"] = either(random, expit(1.5 * risk), "dark_lighted", "daylight")
    return with_severity(random, frame, risk)


def recoded_as_zones_spread(random):
    frame = noise(random, ROWS)
    frame["zone"] = either(random, (frame["year"] - 2017) / 6, "calmed", "plain")
    return with_severity(random, frame, 0.9 * (frame["year"] >= 2021))


def alcohol_tested_when_severe(random, untested):
    frame = with_severity(random, noise(random, ROWS), 0)
    result = either(random, np.full(ROWS, 0.3), "yes", "no")
    tested = np.where(frame["severity"] == "A", 0.8, 0.2)
    return frame.assign(alcohol_drugs=either(random, tested, result, untested))


def sex_unknown_when_slight(random):
    frame = with_severity(random, noise(random, ROWS), 0)
    known = np.where(frame["severity"] == "A", 0.95, 0.7)
    sex = random.choice(["male", "female"], ROWS)
    return frame.assign(driver_sex=either(random, known, sex, "unknown"))


def only_fatal_crashes(random):
    frame = noise(random, ROWS).assign(crsh_id=np.arange(ROWS) // 2, year=2020)
    killed = np.arange(ROWS) % 2 == 0
    sex = either(random, np.where(killed, 0.7, 0.5), "male", "female")
    return frame.assign(sex=sex, severity=np.where(killed, "K", "O"))


def summers_are_light(random):
    frame = noise(random, ROWS)
    frame["season"] = random.choice(["summer", "winter"], ROWS)
    frame["weather"] = random.choice(["rain", "clear"], ROWS, p=[0.2, 0.8])
    light = 0.5 + 0.3 * (frame["season"] == "summer") - 0.2 * (frame["weather"] == "rain")
    return frame.assign(lighting=either(random, light, "daylight", "dark_lighted"))


def men_lean_to_the_dark(random):
    frame = summers_are_light(random).assign(sex=random.choice(["male", "female"], ROWS))
    turned = (frame["sex"] == "male") & (random.random(ROWS) < 0.2)
    return frame.assign(lighting=frame["lighting"].mask(turned, "dark_lighted"))


def people_share_everything(random):
    return shared_by_people(random, with_severity(random, noise(random, 1_000, 10), 0))


def two_drift(random):
    frame = noise(random, 2_000)
    for name in ("p", "q"):
        frame[name] = either(random, (frame["year"] - 2017.5) / 5, "new", "old")
    return frame


def two_go_unknown_together(random):
    frame = noise(random, 2_000)
    frame.loc[random.random(2_000) < 0.4, ["x0", "x1"]] = "unknown"
    return frame


def rain_wets_roads(random):
    frame = noise(random, 1_000)
    rain = random.random(1_000) < 0.3
    frame["weather"] = np.where(rain, "rain", "clear")
    return frame.assign(surface=either(random, np.where(rain, 0.97, 0.05), "wet", "dry"))


def three_go_together(random):
    frame = noise(random, 1_000, 6)
    frame.loc[random.random(1_000) < 0.25, ["x0", "x1", "x2"]] = "c"
    return shared_by_people(random, frame)


def two_kinds_of_crash(random):
    frame, kind = noise(random, 1_000, 6), random.choice(["a", "b"], 1_000)
    for name in ("x0", "x1", "x2", "x3"):
        frame[name] = either(random, np.full(1_000, 0.85), kind, frame[name])
    return frame


def as_cohort(frame):
    """Skip the reading of a file, which would take a third of each run."""
    names = list(frame.columns.difference(["crsh_id", "year"]))
    rows = frame.reset_index(drop=True).astype(dict.fromkeys(names, "category"))
    source = Source(rows, "All rows", Labels(), names, names, frozenset())
    return cohort_rows(source, CohortRecipe(name="generated"))


def claims(tables, evidence):
    found = tables["findings"]
    return found[(found["kind"] == "claim") & found["evidence"].str.contains(evidence)]


def judged(sentences, true):
    """A claim is false unless it matches the pattern `true`."""
    if true is None:
        return Outcome(len(sentences) > 0)
    is_true = sentences.str.contains(true)
    return Outcome(not is_true.all(), is_true.any())


def run_rules(generate, true, seed):
    tables = api.patterns(as_cohort(generate(np.random.default_rng(seed))), select=False, mca={})
    return judged(claims(tables, "rules")["sentence"], true)


def run_clouds(generate, true, seed):
    frame = generate(np.random.default_rng(seed)).drop(columns="severity", errors="ignore")
    return judged(claims(api.patterns(as_cohort(frame), select=False), "mca")["sentence"], true)


def run_types(generate, true, seed):
    frame = generate(np.random.default_rng(seed)).drop(columns="severity", errors="ignore")
    return judged(claims(api.typology(as_cohort(frame), max_types=4), "choice")["sentence"], true)


def run_type_rules(seed):
    frame = speed_limit_matters(np.random.default_rng(seed)).drop(columns=["x1", "x2", "x3"])
    tables = api.typology(frame, types=2, method="kmeans")
    return judged(claims(tables, "severity-rules")["sentence"], "^Rule: Speed limit[^;]*$")


def run_reused_case_numbers(seed):
    random = np.random.default_rng(seed)
    frame = noise(random, ROWS).assign(
        crsh_id=np.arange(ROWS) % 1_000, year=np.repeat(YEARS, 1_000)
    )
    frame = with_severity(random, frame, np.log(1.6) * (frame["x0"] == "a"))
    tables = api.patterns(frame, select=False, mca={})
    raised, usual = expit([np.log(1.6) - 1.5, -1.5])
    lift = raised / (raised / 3 + usual * 2 / 3)
    rule = tables["rules"][tables["rules"]["antecedent"].map(" ".join) == "x0=a"]
    covered = ((rule["lift_low"] <= lift) & (lift <= rule["lift_high"])).any()
    return judged(claims(tables, "rules")["sentence"], "cases with “X0: A”, ")._replace(
        covered=covered
    )


def scenario(name, truth, run, generate, true=None, **options):
    least_found = 0.9 if true else 0
    return Scenario(name, truth, partial(run, generate, true), least_found, **options)


SCENARIOS = [
    scenario(
        "rules_speed_limit",
        "Only the speed limit matters, and main roads are faster",
        run_rules,
        speed_limit_matters,
        r"cases with “Speed limit: \d+”, ",
    ),
    scenario(
        "rules_many_levels",
        "Only a variable of 25 levels matters, and lighting goes with it",
        run_rules,
        many_levels_matter,
        r"cases with “Area: Area \d+”, ",
    ),
    scenario(
        "rules_recoded",
        "Severity is recoded in one year, while zones with no effect spread",
        run_rules,
        recoded_as_zones_spread,
    ),
    scenario(
        "rules_alcohol_unknown",
        "Alcohol has no effect, and is tested mainly after severe crashes",
        run_rules,
        partial(alcohol_tested_when_severe, untested="unknown"),
    ),
    scenario(
        "rules_alcohol_no",
        "Alcohol has no effect, and the untested are recorded as sober",
        run_rules,
        partial(alcohol_tested_when_severe, untested="no"),
    ),
    scenario(
        "rules_known_value",
        "The driver's sex has no effect, and is often unknown in slight crashes",
        run_rules,
        sex_unknown_when_slight,
    ),
    scenario(
        "rules_fatal_only",
        "A table of fatal crashes, whose survivors are there only because someone died",
        run_rules,
        only_fatal_crashes,
    ),
    scenario(
        "rules_natural_ties",
        "Only the season and the weather go with lighting",
        run_rules,
        summers_are_light,
    ),
    scenario(
        "rules_padded_ties",
        "The same, and men are a little more often hit in the dark",
        run_rules,
        men_lean_to_the_dark,
        r"cases of \w+ sex, \d",
    ),
    scenario(
        "rules_shared_crashes",
        "Nothing matters, and the people of a crash share everything",
        run_rules,
        people_share_everything,
    ),
    Scenario(
        "rules_reused_ids",
        "An odds ratio of 1.6 on 5,000 rows, whose case numbers start again each year",
        run_reused_case_numbers,
        least_found=0.9,
    ),
    scenario(
        "clouds_shared_crashes",
        "Ten independent variables, shared by up to 20 people in a crash",
        run_clouds,
        people_share_everything,
    ),
    scenario("clouds_drift", "Two unrelated variables drift over the years", run_clouds, two_drift),
    scenario(
        "clouds_unknown",
        "Two unrelated variables are unknown in the same rows",
        run_clouds,
        two_go_unknown_together,
    ),
    scenario("clouds_rain", "Noise, but rain makes roads wet", run_clouds, rain_wets_roads),
    scenario(
        "clouds_planted",
        "Three levels go together in a quarter of 1,000 crashes",
        run_clouds,
        three_go_together,
        r"were \d+ with “X[012]: \w”(?:(?:,| and) with “X[012]: \w”)+\.",
    ),
    scenario("types_rain", "Noise, but rain makes roads wet", run_types, rain_wets_roads),
    scenario(
        "types_shared_crashes",
        "Ten independent variables, shared by up to 20 people in a crash",
        run_types,
        people_share_everything,
        quick_seeds=0,
    ),
    scenario(
        "types_drift",
        "Two unrelated variables drift over the years",
        run_types,
        two_drift,
        quick_seeds=0,
    ),
    scenario(
        "types_planted",
        "Two kinds of crash differ in four variables",
        run_types,
        two_kinds_of_crash,
        "fall into",
    ),
    Scenario(
        "type_rules_speed_limit",
        "Only the speed limit matters, and main roads are faster",
        run_type_rules,
        quick_seeds=0,
    ),
]
