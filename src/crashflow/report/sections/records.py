"""Data quality: what was read, what was set aside, and what to be wary of."""

from collections.abc import Iterator
from dataclasses import replace

import altair as alt
import numpy as np
import pandas as pd

from crashflow.config.layouts import load_layout
from crashflow.config.study import Study
from crashflow.report.blocks import Section
from crashflow.report.builder import SectionBuilder, pick
from crashflow.report.charts.theme import FULL_WIDTH_PX, INK, SEVERITY_COLOURS
from crashflow.results.folder import Results
from crashflow.results.schemas.records import STAND_IN
from crashflow.wording.labels import Labels, readable
from crashflow.wording.vocabulary import UNKNOWN, VARIABLES

MOST_FILES_UNFOLDED = 8
METHOD = (
    "Every row read is either kept or listed, with its file, row and reason, in "
    "crashes.xlsx. A crash that arrives twice is counted once, from the revised "
    "or else the last-listed file; a provisional file never overrules a final one. A code that the "
    "layout does not define becomes unknown and is never guessed. A year is partial when it has a "
    "stretch without crashes too long to be chance. A distribution jumps when a level's share "
    "moves by 10 points or trebles within two years, and by five standard errors. "
    "A rare value that could identify someone is withheld, and its row is named instead."
)


def _short_names(files: pd.Series) -> dict[str, str]:
    """Drop the folders that all the files share."""
    paths = [file.split("/") for file in files]
    shared = 0
    while all(len(path) > shared + 1 and path[shared] == paths[0][shared] for path in paths):
        shared += 1
    return {file: "/".join(path[shared:]) for file, path in zip(files, paths, strict=True)}


def _years_chart(levels: pd.DataFrame, coverage: pd.DataFrame, labels: Labels) -> alt.Chart:
    years = coverage[coverage["table"] == "crashes"]
    counts = levels.query("table == 'crashes' and variable == 'severity' and rows > 0")
    counts = counts.merge(years[["year", "partial"]])
    order = [level for level in SEVERITY_COLOURS if level in set(counts["level"])]
    counts["outcome"] = [labels.level("severity", level) for level in counts["level"]]
    counts["order"] = counts["level"].map(order.index)
    colours = alt.Scale(
        domain=[labels.level("severity", level) for level in order],
        range=[SEVERITY_COLOURS[level] for level in order],
    )
    shown = counts[["year", "rows", "outcome", "order", "partial"]]
    return (
        alt.Chart(shown, width=min(FULL_WIDTH_PX, 70 * len(years)), height=220)
        .mark_bar()
        .encode(
            x=alt.X("year:O", title=None, axis=alt.Axis(labelAngle=0, labelOverlap=True)).scale(
                domain=years["year"].tolist()
            ),
            y=alt.Y("rows:Q", title="Crashes"),
            color=alt.Color("outcome:N", title="Worst injury", scale=colours),
            order="order:Q",
            opacity=alt.condition("datum.partial", alt.value(0.4), alt.value(1)),
            tooltip=["year:O", "outcome:N", alt.Tooltip("rows:Q", title="crashes", format=",")],
        )
    )


def _rows_by_year(coverage: pd.DataFrame) -> pd.DataFrame:
    covered = coverage[coverage.groupby("table")["present"].transform("any")]
    counts = covered.assign(rows=covered["rows"].astype("Int64").where(covered["present"]))
    table = counts.pivot(index="year", columns="table", values="rows")[covered["table"].unique()]
    notes = covered[covered["partial"]].drop_duplicates(["year", "note"])
    table["Partial because"] = (
        (notes["table"] + ": " + notes["note"]).groupby(notes["year"]).agg("; ".join)
    )
    return table.dropna(axis=1, how="all").reset_index()


