"""The odds ratios in plain sentences. They are the severity study's only claims."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from crashflow.learning.outcome import kabco_rank
from crashflow.results.schemas import severity as schemas
from crashflow.results.tables import Tables
from crashflow.wording.anchors import cohort_anchor
from crashflow.wording.findings import Finding, Subject
from crashflow.wording.gate import ERROR_BUDGET, Evidence, claim
from crashflow.wording.models import adjustment_phrase, outcome_phrase
from crashflow.wording.phrases import PARTS_OF_A_MODE, phrase
from crashflow.wording.quantities import percent
from crashflow.wording.vocabulary import VARIABLES

MOST_CLAIMS, MOST_HEADLINES, MOST_NAMED = 10, 2, 3
LEAST_RATIO = 1.1
"""A level nearer to its reference than this is of no use, however sure."""
LEAST_HEADLINE_SHARE = 0.05
"""Of all the cases, how many more a headline's level has than at the reference's odds."""
NO_HEADLINE = ("role", "mode")
"""Everyone knows that people on foot come off worse."""
LEAST_WORDED_GAP = 0.05
VEHICLE_LINKS = {"pedestrians": "struck by", "people": "using"}
OBSTACLES = {
    schemas.SELECTED: "These records hold only {crashes}, so they cannot show what goes with "
    "{outcome}: whatever spared one person would seem to have harmed another.",
    schemas.TOO_MANY: "There are too few {noun} to tell what goes with {outcome}, given how many "
    "variables must be allowed for. List fewer `variables`, or add years.",
}


def _size(term: Any) -> str:
    """Word how much higher or lower the odds are. With an empty cell, only a bound is known."""
    ratio, bound = term.odds_ratio, ""
    if term.cases in (0, term.rows) or term.reference_cases in (0, term.reference_rows):
        ratio, bound = term.low if ratio > 1 else term.high, "at least "
    if ratio < 1:
        return f"{bound}{percent(1 - ratio)} lower"
    return f"{bound}{ratio:,.{2 if ratio < 10 else 0}f} times as high"


class _Words:
    def __init__(self, tables: Tables, subject: Subject) -> None:
        self.subject, self.labels, self.noun = subject, subject.labels, subject.noun
        self.odds, self.fits = tables["odds_ratios"], tables["odds_fits"].set_index("outcome")
        self.classes = tables["classes"].set_index("outcome")
        self.anchor = cohort_anchor(subject.name, "severity", "odds")

    def outcome(self, row: Any) -> str:
        worse, milder = (
            outcome_phrase(self.classes.at[name, "label"]) for name in (row.outcome, row.against)
        )
        return worse if len(self.classes) == 2 else f"{worse}, rather than {milder},"

    def _adjustment(self, term: Any) -> str:
        """Name the year and the variables that matter most, and count the rest."""
        terms = self.odds[(self.odds["outcome"] == term.outcome) & (self.odds["note"] == "")]
        strength = terms["z"].abs().groupby(terms["fact"]).max().to_dict() | {"year": np.inf}
        others = [
            name
            for name in self.fits.at[term.outcome, "adjusted_for"]
            if name not in (term.fact, term.together_with)
        ]
        others.sort(key=lambda name: -strength.get(name, 0))
        if not others:
            return "with no other variable to allow for"
        return f"allowing for {adjustment_phrase(others, self.labels, MOST_NAMED)}"

    def _groups(self, term: Any) -> tuple[str, str]:
        """Word the rows with the level, and those with the reference."""
        names = term.level, term.reference
        words = [self.labels.level(term.variable, name).lower() for name in names]
        if term.variable == "role" and set(names) <= set(VARIABLES["role"].levels):
            return f"{term.level}s", f"{term.reference}s"
        level, reference = (phrase(f"{term.variable}={n}", self.labels, self.noun) for n in names)
        if term.variable == "vehicle_type" and self.noun in VEHICLE_LINKS:
            articles = ("an" if word[0] in "aeiou" else "a" for word in words)
            pairs = zip(articles, words, strict=True)
            level, reference = (f"{VEHICLE_LINKS[self.noun]} {a} {word}" for a, word in pairs)
        return f"{self.noun} {level}", f"those {reference}"

    def _sentence(self, term: Any) -> str:
        is_higher, size = term.odds_ratio > 1, _size(term)
        if pd.isna(term.level):
            label = self.labels.variable(term.variable)
            step = (
                f"with each further {term.per:,g} {unit[2]} of {unit[1].lower()}"
                if (unit := re.fullmatch(r"(.+) \((.+)\)", label))
                else f"with each rise of {term.per:,g} in “{label}”"
            )
            comparison = f"{size} {step}"
        else:
            level, reference = self._groups(term)
            comparison = f"{size} for {level} {'as' if is_higher else 'than'} for {reference}"
        opening = "The"
        if pd.notna(term.first_year):
            first, last = term.first_year, term.last_year
            opening = f"In {first}, the" if first == last else f"From {first} to {last}, the"
        sentence = f"{opening} odds of {self.outcome(term)} were {comparison}"
        sentence += f", {self._adjustment(term)}."
        if pd.notna(term.together_with):
            pair = adjustment_phrase([term.variable, term.together_with], self.labels)
            sentence += (
                f" The records cannot tell {pair} apart, so the figure is for both together."
            )
        return sentence

    def claim(self, term: Any) -> Finding | None:
        interval = (
            f"Odds ratio {term.odds_ratio:.2f}, 95% interval {term.low:.2f} to {term.high:.2f}"
        )
        items = ["severity", term.variable]
        if pd.notna(term.level):
            items = ["severity", *(f"{term.variable}={n}" for n in (term.level, term.reference))]
            interval += (
                f"; {term.cases:,} of {term.rows:,} had that outcome, "
                f"against {term.reference_cases:,} of {term.reference_rows:,}"
            )
        is_severe = all(kabco_rank(k) in (0, 1) for k in self.classes.at[term.outcome, "levels"])
        severe = term.cases_concerned if is_severe else None
        finding = Finding(
            self._sentence(term), f"{self.anchor}-table", term.rows, interval, severe=severe
        )
        return claim(finding, Evidence("odds_ratios", term.p_adjusted, items), self.subject)


def _by_toll(odds: pd.DataFrame) -> pd.DataFrame:
    """Return the terms worth a sentence: first those that go with the most further cases."""
    is_reversed = (odds["odds_ratio"] - 1) * (odds["crude_odds_ratio"] - 1) < 0
    is_slight = odds["level"].notna() & odds["odds_ratio"].between(1 / LEAST_RATIO, LEAST_RATIO)
    # A term that adjustment reverses needs the table beside it to be understood.
    terms = odds[(odds["note"] == "") & ~is_reversed & ~is_slight]
    rows = terms["rows"].where(terms["level"].notna(), terms["rows"] - terms["reference_rows"])
    share = (terms["cases_concerned"].astype(float) + 0.5) / (rows.astype(float) + 1)
    further = rows.astype(float) * (share - expit(logit(share) - np.log(terms["odds_ratio"])))
    terms = terms.assign(further=further, is_higher=further > 0, size=further.abs())
    return terms.sort_values(["is_higher", "size"], ascending=False, kind="stable")


def claimed_terms(tables: Tables, subject: Subject) -> Iterator[tuple[Any, Finding]]:
    """Yield one claim for each fact that has any, with the row of `odds_ratios` that it quotes."""
    words, headlines = _Words(tables, subject), 0
    passed: dict[tuple[str, str], list[tuple[Any, Finding]]] = {}
    for term in _by_toll(words.odds).itertuples():
        if finding := words.claim(term):
            passed.setdefault((term.outcome, term.fact), []).append((term, finding))
    for (term, finding), *rest in list(passed.values())[:MOST_CLAIMS]:
        is_headline = bool(
            headlines < MOST_HEADLINES
            and term.fact not in NO_HEADLINE
            and PARTS_OF_A_MODE.isdisjoint(finding.items)
            and term.further >= LEAST_HEADLINE_SHARE * words.fits.at[term.outcome, "cases"]
        )
        headlines += is_headline
        others = [
            f"{one.odds_ratio:.2f} for “{subject.labels.level(one.variable, one.level)}”"
            for one, _ in rest
            if one.variable == term.variable
        ][:MOST_NAMED]
        interval = finding.interval + f". Against the same reference: {', '.join(others)}" * bool(
            others
        )
        yield term, replace(finding, interval=interval, headline=is_headline)


def _uneven(recording: pd.DataFrame, words: _Words) -> Iterator[str]:
    gaps = (recording["known"] - recording["known_against"]).abs()
    gaps = gaps[(recording["ratio"] > 1) & (gaps >= LEAST_WORDED_GAP)]
    rows = recording.loc[gaps.sort_values(ascending=False, kind="stable").index]
    if rows.empty:
        return
    first, *others = rows.drop_duplicates("variable").itertuples()
    worse, milder = (words.classes.at[n, "label"] for n in (first.outcome, first.against))
    sentence = (
        f"“{words.labels.variable(first.variable)}” is known for {percent(first.known)} of "
        f"{words.noun} in the class “{worse}”, and for {percent(first.known_against)} "
        f"in “{milder}”."
    )
    if others:
        names = adjustment_phrase([row.variable for row in others], words.labels, MOST_NAMED)
        sentence += f" There is such a gap for {names} too."
    yield f"{sentence} That is a matter of recording, so it is not counted as a factor."


def _sought(recording: pd.DataFrame, words: _Words) -> Iterator[str]:
    clear = words.odds.loc[words.odds["p_adjusted"] < ERROR_BUDGET["odds_ratios"], "fact"]
    rows = recording[(recording["doubt"] == schemas.SOUGHT) & recording["variable"].isin(clear)]
    for name in rows["variable"].unique():
        yield (
            f"What is on record under “{words.labels.variable(name)}” differs with severity. But "
            "the police look harder after a severe crash, and these records do not show who was "
            "checked, so they cannot tell how much of that is real. If everyone was, name the "
            "variable under `trust`."
        )


def odds_findings(tables: Tables, subject: Subject) -> Iterator[Finding]:
    """Word the odds ratios that pass the gate, what they allow for, and what cannot be told."""
    words = _Words(tables, subject)
    claims = [finding for _, finding in claimed_terms(tables, subject)]
    yield from claims
    for fit in words.fits[words.fits["obstacle"] != ""].itertuples():
        outcome = outcome_phrase(words.classes.at[fit.Index, "label"])
        crashes = "fatal crashes" if subject.recording.fatal_only else f"crashes with {outcome}"
        sentence = OBSTACLES[fit.obstacle].format(
            outcome=outcome, crashes=crashes, noun=subject.noun
        )
        yield Finding(sentence, words.anchor, found=False, kind="warning")
    if not claims and (words.fits["obstacle"] == "").any():
        sentence = "No odds ratio stands out from chance and from the way of recording."
        yield Finding(sentence, words.anchor, found=False)
    recording = tables["recording"]
    recording = recording[recording["outcome"].map(words.fits["obstacle"]) == ""]
    evidence = cohort_anchor(subject.name, "severity", "recording")
    for sentence in (*_uneven(recording, words), *_sought(recording, words)):
        yield Finding(sentence, evidence, found=False, kind="warning")
    adjusted = list(dict.fromkeys(name for names in words.fits["adjusted_for"] for name in names))
    if claims and len(adjusted) > MOST_NAMED + 2:
        sentence = f"The odds ratios allow for {adjustment_phrase(adjusted, subject.labels)}."
        yield Finding(sentence, words.anchor, found=False)
