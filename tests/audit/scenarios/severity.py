"""What goes with severity: confounders, ways of recording, and small or separated samples."""

import numpy as np
import pandas as pd
from audit.scenario import Outcome, Scenario
from scipy.special import expit

from crashflow.config.severity import SeveritySettings
from crashflow.learning.cases import CohortData
from crashflow.results.recording import Recording
from crashflow.severity.odds import odds_tables
from crashflow.severity.odds_findings import claimed_terms
from crashflow.severity.plan import prepare
from crashflow.wording.findings import Subject

BYSTANDERS = {
    "sex": {"male": 0.6, "female": 0.4},
    "season": dict.fromkeys(["spring", "summer", "autumn", "winter"], 0.25),
    "weather": {"clear": 0.7, "cloudy": 0.14, "rain": 0.13, "severe": 0.02, "unknown": 0.01},
    "weekend": {"weekday": 0.6, "weekend": 0.4},
    "location_type": {"intersection": 0.55, "midblock": 0.45},
    "road_class": {"local": 0.5, "secondary": 0.2, "primary": 0.29, "motorway": 0.01},
    "lighting": {"daylight": 0.7, "dark_lighted": 0.3},
    "age_band": {"up_to_18": 0.25, "19_to_30": 0.25, "31_to_64": 0.35, "over_64": 0.15},
}


def crashes(rng, rows=5_000):
    """Return crashes of five years, whose variables have nothing to do with each other."""
    columns = {
        name: rng.choice(list(shares), rows, p=list(shares.values()))
        for name, shares in BYSTANDERS.items()
    }
    keys = {"crsh_id": np.arange(rows), "year": rng.integers(2016, 2021, rows)}
    return pd.DataFrame(keys | columns)


def happens(rng, chance):
    return rng.random(len(chance)) < chance


def graded(rng, frame, log_odds=0.0, base=-1.4):
    is_severe = rng.random(len(frame)) < expit(base + log_odds)
    return frame.assign(severity=np.where(is_severe, "A", "B"))


def dark_where(flags):
    return np.where(flags, "dark_lighted", "daylight")


def judged(frame, real=(), truths=None, listed=None, **facts):
    """Judge the claims. Only the `real` variables matter, and `truths` holds their odds ratios.

    The intervals of the other variables should hold 1, unless the table says not to rely on them.
    """
    recording = Recording(**facts)
    frame = frame.astype(dict.fromkeys(frame.select_dtypes("str"), "category"))
    cohort = CohortData(frame, frame[listed] if listed else frame, recording=recording)
    prepared, subject = prepare(cohort, SeveritySettings(), 1), Subject(recording=recording)
    tables = prepared.tables | odds_tables(prepared)
    claimed = {term.variable for term, _ in claimed_terms(tables, subject)}
    odds = tables["odds_ratios"]
    truth = pd.Series(
        [(truths or {}).get(key) for key in zip(odds["variable"], odds["level"], strict=True)],
        dtype=float,
    )
    truth = truth.where(odds["variable"].isin(real), 1.0)
    holds = (odds["low"] <= truth) & (truth <= odds["high"])
    holds = holds[truth.notna() & (odds["note"] == "")]
    found = set(real) <= claimed if real else None
    return Outcome(bool(claimed - set(real)), found, holds.mean() if len(holds) else None)


def no_effect(seed):
    rng = np.random.default_rng(seed)
    return judged(graded(rng, crashes(rng).assign(flow_vph=rng.lognormal(6, 1, 5_000))))


def shared_crashes(seed):
    rng = np.random.default_rng(seed)
    frame = graded(rng, crashes(rng, 1_500))
    frame = frame.loc[frame.index.repeat(rng.geometric(0.4, len(frame)))].reset_index(drop=True)
    return judged(frame.assign(sex=rng.choice(["male", "female"], len(frame))))


def rare_levels(seed):
    rng = np.random.default_rng(seed)
    shares = 1 / np.arange(1, 31) ** 1.3
    make = rng.choice([f"make {k}" for k in range(30)], 2_000, p=shares / shares.sum())
    return judged(graded(rng, crashes(rng, 2_000).assign(make=make), base=-2.8))


def planted(seed):
    rng = np.random.default_rng(seed)
    frame = crashes(rng)
    frame = graded(rng, frame, np.log(1.5) * (frame["lighting"] != "daylight"))
    return judged(frame, ["lighting"], {("lighting", "dark_lighted"): 1.5})