def _unknown_chart(levels: pd.DataFrame, labels: Labels) -> alt.LayerChart | None:
    marked = levels.assign(unknown=levels["rows"].where(levels["level"] == UNKNOWN, 0))
    shares = marked.groupby(["table", "variable", "year"], sort=False)[["rows", "unknown"]].sum()
    shares = shares.reset_index().eval("share = unknown / rows")
    by_variable = shares.groupby(["table", "variable"])["share"]
    # The persons carry their unit's columns, so the units would show the same again.
    in_persons = shares["variable"].isin(shares.query("table == 'persons'")["variable"])
    is_repeat = in_persons & (shares["table"] == "units")
    shares = shares[
        (by_variable.transform("max") > 0) & (by_variable.transform("min") < 1) & ~is_repeat
    ]
    if shares.empty:
        return None
    shares["name"] = [
        f"{labels.variable(variable)} ({table})"
        for table, variable in zip(shares["table"], shares["variable"], strict=True)
    ]
    shares["text"] = [
        "" if share == 0 else "<1%" if share < 0.005 else f"{share:.0%}"
        for share in shares["share"]
    ]
    step = min(70, 560 // shares["year"].nunique())
    base = alt.Chart(
        shares[["name", "year", "share", "unknown", "text"]],
        width=alt.Step(step),
        height=alt.Step(22),
    ).encode(
        x=alt.X("year:O", title=None, axis=alt.Axis(orient="top", labelAngle=0, labelOverlap=True)),
        y=alt.Y("name:N", title=None, sort=list(shares["name"].unique())),
        tooltip=["name:N", "year:O", alt.Tooltip("unknown:Q", format=",")],
    )
    cells = base.mark_rect(stroke="white").encode(
        color=alt.Color("share:Q", legend=None).scale(
            domain=[0, 1], range=["#f6f4f1", "#a84300"], interpolate="rgb"
        )
    )
    text = base.mark_text(fontSize=11).encode(
        text="text:N", color=alt.condition("datum.share > 0.7", alt.value("white"), alt.value(INK))
    )
    return cells + text


class _Records(SectionBuilder):
    headers = {
        "level": "Level that moved most", "table": "Of", "from_year": ("From", "d"),
        "to_year": ("To", "d"), "share_before": ("Before", ".1%"), "share_after": ("After", ".1%"),
        "tables": "Holds", "read": "Rows read", "left_out": "Repeated or out of scope",
        "lacks": "Optional columns absent", "is_fault": "A fault", "located": "With a position",
        "shift_east_m": ("Shifted east (m)", ",.0f"), "join": "Join or check", "matched": "Crashes",
        "shift_north_m": ("Shifted north (m)", ",.0f"), "share": ("Share", ".1%"),
        "link": "Vehicle", "mirrored": "Swapped or mirrored", "unlocated": "Without one",
        "stray": "Far from all others", "far_off_kept": "Far off, but kept",
        "shift_m": ("Shifted (m)", ",.0f"), "faulty": "Could not be used",
    }  # fmt: skip
    words = {"join": readable, "link": readable}

    def overview(self, levels: pd.DataFrame, coverage: pd.DataFrame) -> None:
        totals = levels.groupby(["table", "variable", "level"])["rows"].sum()
        years, roles = coverage.loc[coverage["present"], "year"], VARIABLES["role"].levels
        counts = {
            "Crashes": totals["crashes", "severity"].sum(),
            "Likely duplicates among them": len(duplicates := self.read("quality/duplicates")),
            "Fatal crashes": totals["crashes", "severity", "K"],
            "People on record": sum(totals.get(("persons", "role", role), 0) for role in roles),
            "Pedestrians": totals.get(("persons", "role", "pedestrian"), 0),
        }
        span = " to ".join(map(str, sorted({years.min(), years.max()})))
        self.tiles({"Period": span} | {name: f"{n:,}" for name, n in counts.items() if n})
        if coverage["year"].nunique() > 1:
            caption = "A pale bar is part of a year." if coverage["partial"].any() else ""
            bars = _years_chart(levels, coverage, self.labels)
            self.figure("years-chart", "Crashes by year", bars, caption)
        if (chart := _unknown_chart(levels, self.labels)) is not None:
            caption = "Variables that are always known, or never, are not shown."
            self.figure("unknown", "Share of unknown values, by year", chart, caption)
        if len(duplicates):
            by_year = duplicates.groupby(duplicates["date"].dt.year.rename("year"))["severity"]
            counted = by_year.agg(crashes="size", fatal=lambda levels: (levels == "K").sum())
            caption = (
                "Crashes at the minute and position of another. crashes.xlsx lists them. Without "
                f"them, {counts['Crashes'] - len(duplicates):,} of {counts['Crashes']:,} are left."
            )
            rows = counted.reset_index()
            self.table("duplicates", "Likely duplicates", rows, caption, totals="crashes fatal")
        if len(jumps := self.read("quality/jumps")):
            jumps = pick(jumps, "variable table level from_year to_year share_before share_after")
            caption = "A jump usually means that the coding changed. Compare such years with care."
            self.table("jumps", "Distributions that jump between years", jumps, caption)

    def files(self) -> None:
        files, reasons, values = (self.read(f"quality/{n}") for n in ("files", "reasons", "values"))
        names, many = _short_names(files["file"]), len(files) > MOST_FILES_UNFOLDED
        for frame in (files, reasons, values):
            frame["file"] = frame["file"].map(names)
        lacks = "lacks" if files["lacks"].any() else ""
        files = pick(files, f"file tables year read kept faulty left_out {lacks}")
        count, totals = f"Files read: {files['file'].nunique():,}.", "read kept faulty left_out"
        self.table("files", "Rows by file and year", files, count, folded=many, totals=totals)
        if len(reasons := pick(reasons, "file reason is_fault rows first_row")):
            sums = {name: files[name].sum() for name in ("read", "kept")}
            sums["with a fault"] = reasons.loc[reasons["is_fault"], "rows"].sum()
            sums["with the commonest reason"] = reasons.groupby("reason")["rows"].sum().max()
            caption = " ".join([count, *(f"Rows {name}: {n:,}." for name, n in sums.items())])
            self.table("rejects", "Rows set aside", reasons, caption, folded=many, totals="rows")
        self.values(values)
        if len(ignored := self.read("quality/ignored")[["file"]]):
            self.table("ignored", "Files that hold no table of the layout", ignored, folded=True)

    def values(self, values: pd.DataFrame) -> None:
        keys, headers = ["column", "variable", "value", "problem"], {"variable": "Read as"}
        stands_in, is_date = values["problem"] == STAND_IN, values["variable"] == "date"
        for exhibit, title, own in (
            ("values", "Values that became unknown", ~stands_in & ~is_date),
            ("stand-ins", "Times that stand for an unknown one", stands_in),
            ("dates", "Dates that could not be read", ~stands_in & is_date),
        ):
            if own.any():
                rows = values[own].groupby(keys, as_index=False, dropna=False)["rows"].sum()
                rows = rows.sort_values("rows", ascending=False, kind="stable")
                self.table(exhibit, title, rows, headers=headers, folded=True, totals="rows")
        if len(values := values[["file", *keys, "rows"]]):
            self.table(
                "values-by-file", "Those values by file", values, headers=headers, page_rows=0
            )

    def joins(self) -> None:
        if (positions := self.read("quality/positions"))["located"].any():
            positions = positions.assign(
                unlocated=positions["crashes"] - positions["located"],
                stray=positions["far_off_dropped"] - positions["mirrored"],
                far_off_kept=positions["far_off"] - positions["far_off_dropped"],
                shift_m=np.hypot(positions["shift_east_m"], positions["shift_north_m"]),
            )
            counts = "crashes located unlocated impossible mirrored stray far_off_kept"
            rows = pick(positions, f"year {counts} shift_m shift_east_m shift_north_m")
            caption = "A shift is from most years, measured at junctions where crashes recur."
            self.table("positions", "Positions by year", rows, caption, folded=True, totals=counts)
        if len(joins := self.read("quality/context").rename(columns={"crashes": "out_of"})):
            joins = pick(joins, "join matched out_of").eval("share = matched / out_of")
            caption = "Lighting is checked on at most 100,000 crashes, with a margin for twilight."
            self.table("context", "Joins and cross-checks", joins, caption, folded=True)
        if (drivers := self.read("quality/drivers"))["persons"].any():
            title = "The vehicle attached to people walking or cycling"
            caption = "The rule takes the lowest-numbered motor vehicle with a driver on record."
            drivers = drivers.rename(columns={"persons": "people"})
            self.table("drivers", title, drivers, caption, folded=True)


def sections(results: Results, study: Study) -> Iterator[Section]:
    """Yield the section on data quality, if the study has records."""
    if "records/findings" not in results:
        return
    builder, coverage = _Records(results, study, "records"), results["records/coverage"]
    builder.overview(builder.read("quality/levels"), coverage)
    builder.files()
    builder.table("years", "Rows kept, by year", _rows_by_year(coverage), folded=True)
    builder.joins()
    builder.text(METHOD)
    source = load_layout(study.crashes.layout).title if study.crashes else ""
    yield replace(builder.section("Data quality", "findings"), source=source)
