"""The maps and charts of network screening."""

import textwrap
from collections.abc import Mapping
from itertools import compress

import altair as alt
import geopandas as gpd
import pandas as pd
import shapely

from crashflow.config.study import Study
from crashflow.report.charts.maps import BACKDROP, Map
from crashflow.report.charts.theme import BLUE, GREY, ORANGE, PURPLE, VERMILION

RANKINGS = {"model": "This ranking", "count": "Plain count", "road_class": "Road class alone"}
MOST_NUMBERED, MOST_DOTS = 10, 3000
LABEL_LETTERS = 32


def priority_map(
    priorities: gpd.GeoDataFrame,
    roads: gpd.GeoDataFrame,
    aside: pd.DataFrame,
    study: Study,
    credit: str,
) -> alt.LayerChart:
    """Map the places to fund, with the first ones numbered."""
    view = Map.around(priorities, study.basemap)
    places = pd.DataFrame(
        priorities[["rank", "place_id", "name", "crashes", "killed", "longitude", "latitude"]]
    ).assign(place_number=priorities["rank"], reach=priorities["length_m"].fillna(0).round() / 2)
    key = {"First priorities": VERMILION, "Later priorities": ORANGE, "Crashes left out": PURPLE}
    drawn = (True, len(places) > MOST_NUMBERED, len(aside) > 0)
    tooltip = [
        alt.Tooltip("rank:Q", title="Rank"),
        alt.Tooltip("name:N", title="Place"),
        alt.Tooltip("crashes:Q", title="Crashes", format=",.0f"),
        alt.Tooltip("killed:Q", title="People killed", format=",.0f"),
    ]
    others = view.points(places[MOST_NUMBERED:]).encode(tooltip=tooltip)
    return view.chart(
        view.streets(roads),
        view.dots(aside.head(MOST_DOTS), PURPLE, 4),
        view.streets(priorities[MOST_NUMBERED:], ORANGE, 4),
        view.streets(priorities[:MOST_NUMBERED], VERMILION, 5),
        others.mark_circle(size=45, color=ORANGE, opacity=1),
        view.labels(places, "rank", MOST_NUMBERED),
        *view.numbered(places.head(MOST_NUMBERED), "rank", tooltip),
        credit=credit,
        key=dict(compress(key.items(), drawn)),
    )


def network_map(
    roads: gpd.GeoDataFrame, networks: Mapping[str, pd.DataFrame], study: Study, credit: str
) -> alt.LayerChart:
    """Map the high-injury network, for the kind of crash that the reader picks."""
    longitude, latitude = shapely.get_coordinates(roads.geometry.iloc[:: len(roads) // 5000 + 1]).T
    view = Map.around(pd.DataFrame({"longitude": longitude, "latitude": latitude}), study.basemap)
    found = {group: roads[network["high_injury"]] for group, network in networks.items()}
    found = {group: lines for group, lines in found.items() if len(lines)}
    layers = [
        view.streets(lines, VERMILION, 2.5).transform_filter(f"kind == '{group}'")
        for group, lines in found.items()
    ]
    kinds = list(found)
    choice = alt.param("kind", value=kinds[0], bind=alt.binding_select(options=kinds, name="Kind "))
    return view.chart(
        view.streets(roads),
        *layers,
        view.heading("kind"),
        credit=credit,
        controls=(choice,),
        key={"High-injury network": VERMILION, "Other roads": BACKDROP},
    )


def excess_chart(priorities: pd.DataFrame, group: str, noun: str) -> alt.LayerChart:
    """Draw each priority's excess of crashes, with its interval."""
    names = priorities["rank"].astype("str") + ". " + priorities["name"]
    rows = pd.DataFrame(
        {
            "place": [textwrap.fill(name, LABEL_LETTERS) for name in names],
            "excess": priorities["excess" if group == "all" else f"excess_{group}"],
            "low": priorities["excess_low"],
            "high": priorities["excess_high"],
        }
    )
    base = alt.Chart(rows, width=400, height=alt.Step(48)).encode(
        alt.Y("place:N", title=None, sort=None).axis(
            labelExpr="split(datum.label, '\\n')", labelOffset=-12
        )
    )
    title = f"Excess {noun}"
    ranges = base.mark_rule(strokeWidth=2, color=GREY).encode(
        alt.X("low:Q", title=title), x2="high:Q"
    )
    return ranges + base.mark_circle(size=70, opacity=1).encode(alt.X("excess:Q", title=title))


def backtest_chart(backtest: pd.DataFrame) -> alt.FacetChart:
    """Draw the share of later crashes that each ranking caught, by length of road."""
    rows = backtest[["ranking", "length_share", "caught"]].assign(
        group=backtest["group"] + backtest["crashes"].map(" ({:,.0f})".format)
    )
    return (
        alt.Chart(rows, width=210, height=170)
        .mark_line()
        .encode(
            alt.X("length_share:Q", title="Top share of road length").axis(
                format=".0%", tickCount=5
            ),
            alt.Y("caught:Q", title="Share of later crashes").axis(format=".0%", tickCount=5),
            alt.Color("ranking:N", title=None)
            .scale(domain=list(RANKINGS.values()), range=[BLUE, ORANGE, GREY])
            .legend(orient="top"),
        )
        .facet(alt.Facet("group:N", title=None, sort=list(rows["group"].unique())), columns=3)
        .resolve_axis(x="independent")
    )


def residuals_chart(residuals: pd.DataFrame) -> alt.FacetChart:
    """Draw the cumulative residuals of each function, between their 95% limits."""
    rows = residuals.assign(low=-residuals["limit"], kind=residuals["kind"].str.title() + "s")
    base = alt.Chart(rows[rows["typical"] > 0], width=290, height=190).encode(
        alt.X("typical:Q", title="Fitted crashes at a site").scale(type="log").axis(tickCount=4)
    )
    title = "Observed less fitted, summed"
    band = base.mark_area(color=GREY, opacity=0.3).encode(alt.Y("low:Q", title=title), y2="limit:Q")
    line = base.mark_line(color=BLUE).encode(alt.Y("cumulative:Q", title=title))
    return (
        (band + line)
        .facet(alt.Facet("kind:N", title=None))
        .resolve_scale(x="independent", y="independent")
    )