def faster_main_roads(rng):
    frame = crashes(rng)
    is_main = frame["road_class"].isin(["primary", "motorway"])
    slow, fast = (
        rng.choice([20.0, 30, 40, 50], len(frame), p=shares)
        for shares in ([0.4, 0.5, 0.08, 0.02], [0.03, 0.3, 0.47, 0.2])
    )
    mph = np.where(is_main, fast, slow)
    frame = frame.assign(speed_limit_mph=mph, speed_band=np.where(mph < 45, "under_45", "45_to_65"))
    return graded(rng, frame, 0.06 * (mph - 30))


def speed_limit(seed):
    frame = faster_main_roads(np.random.default_rng(seed))
    return judged(frame, ["speed_band"], listed=[*BYSTANDERS, "speed_band"])


def speed_limit_unknown(seed):
    rng = np.random.default_rng(seed)
    frame = faster_main_roads(rng).drop(columns="speed_band")
    limits = frame.pop("speed_limit_mph").astype(int).astype(str)
    frame["speed_limit"] = limits.mask(rng.random(len(frame)) < 0.4, "unknown")
    truths = {("speed_limit", str(mph)): np.exp(0.06 * (mph - 30)) for mph in (20, 40, 50)}
    return judged(frame, ["speed_limit"], truths)


def many_levels(seed):
    rng = np.random.default_rng(seed)
    ward, danger = rng.integers(0, 25, 700), np.linspace(-1.5, 1.5, 25)
    frame = crashes(rng, 700).assign(ward=[f"ward {k}" for k in ward])
    frame["lighting"] = dark_where(happens(rng, expit(1.5 * danger[ward] - 0.5)))
    return judged(graded(rng, frame, danger[ward]), ["ward"])._replace(found=None)


def curved_age(seed):
    rng = np.random.default_rng(seed)
    age = rng.integers(3, 95, 5_000).astype(float)
    bend = ((age - 45) / 30) ** 2
    frame = crashes(rng).drop(columns="age_band").assign(age=age)
    frame["lighting"] = dark_where(happens(rng, expit(0.5 - 1.5 * bend)))
    return judged(graded(rng, frame, bend, base=-2.2), ["age"])


