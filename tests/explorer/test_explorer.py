"""The explorer in Chromium, against counts that pandas makes from the same generated tables."""

import base64
import json
import re
import threading
import zlib
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pandas as pd
import pytest
import shapely
from explorer.driving import launched, opened
from explorer.town import BLOCK_DEGREES, SOUTH, WEST, town, write_town
from playwright.sync_api import expect

from crashflow.config.places import BasemapSettings
from crashflow.results.schemas.hotspots import PLACEHOLDER

pytestmark = pytest.mark.xdist_group("explorer")

expect.set_options(timeout=30_000)

MARKUP = '</script><img src=x onerror="document.title=1">'
PIXEL_GIF = base64.b64decode("R0lGODlhAQABAAAAACH5BAEKAAEALAAAAAABAAEAAAICTAEAOw==")


@pytest.fixture(scope="module")
def browser():
    with launched() as browser:
        yield browser


@pytest.fixture(scope="module")
def tables():
    tables = town(3000)
    problem = {"place_id": "C+1", "item": "crash_type=angle", "count": 90, "known": 200}
    tables["diagnosis/problems"] = pd.DataFrame([problem | {"expected": 41.26, "among": "all"}])
    first = {"first_user": "vehicle", "first_direction": "east", "first_manoeuvre": "left"}
    collision = {"place_id": "C+1", **first, "second_user": "cyclist", "crashes": 7, "severe": 2}
    tables["diagnosis/movements"] = pd.DataFrame([collision])
    return tables


@pytest.fixture(scope="module")
def path(tables, tmp_path_factory):
    return write_town(tmp_path_factory.mktemp("town"), tables)


@pytest.fixture(scope="module")
def crashes(tables):
    return tables["records/crashes"].merge(tables["screening/crash_sites"])


def records_only(crashes):
    empty = pd.DataFrame()
    return {"records/crashes": crashes, "records/labels": empty, "records/coverage": empty}


def cells(page, table):
    rows = f"[...document.querySelectorAll('#{table} tbody tr')]"
    return page.evaluate(f"{rows}.map(row => [...row.cells].map(cell => cell.textContent))")


def counts(page, variable):
    pairs = page.locator(f"[name={variable}] button").evaluate_all(
        "all => all.map(one => [one.value, one.lastChild.textContent])"
    )
    return {level: int(count.replace(",", "")) for level, count in pairs if count != "0"}


def saved(page):
    with page.expect_download() as download:
        page.click("#save")
    return pd.read_csv(download.value.path(), dtype="str", keep_default_na=False)


def assert_lists(page, name, crashes):
    expect(page.locator("h2")).to_have_text(name)
    assert len(crashes) > 0
    assert sorted(saved(page)["Crash"]) == sorted(crashes["crsh_id"])


def test_the_counts_are_linked_and_the_file_holds_what_passes(browser, path, crashes):
    with opened(browser, path) as page:
        assert "no record of any person" in page.inner_text("header")
        page.click("[name=severity] [value=K]")
        page.click("[name=severity] [value=A]")
        page.click("[name=hour] [value='7']")
        page.click("[name=hour] [value='19']", modifiers=["Shift"])
        page.click("[name=mode] [value=vehicle]")
        passes = pd.DataFrame(
            {
                "severity": crashes["severity"].isin(["K", "A"]),
                "hour": crashes["hour"].between(7, 19).astype(bool),
                "mode": crashes["mode"] == "vehicle",
            }
        )
        for name in ("severity", "hour", "mode", "year", "crash_type"):
            by_others = crashes[passes.drop(columns=name, errors="ignore").all(axis=1)]
            assert counts(page, name) == by_others[name].astype("str").value_counts().to_dict()
        kept = crashes[passes.all(axis=1)]
        assert cells(page, "history") == [
            [str(number) for number in (year, len(rows), len(rows), sum(rows["severity"] == "K"))]
            for year, rows in kept.groupby("year")
        ]
        file = saved(page).merge(kept, left_on="Crash", right_on="crsh_id", how="outer")
        assert list(file["Date"]) == list(file["date"].dt.strftime("%Y-%m-%d"))
        assert list(file["Time"]) == [f"{row.hour:02}:{row.minute:02}" for row in file.itertuples()]
        assert np.allclose(file["Longitude"].astype(float), file["longitude"], rtol=0, atol=6e-7)
        page.click("#reset")
        assert page.inner_text("#passing") == "3,000 crashes"
        page.click("[name=crash_type] [value=angle]")
        unknown = sum(crashes["crash_type"] == "unknown")
        assert f"leaves out {unknown} crashes where it is unknown" in page.inner_text("#panel")


