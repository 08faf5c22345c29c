"""What must hold for any study's files, in the programs that their readers use."""

import re
import shutil
import subprocess
from pathlib import Path

import openpyxl
import pytest
from browser import DESKTOP_PX, LAPTOP_PX, PHONE_PX, chromium, in_firefox, tab

WIDTHS_PX = [DESKTOP_PX, LAPTOP_PX, PHONE_PX]
FIND_FAULTS = Path(__file__).with_name("report_faults.js").read_text(encoding="utf-8")
NO_FAULTS = [[]] * len(WIDTHS_PX)


def faults_in_chromium(report):
    """Return the report's faults at each width."""
    faults = []
    with chromium() as browser, tab(browser, report) as page:
        for width_px in WIDTHS_PX:
            page.set_viewport_size({"width": width_px, "height": 800})
            faults.append(page.evaluate(FIND_FAULTS))
    return faults


def faults_in_firefox(report, folder):
    return in_firefox(report, FIND_FAULTS, WIDTHS_PX, folder / "firefox")


def through_libreoffice(path, suffix, folder):
    """Open the file in LibreOffice, and return the copy that it saves as `suffix`."""
    if not shutil.which("soffice"):
        pytest.skip("LibreOffice is not on the PATH")
    profile, saved = f"-env:UserInstallation={(folder / 'office').as_uri()}", folder / "saved"
    command = ["soffice", profile, "--headless", "--convert-to", suffix, "--outdir", saved, path]
    subprocess.run(command, check=True, capture_output=True)
    return saved / f"{path.stem}.{suffix}"


def brief_pages(results, folder):
    pdf = through_libreoffice(results / "brief.docx", "pdf", folder)
    return len(re.findall(rb"/Type\s*/Page\b", pdf.read_bytes()))


def assert_workbooks_open(results, folder):
    """LibreOffice must find each sheet of both workbooks, with its rows."""
    for path in (results / "tables.xlsx", results / "crashes.xlsx"):
        ours, theirs = (
            [(sheet.title, sheet.max_row) for sheet in openpyxl.load_workbook(one, read_only=True)]
            for one in (path, through_libreoffice(path, "xlsx", folder))
        )
        assert theirs == ours
