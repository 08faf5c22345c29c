"""Puts the crashes, the places, the map library and the page's scripts into one file."""

from functools import cache
from pathlib import Path

import jinja2
import pandas as pd
from markupsafe import Markup
from xstatic.pkg import leaflet

from crashflow.config.places import BasemapSettings
from crashflow.report.charts.theme import SEVERITY_COLOURS
from crashflow.report.explorer.crashes import pack_crashes, read_crashes
from crashflow.report.explorer.packing import Packed, Words
from crashflow.report.explorer.places import pack_diagnosis, pack_places
from crashflow.report.explorer.roads import pack_roads, pack_sites
from crashflow.report.units import are_us_units
from crashflow.results.folder import Results
from crashflow.wording.labels import Labels
from crashflow.wording.us_customary import in_us_words

PAGE_DIR = Path(__file__).parent / "page"


def _summary(results: Results, analysis: str) -> pd.Series | None:
    """Return an analysis's one summary row, unless the study lacks it or it had too little data."""
    name = f"{analysis}/summary"
    return results[name].iloc[0] if name in results and len(results[name]) else None


def _content(results: Results, basemap: BasemapSettings, local: Words) -> Packed:
    labels = Labels.from_frame(results["records/labels"])
    crashes = read_crashes(results)
    crash_ids = pd.Index(crashes["crsh_id"])
    screening, hotspots = _summary(results, "screening"), _summary(results, "hotspots")
    content = {
        "crashes": pack_crashes(crashes, results["records/coverage"], labels),
        "places": pack_places(results, crash_ids, local),
        "terms": {term: local(term) for term in ("junction", "colour")},
        "severeWords": labels.severe.crashes,
        "colours": SEVERITY_COLOURS | {"O": "#7f93a3"},  # the charts' grey is lost on a road
        "basemap": basemap.model_dump(),
    }
    if screening is not None:
        content["roads"] = pack_roads(results) | screening[["credit"]].fillna("").to_dict()
        content["sites"] = pack_sites(results, crash_ids, local) | {"period": screening["period"]}
    if hotspots is not None:
        content["hotspotPeriod"] = hotspots["period"]
    if (diagnosis := _summary(results, "diagnosis")) is not None:
        content["diagnosis"] = pack_diagnosis(results, labels, local) | {
            "period": diagnosis["period"]
        }
    return content


def write_explorer(
    results: Results,
    path: Path,
    title: str,
    basemap: BasemapSettings,
    notice: str = "",
    units: str | None = None,
) -> None:
    """Write the page, from the records and whichever analyses of places are among `results`."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([PAGE_DIR, leaflet.BASE_DIR]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
    )

    def verbatim(name: str) -> Markup:
        assert environment.loader
        return Markup(environment.loader.get_source(environment, name)[0])

    local: Words = cache(in_us_words) if are_us_units(results, units) else str
    page = environment.get_template("explorer.html").render(
        title=title,
        notice=notice,
        content=_content(results, basemap, local),
        verbatim=verbatim,
        local=local,
    )
    path.write_text(page, encoding="utf-8")
