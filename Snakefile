import os
import sys
from pathlib import Path

from snakemake.utils import min_version

from crashflow.runtime.budgets import memory_mb, runtime_min
from crashflow.config.base import NAME_PATTERN
from crashflow.config.study import load_study
from crashflow.demo import DEMO_DIR, ensure_demo
from crashflow.runtime.errors import InputError, plain_errors
from crashflow.runtime.fingerprints import code_hash, file_hash
from crashflow.runtime.job import take_messages
from crashflow.runtime.locks import recover_from_killed_run

min_version("9.0")

# Snakemake puts this path into shell commands unquoted.
if " " in sys.executable:
    sys.executable = f'"{sys.executable}"'

# For `--sdm conda`. The pins are complete, and one package asks for a second, clashing OpenCV.
os.environ.update(PIP_NO_DEPS="1")

# Linux's allocator would hand each freed array back to the system, and jobs would wait to get it again.
os.environ.setdefault("MALLOC_TOP_PAD_", str(64 * 2**20))
os.environ.setdefault("MALLOC_MMAP_THRESHOLD_", str(32 * 2**20))

# What the branches hand to the report: their results, and the user's files that they read.
REPORT_INPUTS = []
SOURCE_FILES = []
EARLIER_RULES = [one.name for one in workflow.rules]  # those of the study's own Snakefile


wildcard_constraints:
    cohort=NAME_PATTERN,
    site=NAME_PATTERN,


rule all:
    """Run every analysis whose inputs exist, and write the report."""
    default_target: True
    input:
        "results/report.html",


with plain_errors():
    if workflow.is_main_process:
        recover_from_killed_run()
    # No `configfile:` directive: Snakemake would merge it with a user's --configfile.
    study = load_study(workflow.overwrite_configfiles, workflow.config_settings.config)
    if study.demo and workflow.is_main_process:
        ensure_demo(DEMO_DIR, study.demo.pedestrians, study.seed)

    include: "rules/inputs/common.smk"
    include: "rules/records.smk"
    include: "rules/trends.smk"
    include: "rules/districts.smk"
    include: "rules/cohorts.smk"
    include: "rules/patterns.smk"
    include: "rules/severity.smk"
    include: "rules/typology.smk"
    include: "rules/screening.smk"
    include: "rules/hotspots.smk"
    include: "rules/risk.smk"
    include: "rules/diagnosis.smk"
    include: "rules/explorer.smk"
    include: "rules/programme.smk"
    include: "rules/evaluation.smk"
    include: "rules/changes.smk"
    include: "rules/video.smk"
    include: "rules/gpus.smk"
    include: "rules/memory.smk"
    include: "rules/crossings.smk"
    include: "rules/report.smk"
    include: "rules/reruns.smk"
    include: "rules/quick_jobs.smk"


onstart:
    take_messages()


onsuccess:
    tidy_up()


onerror:
    for message in take_messages():
        print(f"\ncrashflow: {message}\n", file=sys.stderr)
