"""Times whole runs as users start them, beside release 0.2.0 from this repository's history.

python benchmarks/studies.py

Both releases run on the same installed packages, with `--cores 8`, one straight after the other.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import SHARED, run_measured

ROOT, BIN = Path(__file__).resolve().parents[1], Path(sys.executable).parent
OLD_COMMIT = "35a2a7c"
RUN = [BIN / "snakemake", "--cores", 8]
NOT_IN_OLD = "".join(
    f"{name}: false\n" for name in ("districts", "diagnosis", "programme", "evaluation", "changes")
)


def edit_config(study, edit):
    path = study / "config/config.yaml"
    path.write_text(edit(path.read_text("utf-8")), "utf-8")


def west_yorkshire(study):
    files = sorted((SHARED / "data/crash/stats19/west_yorkshire_2024").iterdir())
    created = run_measured([BIN / "crashflow", "init", study, "--crashes", *files])
    yield "West Yorkshire, from init", created.seconds + run_measured(RUN, study).seconds


def demo(study, is_old, everything=False):
    run_measured([BIN / "crashflow", "init", study, "--demo"])
    if not (is_old or everything):
        added = r"(?m)^(diagnosis|programme):.*\n(  .*\n)*"
        edit_config(study, lambda text: re.sub(added, "", text) + NOT_IN_OLD)
    run_measured([*RUN, "--list-rules"], study)  # generates the files
    extract, later = study / "data/demo/michigan", study / "later"
    later.mkdir()
    yield "The demo", run_measured(RUN, study).seconds
    edit_config(study, lambda text: re.sub("(?m)^title: .*", "title: Another", text))
    yield "Changing the title", run_measured(RUN, study).seconds
    yield "Nothing to do", run_measured(RUN, study).seconds
    if everything:
        return
    for path in extract.glob("*2021*"):
        shutil.move(path, later)
    run_measured(RUN, study)
    shutil.copytree(later, extract, dirs_exist_ok=True)
    yield "Adding the eleventh year", run_measured(RUN, study).seconds


def of_release(checkout, times):
    """Run the generator `times` with that checkout's code first on the path."""
    os.environ["PYTHONPATH"] = str(checkout / "src")
    subprocess.run([sys.executable, "-m", "compileall", "-q", checkout / "src"], check=True)
    return dict(times)


def compare(old, new):
    for work, seconds in new.items():
        ratio = old[work] / seconds
        print(f"{work:30}{old[work]:7.1f} s{seconds:7.1f} s{ratio:6.1f} times", flush=True)


def main(folder):
    old = folder / "old"
    subprocess.run(["git", "clone", "--quiet", "--no-checkout", ROOT, old], check=True)
    subprocess.run(["git", "-C", old, "checkout", "--quiet", OLD_COMMIT], check=True)
    print(f"{'':30}{'0.2.0':>9}{'now':>9}")
    compare(
        of_release(old, west_yorkshire(folder / "yorkshire_old")),
        of_release(ROOT, west_yorkshire(folder / "yorkshire")),
    )
    before = of_release(old, demo(folder / "demo_old", is_old=True))
    compare(before, of_release(ROOT, demo(folder / "demo", is_old=False)))
    print("With the analyses that 0.2.0 lacks:")
    compare(before, of_release(ROOT, demo(folder / "whole", is_old=False, everything=True)))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
