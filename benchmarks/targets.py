"""Times each target through Snakemake, start-up included, on generated studies.

python benchmarks/targets.py [CRASHES ...]

Each study is the demo with one project to evaluate, and that many crashes around its 25,600
pedestrians. The defaults are the
demo's own size and Michigan's over eleven years.
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from measure import run_measured

from crashflow.demo.michigan import write_extract

BIN = Path(sys.executable).parent
PROJECT = "name,measure,built,longitude,latitude\nStation,Signals,2016,-84.606755,42.706499\n"
TARGETS = (
    "records",
    "trends",
    "districts",
    "patterns",
    "severity",
    "typology",
    "screening",
    "hotspots",
    "risk",
    "diagnosis",
    "programme",
    "evaluation",
    "changes",
    "crossings",
    "all",
)


def show(label, measured):
    print(f"  {label:28}{measured.seconds:8.2f} s {measured.peak_gb:5.1f} GB", flush=True)
    return measured.seconds


def time_study(study, crashes):
    print(f"{crashes:,} crashes")
    snakemake = [BIN / "snakemake", "--cores", os.cpu_count()]
    run_measured([BIN / "crashflow", "init", study, "--demo"])
    (study / "built.csv").write_text(PROJECT)
    with (study / "config/config.yaml").open("a") as config:
        config.write("evaluation: {projects: built.csv}\n")
    run_measured([*snakemake, "--list-rules"], study)  # generates the files
    write_extract(study / "data/demo/michigan", crashes, pedestrians=25_600)
    show("crashflow check", run_measured([BIN / "crashflow", "check"], study))
    # Each target builds on those before it, so `all` is left with the report.
    total = sum(show(target, run_measured([*snakemake, target], study)) for target in TARGETS)
    print(f"  {'one after another':28}{total:8.2f} s")
    for folder in ("results", ".snakemake"):
        shutil.rmtree(study / folder)
    show("all at once, --cores 8", run_measured([*snakemake[:2], 8], study))
    show("nothing to do", run_measured(snakemake, study))
    print(f"  report.html has {(study / 'results/report.html').stat().st_size / 1e6:.1f} MB")


if __name__ == "__main__":
    show("python -c pass", run_measured([sys.executable, "-c", "pass"]))
    show("crashflow --help", run_measured([BIN / "crashflow", "--help"]))
    for size in sys.argv[1:] or (76_800, 3_300_000):
        with tempfile.TemporaryDirectory() as scratch:
            time_study(Path(scratch) / "study", int(size))
