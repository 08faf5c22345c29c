"""What the last whole year changed: the list of places, and the findings."""

from collections.abc import Iterator

import pandas as pd

from crashflow.config.study import Study
from crashflow.report.blocks import Section
from crashflow.report.builder import SectionBuilder, pick
from crashflow.results.folder import Results
from crashflow.wording.labels import readable
from crashflow.wording.places import group_words, real_moves

PLACE_COLUMNS = "status name rank rank_before tested crashes_before crashes_since expected_since"


class _Changes(SectionBuilder):
    def __init__(self, results: Results, study: Study) -> None:
        super().__init__(results, study, "changes")
        self.summary = summary = self.read("summary").iloc[0]
        self.headers = {
            "status": "Move",
            "name": "Place",
            "tested": "Counting",
            "crashes_before": f"In {summary['before']}",
            "crashes_since": f"In {summary['since']}",
            "expected_since": ("Had nothing changed", ",.1f"),
            "beyond_chance": "Changed by more than chance",
            "sentence": "Finding",
        }
        self.words = {
            "status": str.capitalize,
            "cohort": readable,
            "tested": lambda group: (
                "All crashes" if group == "all" else group_words(group, self.labels).capitalize()
            ),
            "beyond_chance": {True: "Yes", False: "No", None: "Not tested"},
        }

    def places(self, places: pd.DataFrame) -> None:
        is_news = (places["status"] != "stayed") | places["beyond_chance"]
        is_news |= (places["rank"].eq(1) & places["rank_before"].ne(1)).fillna(False)
        self.heading("Places", "places")
        count = places["status"].value_counts().reindex(["entered", "stayed", "left"], fill_value=0)
        values = {
            "On the list": count["entered"] + count["stayed"],
            "Entered": count["entered"],
            "Left": count["left"],
            "Moves that are more than chance": real_moves(places),
        }
        self.tiles({label: f"{value:,}" for label, value in values.items()})
        if is_news.any():
            self.table(
                "moves",
                "Places that entered, left or now lead the list, or clearly changed",
                pick(places[is_news], f"{PLACE_COLUMNS} beyond_chance"),
                "Places near the end of a list are much alike, so a few crashes reorder them. A "
                "change is more than chance only if it stands out among all the places that could "
                "have had one.",
            )
        rows = pick(places, f"{PLACE_COLUMNS} beyond_chance p_value")
        self.table("lists", "The list before and now", rows, folded=True)

    def claims(self, claims: pd.DataFrame) -> None:
        claims = claims.sort_values(["status", "severe"], ascending=[True, False], kind="stable")
        claims["beyond_chance"] = (
            claims["beyond_chance"].astype(object).where(claims["p_value"].notna(), None)
        )
        is_news = (claims["status"] != "stayed") | claims["beyond_chance"].eq(True)
        columns = f"status {'cohort' * claims['cohort'].any()} sentence beyond_chance"
        self.heading("Findings", "claims")
        moves = ("came", "went", "stayed")
        self.tiles({move.title(): f"{(claims['status'] == move).sum():,}" for move in moves})
        self.text(
            "This compares the findings on trends, districts, odds ratios and association rules."
        )
        if is_news.any():
            self.table(
                "came-or-went",
                "Findings that came or went, or clearly changed",
                pick(claims[is_news], columns),
                f"One that went is worded as the records of {self.summary['before']} gave it, "
                "and is no finding of this study.",
            )
        rows = pick(claims, f"{columns} p_value")
        self.table("all-claims", "The findings before and now", rows, page_rows=0)


def sections(results: Results, study: Study) -> Iterator[Section]:
    """Yield what the last whole year changed, or why that cannot be said."""
    if "changes/findings" not in results:
        return
    builder = _Changes(results, study)
    if len(places := builder.read("places")):
        builder.places(places)
    if len(claims := builder.read("claims")):
        builder.claims(claims)
    yield builder.section("What the last year changed", "findings")
