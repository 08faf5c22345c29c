"""Charts as Vega-Lite specifications, for the page and for export."""

import textwrap
from collections.abc import Callable
from functools import cache
from typing import Any

import altair as alt

from crashflow.report.charts.theme import CHART_CONFIG, FULL_WIDTH_PX
from crashflow.wording.labels import readable
from crashflow.wording.us_customary import in_us_words

TITLE_LETTERS = 80
SUBCHARTS = ("layer", "concat", "hconcat", "vconcat")

# Checking each object against the schema takes longer than drawing it; export checks the whole.
alt.utils.schemapi.disable_debug_mode()


def _name_tooltips(spec: dict[str, Any], titles: dict[str, str]) -> None:
    """Head each line of a tooltip as its field's axis or legend is headed, or else in words."""
    encoding = spec.get("encoding", {})
    titles = titles | {
        channel["field"]: channel["title"]
        for channel in encoding.values()
        if isinstance(channel, dict) and "field" in channel and channel.get("title")
    }
    if isinstance(lines := encoding.get("tooltip"), list):
        for line in lines:
            line.setdefault("title", titles.get(line["field"]) or readable(line["field"]))
            if line.get("type") == "quantitative":
                line.setdefault("format", ",.3~f")
    inner = [spec["spec"]] if "spec" in spec else []
    for part in inner + [part for key in SUBCHARTS for part in spec.get(key, [])]:
        _name_tooltips(part, titles)


def _may_narrow(spec: dict[str, Any]) -> bool:
    """Whether it is one plot whose shape means nothing, unlike a plan of a site."""
    is_single = ("mark" in spec or "layer" in spec) and not (
        {"facet", "column", "row"} & set(spec.get("encoding", {}))
    )
    width, height = spec.get("width", FULL_WIDTH_PX), spec.get("height")
    has_set_shape = "width" in spec and isinstance(height, int | float)
    return is_single and isinstance(width, int | float) and not has_set_shape


def with_us_words(chart: alt.TopLevelMixin) -> alt.TopLevelMixin:
    """Mark the chart, so that its `specification` has its labels in US terms."""
    marked = chart.copy(deep=False)
    marked.usermeta = {**({} if chart.usermeta is alt.Undefined else chart.usermeta), "us": True}
    return marked


def _us_labels(part: Any, in_words: Callable[[str], str]) -> Any:
    """Convert the texts that open with a capital or a digit, as no field or keyword does."""
    if isinstance(part, str):
        return in_words(part) if part[:1].isupper() or part[:1].isdigit() else part
    if isinstance(part, dict):
        return {key: _us_labels(value, in_words) for key, value in part.items()}
    if isinstance(part, list) and part and isinstance(part[0], str | dict):
        return [_us_labels(value, in_words) for value in part]
    return part


def specification(chart: alt.TopLevelMixin) -> dict[str, Any]:
    """Return the chart as Vega-Lite, in the report's theme."""
    with alt.data_transformers.enable("default", max_rows=None), alt.theme.enable("none"):
        spec = chart.to_dict(validate=False)
    _name_tooltips(spec, {})
    about = spec["usermeta"] = dict(spec.get("usermeta", {}))
    if _may_narrow(spec):
        about.setdefault("fit", "width")
    if about.pop("us", False):
        spec = _us_labels(spec, cache(in_us_words))
    return {**spec, "config": {**CHART_CONFIG, **spec.get("config", {})}}


def _as_one_line(layer: dict[str, Any]) -> dict[str, Any]:
    """Join a map's streets, which only the pointer tells apart. Each costs a picture much time."""
    encoding = layer.get("encoding", {})
    if "detail" not in encoding:
        return layer
    return {**layer, "encoding": {axis: encoding[axis] for axis in ("x", "y")}}


def titled(spec: dict[str, Any], title: str, notice: str) -> dict[str, Any]:
    """Return the chart with its title, for use away from the page."""
    if spec["usermeta"].get("map"):
        spec = {**spec, "layer": list(map(_as_one_line, spec["layer"]))}
    remarks = [text for text in (spec.get("title"), notice) if text and isinstance(text, str)]
    heading = {"text": textwrap.wrap(title, TITLE_LETTERS), "fontSize": 15, "offset": 12}
    return {**spec, "title": heading | ({"subtitle": remarks} if remarks else {})}
