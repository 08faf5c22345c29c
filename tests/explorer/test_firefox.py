"""The explorer in Firefox."""

import pytest
from browser import DESKTOP_PX, LAPTOP_PX, PHONE_PX, in_firefox
from explorer.town import town, write_town

FILTER_AND_LOOK = """async () => {
  do await new Promise((resume) => setTimeout(resume, 200));
  while (!document.body.dataset.link);
  document.querySelector("[name=mode] [value=cyclist][aria-pressed=false]")?.click();
  const dots = document.querySelectorAll("canvas")[1];
  const { data } = dots.getContext("2d").getImageData(0, 0, dots.width, dots.height);
  const fits = document.documentElement.scrollWidth <= innerWidth;
  return [document.getElementById("passing").textContent, data.some(Boolean), fits];
}"""


@pytest.mark.long
def test_a_linked_place_opens_filters_and_paints(tmp_path):
    tables, widths_px = town(1000), [DESKTOP_PX, LAPTOP_PX, PHONE_PX]
    page = write_town(tmp_path, tables)
    seen = in_firefox(page, FILTER_AND_LOOK, widths_px, tmp_path / "profile", "#place=C+1")
    there = tables["records/crashes"].merge(tables["screening/members"])
    assert seen == [[f"{sum(there['mode'] == 'cyclist')} of {len(there)} crashes", True, True]] * 3
