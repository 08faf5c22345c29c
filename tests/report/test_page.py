"""The page as its reader uses it, on a small generated report."""

import csv
import io
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import altair as alt
import geopandas as gpd
import openpyxl
import pandas as pd
import pytest
import shapely
import vl_convert
from browser import DESKTOP_PX, LAPTOP_PX, PHONE_PX, chromium, tab, unfold, wait_for_charts
from playwright.sync_api import expect
from readers import through_libreoffice

from crashflow.config.places import BasemapSettings
from crashflow.report.blocks import Figure, Section, Table
from crashflow.report.charts.library import VEGA_LITE_VERSION, chart_library
from crashflow.report.charts.maps import Map
from crashflow.report.charts.specification import specification, titled
from crashflow.report.formats import cell_text
from crashflow.report.page import render_page
from crashflow.report.summary import Statement, Summary
from crashflow.report.workbook import write_workbook

PLACES = pd.DataFrame(
    {
        "rank": [1, 2, 3],
        "name": ["Mill Road", "=Église, north", "Ford Lane"],
        "place_id": ["J+1", "J+2", "J+3"],
        "longitude": [-1.50, -1.44, -1.56],
        "latitude": [53.80, 53.83, 53.77],
    }
)
ROWS = pd.DataFrame(
    {"Rule": [f"Dark road {n}" for n in range(20)], "Lift": [1 + n * 7 % 20 / 3 for n in range(20)]}
)
BARS = (
    alt.Chart(pd.DataFrame({"day_of_week": ["Monday", "Friday"], "n": [3, 5]}))
    .mark_bar()
    .encode(alt.X("n:Q", title="Crashes"), alt.Y("day_of_week:N", title=None))
    .encode(tooltip=["day_of_week:N", "n:Q"])
)
WIDTHS = pytest.mark.parametrize("width_px", [PHONE_PX, LAPTOP_PX, DESKTOP_PX])


def sections(tile_url="data:,"):
    view = Map.around(PLACES, BasemapSettings(url=tile_url, credit="Test tiles"))
    line = shapely.LineString([(-1.55, 53.82), (-1.51, 53.82)])
    chart = view.chart(
        view.streets(gpd.GeoDataFrame({"name": ["High Street"]}, geometry=[line]), width_px=3),
        *view.numbered(PLACES, "rank", ["name:N"]),
        key={"Roads": "grey"},
    )
    listed = pd.DataFrame({"Rank": PLACES["rank"], "Place": PLACES["name"], "Killed": [4, 7, 0]})
    patterns = [
        Figure("bars", "Crashes by day", BARS),
        Figure("panels", "Panels", BARS.facet(column="day_of_week:N")),
        Table("a-long-name-that-two-tables-begin-with-1", "Every rule", ROWS, page_rows=0),
        Table("rules", "Top rules", ROWS, folded=True),
    ]
    places = [Figure("map", "Places", chart), Table("list", "Priorities", listed, map="map")]
    return [Section("patterns", "Patterns", patterns), Section("places", "Places", places)]


def write_page(path, parts):
    figures = [block for part in parts for block in part.blocks if isinstance(block, Figure)]
    front = Summary(
        "Leeds",
        "2021",
        {"People killed": 40, "People seriously injured": 1278},
        findings=[Statement("Darkness matters.", "rules")],
    )
    charts = {figure.name: specification(figure.chart) for figure in figures}
    path.write_text(
        render_page(parts, charts, front, "Generated data.", chart_library()), encoding="utf-8"
    )
    return path


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return write_page(tmp_path_factory.mktemp("page") / "report.html", sections())


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


def centre(element):
    box = element.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def disc(page, number):
    return page.locator("#map .mark-text.role-mark").get_by_text(str(number), exact=True)


def saved(page, exhibit, kind):
    with page.expect_download() as download:
        page.locator(exhibit).get_by_role("button", name=kind).click()
    return download.value.path().read_bytes()


