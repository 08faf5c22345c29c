"""Follows docs/walkthrough.md as a reader would, and checks all that it quotes."""

import html
import re
import shlex
import shutil

import yaml
from support import ROOT, crashflow, shared, snakemake

STEP = re.compile(r"^```(\w+)\n(.*?)^```|((?:^>[^\n]*\n)+)", re.MULTILINE | re.DOTALL)
UNQUOTED_ANALYSES = {"cohorts": {}, "risk": False}
"""The page quotes nothing of these, and they would take most of the time."""


def _letters(text):
    return re.sub(r"[\s|]", "", text)


def _check_quotation(study, quotation):
    page = (study / "results/report.html").read_text("utf-8")
    report = _letters(html.unescape(re.sub(r"<[^>]*>", "", page)))
    text = re.sub(r"(?m)^> ?(\| ---.*)?", "", quotation)
    for passage in re.split(r"\n\n|(?<=\|)\n", text):
        assert _letters(passage) in report, f"The report no longer says: {passage}"


def _edit(study, lines):
    config, layout = study / "config/config.yaml", study / "config/layout.yaml"
    if lines[0] == "# In config/config.yaml":
        before, added = map(yaml.safe_load, (config.read_text("utf-8"), "\n".join(lines)))
        config.write_text(yaml.safe_dump(before | added | UNQUOTED_ANALYSES), "utf-8")
        return
    draft = layout.read_text("utf-8")
    if lines[0] != "# In config/layout.yaml":
        assert set(lines) <= set(draft.splitlines())
        return
    for line in lines[1:]:
        assert f"# {line}" in draft
        draft = draft.replace(f"# {line}", line)
    layout.write_text(draft.replace("\ndraft: true\n", "\n"), "utf-8")


def follow_walkthrough(folder):
    """Take each step of the page in `folder`, and return the study that it leaves."""
    shutil.copytree(shared("data/planning/tempe"), folder / "tempe/data")
    (folder / "tempe/data").chmod(0o755)
    printed = ""
    page = (ROOT / "docs/walkthrough.md").read_text("utf-8")
    for language, block, quotation in STEP.findall(page):
        lines = block.splitlines()
        if quotation:
            _check_quotation(folder, quotation)
        elif language == "text":
            assert set(lines) <= set(printed.splitlines()), printed
        elif language == "csv":
            (folder / "options.csv").write_text(block, "utf-8")
        elif language == "yaml":
            _edit(folder, lines)
        else:
            for line in lines:
                match shlex.split(line):
                    case ["cd", name]:
                        folder /= name
                    case ["crashflow", *arguments]:
                        printed = crashflow(folder, *arguments)
                    case ["snakemake", "--cores", _, *targets]:
                        printed = snakemake(folder, *targets)
                    case _:
                        raise AssertionError(f"The test cannot follow: {line}")
    return folder
