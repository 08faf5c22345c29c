"""What the sections about places share."""

import pandas as pd

from crashflow.report.builder import Headers, SectionBuilder, pick
from crashflow.wording.quantities import counted, percent

PLACE_HEADERS: Headers = {
    "name": "Place",
    "hotspot_id": "Hotspot",
    "unusual": "Over-represented",
    "countermeasures": "To consider",
    "item": "Condition",
    "known": "Of",
    "usual_share": ("Share elsewhere", ".0%"),
}


class PlaceBuilder(SectionBuilder):
    """Its tables leave out the columns that hold nothing."""

    words = {"countermeasures": "; ".join}

    def _worded(self, frame: pd.DataFrame) -> pd.DataFrame:
        frame = super()._worded(frame)
        is_blank = frame.isna() | frame.isin(["", "unknown"])
        return frame.loc[:, ~is_blank.all()] if len(frame) else frame

    def set_aside_table(self, kept: int) -> None:
        """Count the crashes that were left out, by reason."""
        if len(aside := self.read("set_aside")):
            reasons = aside.assign(severe=aside["severity"].isin(["K", "A"])).groupby("reason")
            counts = reasons.agg(crashes=("severe", "size"), severe=("severe", "sum")).reset_index()
            path = f"results/{self.folder}/set_aside.parquet"
            self.left_out(counts, kept, f" See {path} and, for those with a position, layers.gpkg.")

    def left_out(self, counts: pd.DataFrame, kept: int, remark: str = "") -> None:
        """Add the `crashes` that are left out for each `reason`, beside the number `kept`."""
        whole = kept + counts["crashes"].sum()
        caption = f"They are {percent(1 - kept / whole, 1)} of {counted(whole, 'crash')}.{remark}"
        title = "Crashes that are left out"
        self.table("set-aside", title, counts, caption, totals="crashes severe")

    def conditions_table(self, key: str) -> None:
        """List the over-represented conditions of each place, which the column `key` names."""
        rows = pick(self.read("unusual"), f"{key} item count known usual_share q_value")
        title, headers = "Every over-represented condition", {"count": "Crashes with it"}
        self.table("unusual", title, rows, headers=headers, page_rows=0)


def no_conditions_remark(places: pd.DataFrame) -> str:
    """Return a sentence for the caption when the column of conditions is left out as empty."""
    return "" if places["unusual"].any() else " No recorded condition stands out at any of them."