@pytest.mark.long
@WIDTHS
def test_it_opens_folded_and_is_legible_at_any_width(browser, report, width_px):
    with tab(browser, report, width_px) as page:
        expect(page.get_by_text("1,278")).to_be_in_viewport()
        assert page.locator(".chart svg").count() == 0
        unfold(page)
        scales = page.eval_on_selector_all(
            ".chart text",
            "all => all.map(text => text.getScreenCTM()).map(m => Math.hypot(m.a, m.b))",
        )
        assert scales == pytest.approx([1] * len(scales), abs=0.01)
        assert page.evaluate("document.documentElement.scrollWidth") <= width_px
        for name in ("bars", "map"):
            box = page.locator(f"#{name} svg").bounding_box()
            assert box["x"] + box["width"] <= width_px

        page.locator("footer").scroll_into_view_if_needed()
        if width_px < DESKTOP_PX:
            page.get_by_role("button", name="Contents").click()
        page.get_by_role("link", name="Main findings").click()
        expect(page.get_by_text("1,278")).to_be_in_viewport()


@pytest.mark.long
@WIDTHS
def test_the_map_zooms_on_the_pointer_and_follows_its_table(browser, report, width_px):
    with tab(browser, report, width_px) as page:
        unfold(page)
        page.locator("#map svg").scroll_into_view_if_needed()
        pointer, other = centre(disc(page, 2)), centre(disc(page, 1))
        page.mouse.move(*pointer)
        page.keyboard.down("Control")
        page.mouse.wheel(0, -400)
        page.keyboard.up("Control")
        page.wait_for_function("all('#map .chart').every(c => charts.get(c).view.signal('view_x'))")
        assert centre(disc(page, 1)) != pytest.approx(other, abs=10)
        assert centre(disc(page, 2)) == pytest.approx(pointer, abs=3)

        page.mouse.click(*pointer)
        expect(page.locator("#map .place")).to_contain_text("Killed7")
        page.locator("#list").get_by_text("Ford Lane").click()
        expect(page.locator("#map .place")).to_contain_text("Ford Lane")
        expect(page.locator("#map .place a")).to_have_attribute("href", "explorer.html#place=J%2B3")
        expect(disc(page, 3)).to_be_in_viewport()
        frame = page.locator("#map svg").bounding_box()
        middle = frame["x"] + frame["width"] / 2, frame["y"] + frame["height"] / 2
        assert centre(disc(page, 3)) == pytest.approx(middle, abs=4)


@pytest.mark.long
def test_a_link_unfolds_a_table_that_sorts_filters_and_saves(browser, report):
    with tab(browser, report) as page:
        page.get_by_role("link", name="Evidence").click()
        table = page.locator("#rules")
        expect(table.locator("thead")).to_be_in_viewport()
        wait_for_charts(page)
        assert page.locator("#map svg").count() == 0
        table.get_by_role("button", name="Lift").click()
        table.get_by_role("searchbox").fill(" road  dark 17 ")
        assert table.locator("tbody tr:visible").count() == 1
        table.get_by_role("searchbox").fill("")
        rows = pd.read_csv(io.BytesIO(saved(page, "#rules", "CSV")))
        pd.testing.assert_frame_equal(rows, ROWS.nlargest(20, "Lift").reset_index(drop=True))

        unfold(page)
        lines = saved(page, "#list", "CSV").decode("utf-8-sig").splitlines()
        assert list(csv.reader(lines))[2] == ["2", "'=Église, north", "7"]


@pytest.mark.long
def test_charts_explain_themselves_and_are_saved_with_a_title(browser, report):
    with tab(browser, report) as page:
        unfold(page)
        tooltip = page.locator("#vg-tooltip-element")
        page.locator("#bars .mark-rect.role-mark path").first.hover()
        expect(tooltip).to_contain_text("Day of week")
        expect(tooltip).to_contain_text("Crashes")
        page.locator("#map svg").scroll_into_view_if_needed()
        page.mouse.move(*centre(page.locator("#map .mark-line path")))
        expect(tooltip).to_have_text("High Street")

        svg = saved(page, "#bars", "SVG").decode()
        assert all(text in svg for text in ("Figure 1. Crashes by day", "Generated data", "Friday"))
        assert saved(page, "#map", "PNG").startswith(b"\x89PNG")