def test_links_and_searches_open_places_with_their_own_crashes(browser, path, crashes):
    with opened(browser, path, "place=C+1", width=390) as page:
        assert_lists(page, "Avenue 1", crashes[crashes["site"].between(6, 11)])
        assert cells(page, "problems") == [["Crash type: Angle", "90 of 200", "41.3"]]
        assert cells(page, "collisions") == [
            ["Vehicle, heading east, turning left", "Cyclist", "7", "2"]
        ]
        assert page.evaluate("document.documentElement.scrollWidth") <= 390

        page.fill("#search", "  rue ete 2 ")
        page.keyboard.press("Enter")
        assert_lists(page, "Rue Été 2", crashes[crashes["site"] % 6 == 2])
        page.go_back()
        expect(page.locator("h2")).to_have_text("Avenue 1")
        page.evaluate("location.hash = 'place=%E0'")
        expect(page.locator("#status")).to_contain_text("not in this study")


def test_clicks_and_a_drawn_area_choose_what_lies_there(browser, path, crashes):
    # A place opens in the middle of the map, at zoom 17.5 if it is small.
    west, south = WEST + 2 * BLOCK_DEGREES, SOUTH + 3 * BLOCK_DEGREES
    degrees_per_px = 360 / 256 / 2**17.5 * np.array([1, -np.cos(np.radians(south))])
    with opened(browser, path, "place=H%2B1") as page:
        assert_lists(page, "The square", crashes[crashes["site"] == 20])
        box = page.locator("#map").bounding_box()
        middle = np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])

        def click(east_blocks, north_blocks):
            offset = np.array([east_blocks, north_blocks]) * BLOCK_DEGREES / degrees_per_px
            page.mouse.click(*(middle + offset))

        click(0, 0)
        assert_lists(page, "Avenue 3 at Rue Été 2", crashes[crashes["site"] == 20])
        assert cells(page, "screening")[0] == ["All", "1.50", "2.25"]
        click(0, 0.5)
        assert_lists(page, "Rue Été 2, north of Avenue 3", crashes[crashes["site"] == 56])
        click(-0.15, -0.1)
        expect(page.locator("h2")).to_have_text("The square")

        page.click("#draw")
        corners = np.array([(-0.3, -0.7), (0.4, -0.7), (0, 0), (0.4, 0.7), (-0.3, 0.7)])
        for corner in (*corners, corners[0]):
            click(*corner)
        expect(page.locator("h2")).to_have_text("Crashes in the area")
        drawn = np.array(re.findall(r"[-\d.]+", page.url.split("#area=")[1]), float).reshape(-1, 2)
        assert np.allclose(drawn, (west, south) + corners * BLOCK_DEGREES, rtol=0, atol=2e-5)
        inside = shapely.contains_xy(
            shapely.Polygon(drawn), crashes["longitude"], crashes["latitude"]
        )
        assert_lists(page, "Crashes in the area", crashes[inside])


def test_users_text_stays_text_and_nothing_else_of_theirs_is_stored(browser, tmp_path):
    tables = town(200)
    texts = ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t1", MARKUP, 'a "b",\nc']
    crashes = tables["records/crashes"].assign(driver_name="A. Person", alcohol_drugs="yes")
    crashes.loc[: len(texts) - 1, ["street", "severity"]] = [[text, "K"] for text in texts]
    tables["records/crashes"] = crashes
    tables["screening/priorities"]["name"] = MARKUP
    tables["screening/summary"] = tables["screening/summary"].assign(credit=MARKUP)
    path = write_town(tmp_path, tables, title=MARKUP)
    with opened(browser, path) as page:
        assert page.inner_text("h1").startswith(MARKUP)
        assert MARKUP in page.inner_text("#list")
        assert MARKUP in page.inner_text(".leaflet-control-attribution")
        assert page.locator("img").count() == 0
        streets = saved(page).set_index("Crash")["Street"][list(map(str, range(len(texts))))]
        assert list(streets) == [f"'{text}" for text in texts[:6]] + texts[6:]
    stored = re.search(r'application/json">(.*?)</script>', path.read_text("utf-8"))[1]
    columns = re.findall(r'"bytes": "(.*?)"', stored)
    content = stored.encode() + b"".join(zlib.decompress(base64.b64decode(one)) for one in columns)
    assert json.dumps(texts[-1]).encode() in content
    assert b"A. Person" not in content
    assert b"alcohol" not in content