def hours_and_darkness(rng):
    frame = crashes(rng)
    hour = rng.integers(0, 24, len(frame))
    half_day = frame["season"].map({"winter": 4.5, "summer": 7.5}).fillna(6)
    shift = np.array(["night", "morning", "afternoon", "evening"])[hour // 6]
    lighting = dark_where(np.abs(hour - 12.5) > half_day + 1)
    return frame.assign(hour=hour.astype(float), shift=shift, lighting=lighting)


def darkness_by_the_clock(seed):
    rng = np.random.default_rng(seed)
    frame = hours_and_darkness(rng)
    frame = graded(rng, frame, np.log(1.5) * (frame["lighting"] != "daylight"))
    return judged(frame, ["lighting"], {("lighting", "dark_lighted"): 1.5})


def small_hours(seed):
    rng = np.random.default_rng(seed)
    frame = hours_and_darkness(rng)
    return judged(graded(rng, frame, 1.0 * (frame["shift"] == "night")), ["shift"])


def recoded_severity(seed):
    rng = np.random.default_rng(seed)
    frame = crashes(rng)
    frame["zone"] = np.where(happens(rng, 0.1 + 0.17 * (frame["year"] - 2016)), "yes", "no")
    return judged(graded(rng, frame, 0.9 * (frame["year"] >= 2019)))


def recoded_variable(seed):
    rng = np.random.default_rng(seed)
    frame = crashes(rng)
    frame = graded(rng, frame)
    is_moved = (
        (frame["year"] == 2020) & (frame["severity"] == "A") & happens(rng, np.full(5_000, 0.6))
    )
    frame.loc[is_moved, "weather"] = "cloudy"
    return judged(frame, changes=frozenset([("weather", 2020)]))


def late_reports(seed):
    rng = np.random.default_rng(seed)
    frame = graded(rng, crashes(rng).assign(year=rng.integers(2019, 2021, 5_000)))
    month = rng.integers(1, 13, len(frame))
    frame["date"] = pd.to_datetime({"year": frame["year"], "month": month, "day": 1})
    frame["season"] = np.array(["winter", "spring", "summer", "autumn"])[month % 12 // 3]
    is_late = (frame["date"] >= "2020-09-01") & (frame["severity"] == "B")
    frame = frame[~is_late | (rng.random(len(frame)) < 0.25)].reset_index(drop=True)
    return judged(frame, unfinished_years=frozenset([2020]))


def tested_after_severe(rng):
    frame = graded(rng, crashes(rng))
    is_drunk = happens(rng, np.where(frame["lighting"] == "daylight", 0.1, 0.6))
    return frame, is_drunk, happens(rng, np.where(frame["severity"] == "A", 0.85, 0.15))


def untested_as_sober(seed):
    frame, is_drunk, is_tested = tested_after_severe(np.random.default_rng(seed))
    return judged(frame.assign(alcohol_drugs=np.where(is_drunk & is_tested, "yes", "no")))


def untested_as_unknown(seed):
    rng = np.random.default_rng(seed)
    frame, is_drunk, is_tested = tested_after_severe(rng)
    is_tested |= happens(rng, 0.4 * is_drunk)
    result = np.where(is_tested, np.where(is_drunk, "yes", "no"), "unknown")
    return judged(frame.assign(alcohol_drugs=result))


def unknown_drivers(seed):
    rng = np.random.default_rng(seed)
    frame = graded(rng, crashes(rng))
    is_traced = happens(rng, np.where(frame["severity"] == "A", 0.93, 0.78))
    sex = rng.choice(["male", "female"], len(frame), p=[0.7, 0.3])
    return judged(frame.assign(driver_sex=np.where(is_traced, sex, "unknown")))


def fatal_crashes_only(seed):
    """Men more often drive alone, and someone alone is on record only if they died."""
    rng = np.random.default_rng(seed)
    frame = crashes(rng, 12_000)
    size = np.where(happens(rng, np.where(frame["sex"] == "male", 0.6, 0.1)), 1, 3)
    frame = frame.loc[frame.index.repeat(size)]
    is_killed = rng.random(len(frame)) < 0.05
    frame = frame.assign(severity=np.where(is_killed, "K", "B"))
    return judged(frame[frame["crsh_id"].isin(frame["crsh_id"][is_killed])].reset_index(drop=True))


def separation(seed):
    rng = np.random.default_rng(seed)
    frame = crashes(rng)
    frame = graded(rng, frame, np.log(2) * (frame["lighting"] != "daylight"))
    frame.loc[frame["road_class"] == "motorway", "severity"] = "A"
    return judged(frame, ["lighting", "road_class"], {("lighting", "dark_lighted"): 2.0})


def reused_numbers(seed):
    rng = np.random.default_rng(seed)
    frame = crashes(rng).assign(
        crsh_id=np.arange(5_000) % 1_000, year=2016 + np.arange(5_000) // 1_000
    )
    frame = graded(rng, frame, np.log(1.6) * (frame["location_type"] == "midblock"))
    return judged(frame, ["location_type"], {("location_type", "midblock"): 1.6})


SCENARIOS = [
    Scenario(f"severity_{run.__name__}", truth, run, least_found)
    for run, truth, least_found in [
        (no_effect, "Nothing matters; 5,000 rows", 0),
        (shared_crashes, "Nothing matters, and the people of a crash share its outcome", 0),
        (rare_levels, "Nothing matters; 6% severe, and 30 mostly rare levels", 0),
        (planted, "An odds ratio of 1.5 in 30% of 5,000 rows", 0.9),
        (
            speed_limit,
            "Only the limit matters; main roads are faster; only its band is listed",
            0.9,
        ),
        (
            speed_limit_unknown,
            "Only the speed limit matters, and it is unknown in 40% of rows",
            0.9,
        ),
        (many_levels, "Only a 25-level variable matters, and lighting goes with it; 700 rows", 0),
        (curved_age, "The young and the old fare worse, and are out by day", 0.9),
        (darkness_by_the_clock, "An odds ratio of 1.5 for darkness, which follows the hour", 0.9),
        (small_hours, "Only the hours after midnight matter, and they are dark", 0.9),
        (recoded_severity, "Severity is recoded in one year, while zones with no effect spread", 0),
        (recoded_variable, "From one year on, severe crashes get another weather code", 0),
        (late_reports, "Only a quarter of the last autumn's slight crashes are in yet", 0),
        (untested_as_sober, "Alcohol is tested mainly after severe crashes; untested is “no”", 0),
        (untested_as_unknown, "The same, and on suspicion; untested is unknown", 0),
        (unknown_drivers, "Drivers are traced more often after severe crashes", 0),
        (fatal_crashes_only, "Nothing matters, but only fatal crashes are on record", 0),
        (separation, "Every row of one level is severe, and darkness doubles the odds", 0.9),
        (reused_numbers, "An odds ratio of 1.6; case numbers start again each year", 0.9),
    ]
]