@pytest.fixture
def tile_server():
    """A server on loopback, which has tiles under /open and refuses the rest."""
    tile = vl_convert.svg_to_png('<svg xmlns="http://www.w3.org/2000/svg" width="8" height="8"/>')

    class Tiles(BaseHTTPRequestHandler):
        def do_GET(self):
            is_open = self.path.startswith("/open")
            self.send_response(200 if is_open else 403)
            self.send_header("Access-Control-Allow-Origin", "*")
            self.end_headers()
            self.wfile.write(tile if is_open else b"")

    with ThreadingHTTPServer(("127.0.0.1", 0), Tiles) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.mark.long
@pytest.mark.parametrize("folder", ["open", "refused"])
def test_the_map_says_when_its_tiles_fail(browser, tile_server, tmp_path, folder):
    path = write_page(
        tmp_path / "report.html", sections(f"{tile_server}/{folder}/{{z}}/{{x}}/{{y}}")
    )
    with browser.new_page() as page:
        page.goto(f"{path.as_uri()}#map")
        with page.expect_response(f"{tile_server}/**") as answer:
            page.get_by_role("checkbox").check()
        assert answer.value.ok == (folder == "open")
        expect(page.get_by_text("Test tiles")).to_be_visible()
        page.wait_for_timeout(1000)
        expect(page.get_by_role("alert")).to_be_visible(visible=folder == "refused")
        page.get_by_role("checkbox").uncheck()
        expect(page.get_by_role("alert")).to_be_hidden()


@pytest.mark.long
def test_libreoffice_finds_each_table_under_its_number_in_the_page(report, tmp_path):
    write_workbook(sections(), "Leeds", "", tmp_path / "tables.xlsx")
    book = openpyxl.load_workbook(through_libreoffice(tmp_path / "tables.xlsx", "xlsx", tmp_path))
    assert book.sheetnames == ["Contents", "Table 1", "Table 2", "Table 3"]
    assert "<span>Table 3.</span> Priorities" in report.read_text("utf-8")
    assert book["Table 3"]["A1"].value == "Priorities"
    assert [cell.value for cell in book["Table 3"][6]] == [2, "=Église, north", 7]


def test_an_exported_figure_has_its_title_and_the_notice():
    chart = titled(specification(BARS), "Crashes by day", "Generated data.")
    svg = vl_convert.vegalite_to_svg(chart, vl_version=VEGA_LITE_VERSION)
    assert ">Crashes by day<" in svg
    assert ">Generated data.<" in svg


def test_an_exported_map_draws_its_streets_apart_as_one_line():
    lines = [shapely.LineString([(-1.55, north), (-1.51, north)]) for north in (53.79, 53.82)]
    view = Map.around(PLACES, BasemapSettings())
    chart = view.chart(view.streets(gpd.GeoDataFrame({"name": ["High", "Low"]}, geometry=lines)))
    svg = vl_convert.vegalite_to_svg(titled(specification(chart), "Map", ""), VEGA_LITE_VERSION)
    (path,) = re.findall(r'mark-line role-mark.*?<path[^>]* d="([^"]*)"', svg)
    assert re.sub("[^A-Z]", "", path) == "MLML"


@pytest.mark.parametrize(
    ("share", "text"),
    [(0, "0%"), (1e-9, "< 0.01%"), (0.004, "0.40%"), (0.5, "50%"), (0.996, "99.6%"), (1, "100%")],
)
def test_only_none_is_0_percent_and_only_all_is_100(share, text):
    assert cell_text(share, ".0%") == text