def test_records_with_only_years_and_streets_give_counts_and_lists(browser, tmp_path):
    crashes = town(50)["records/crashes"].drop(columns="crash_type")
    crashes[["longitude", "latitude"]] = np.nan
    for name in ("date", "hour", "minute"):
        crashes[name] = crashes[name].where(crashes.index < 0)
    tables = records_only(crashes.assign(lighting="unknown"))
    tables["records/coverage"] = pd.DataFrame([{"table": "crashes", "year": 2022, "partial": True}])
    with opened(browser, write_town(tmp_path, tables)) as page:
        assert page.locator("#map").is_hidden()
        assert "there is no map" in page.inner_text("#panel")
        assert page.locator("legend").all_inner_texts() == [
            "Year",
            "Worst injury in the crash",
            "Crash involves",
        ]
        assert cells(page, "history")[-1][0] == "2022*"
        page.fill("#search", "avenue 2")
        page.keyboard.press("Enter")
        assert_lists(page, "AVENUE 2", crashes[crashes["street"] == "AVENUE 2"])


@pytest.mark.parametrize("count", [0, 1])
def test_analyses_that_had_too_little_data_leave_a_page_of_the_crashes(browser, tmp_path, count):
    tables = town(1)
    empty = dict.fromkeys(tables, pd.DataFrame()) | records_only(tables["records/crashes"][:count])
    with opened(browser, write_town(tmp_path, empty)) as page:
        assert page.inner_text("#passing") == ["0 crashes", "1 crash"][count]
        assert page.locator("#map").is_visible() == bool(count)


def test_placeholders_and_years_left_out_are_not_taken_for_facts(browser, tmp_path):
    tables = town(100)
    aside = tables["records/crashes"].head(30).assign(reason=PLACEHOLDER)
    tables["hotspots/set_aside"] = aside
    tables["hotspots/members"] = tables["records/crashes"].tail(5).assign(hotspot_id=1)
    tables["hotspots/hotspots"]["geometry"] = shapely.box(-113, 33, -111, 34)
    tables["screening/summary"] = pd.DataFrame({"period": ["2018 and 2020 to 2021"]})
    with opened(browser, write_town(tmp_path, tables)) as page:
        assert "30 crashes (30 on a placeholder coordinate)" in page.inner_text("#panel")
        page.evaluate("location.hash = 'area=-113,33;-111,33;-111,34;-113,34'")
        assert_lists(page, "Crashes in the area", tables["records/crashes"][30:])
        page.evaluate("location.hash = 'place=H+1'")
        expect(page.locator("#panel")).to_contain_text("not counted here: 65 crashes")
        page.evaluate("location.hash = 'place=C+1'")
        expect(page.locator("h2")).to_have_text("Avenue 1")
        assert [row[0] for row in cells(page, "history")] == ["2018", "2020", "2021"]


def test_tiles_load_only_when_asked_for_and_a_failure_is_told(browser, tmp_path):
    requested, status = [], [200]

    class Tiles(BaseHTTPRequestHandler):
        def do_GET(self):
            requested.append(self.path)
            self.send_response(status[0])
            self.end_headers()
            self.wfile.write(PIXEL_GIF if status[0] == 200 else b"")

    with ThreadingHTTPServer(("127.0.0.1", 0), Tiles) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}/{{z}}/{{x}}/{{y}}.png"
        basemap = BasemapSettings(url=url, credit="<b>Ours</b>")
        path = write_town(tmp_path, records_only(town(50)["records/crashes"]), basemap=basemap)
        with opened(browser, path, offline=False) as page:
            assert not requested
            page.check("#tiles")
            page.wait_for_selector(".leaflet-tile-loaded")
            assert re.fullmatch(r"/\d+/\d+/\d+\.png", requested[0])
            assert "<b>Ours</b>" in page.inner_text(".leaflet-control-attribution")
            assert page.inner_text("#hint") == ""
            status[0] = 403
            page.click(".leaflet-control-zoom-in")
            expect(page.locator("#hint")).to_contain_text("did not load")
        server.shutdown()


def test_its_terms_follow_the_country(browser, tmp_path):
    tables = town(200) | {"records/source": pd.DataFrame({"country": ["US-AZ"]})}
    with opened(browser, write_town(tmp_path, tables)) as page:
        page.get_by_placeholder("Street, intersection or crash no.").fill("avenue 3")
        assert "Intersection," in page.inner_text("#matches")
        assert not re.search("(?i)junction|colour", page.inner_text("body"))
