"""crashflow as users get it: installed outside the checkout, and with conda's environments."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import ROOT, crashflow, snakemake

UV = shutil.which(
    "uv", path=os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
)
SMALL_DEMO = ("init", "study", "--demo", "--rows", "1500")


# As on Windows: files are not UTF-8 unless a program says so, and processes are not forked.
LIKE_WINDOWS = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
SPAWN = 'import multiprocessing; multiprocessing.set_start_method("spawn")'
TITLE = "Sécurité routière – Łódź"


def call(*command, cwd, **settings):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    done = subprocess.run(
        command, cwd=cwd, env=environment | settings, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def installed(package, tmp_path):
    """Install into a new environment under a path with a space. Return that path and its bin."""
    folder = tmp_path / "My Documents"
    programs = folder / "venv/bin"
    call(UV, "venv", "--python", sys.executable, folder / "venv", cwd=tmp_path)
    call(
        UV,
        "pip",
        "install",
        "--compile-bytecode",
        "--python",
        programs / "python",
        "--constraint",
        ROOT / "envs/requirements.txt",
        package,
        cwd=tmp_path,
    )
    return folder, programs


def test_a_wheel_gives_the_report(tmp_path):
    call(UV, "build", "--wheel", "--out-dir", tmp_path, cwd=ROOT)
    folder, programs = installed(*tmp_path.glob("*.whl"), tmp_path)
    call(programs / "crashflow", *SMALL_DEMO, cwd=folder)
    call(programs / "snakemake", "--cores", "8", cwd=folder / "study")
    assert "generated data" in (folder / "study/results/report.html").read_text(encoding="utf-8")
    workflow = call(
        programs / "python",
        "-c",
        "from crashflow.paths import SNAKEFILE as s; print(s)",
        cwd=folder,
    )
    assert workflow.startswith(str(folder))


def test_an_install_from_git_runs_with_spawn_and_a_locale_that_is_not_utf_8(tmp_path):
    folder, programs = installed(f"crashflow @ git+{ROOT.as_uri()}", tmp_path)
    (packages,) = folder.glob("venv/lib/*/site-packages")
    (packages / "sitecustomize.py").write_text(SPAWN)
    probe = "import locale, multiprocessing as m; print(locale.getencoding(), m.get_start_method())"
    encoding, method = call(programs / "python", "-c", probe, cwd=folder, **LIKE_WINDOWS).split()
    assert "utf" not in encoding.lower() and method == "spawn"

    call(programs / "crashflow", *SMALL_DEMO, cwd=folder, **LIKE_WINDOWS)
    study = folder / "study"
    config = (study / "config/config.yaml").read_text("utf-8")
    config = re.sub("(?m)^title: .*", f"title: {TITLE}", config)
    (study / "config/config.yaml").write_text(config, "utf-8")
    call(programs / "crashflow", "check", cwd=study, **LIKE_WINDOWS)
    call(programs / "snakemake", "--cores", "8", cwd=study, **LIKE_WINDOWS)
    for page in ("report", "explorer"):
        assert TITLE in (study / f"results/{page}.html").read_text("utf-8")


@pytest.mark.parametrize("extra", ["", "-video"])
@pytest.mark.parametrize("platform", ["x86_64-pc-windows-msvc", "aarch64-apple-darwin"])
def test_the_pins_resolve_for_other_systems(platform, extra, tmp_path):
    pins = dict.fromkeys(ROOT / f"envs/requirements{name}.txt" for name in ("", extra))
    # Nothing may need a compiler. These few are plain Python, published only as source.
    sources = [f"--no-binary={name}" for name in ("connection-pool",)]
    options = ["--python-version=3.11", f"--python-platform={platform}", "--only-binary=:all:"]
    resolved = call(
        UV, "pip", "compile", *pins, *options, *sources, cwd=ROOT, MACOSX_DEPLOYMENT_TARGET="15.0"
    )
    assert "xgboost==" in resolved and "xgboost-cpu" not in resolved


@pytest.mark.skipif(not shutil.which("conda"), reason="conda is not on the PATH")
def test_the_demo_runs_in_condas_environment(tmp_path):
    crashflow(tmp_path, *SMALL_DEMO)
    said = snakemake(tmp_path / "study", "--sdm", "conda")
    assert "Activating conda environment" in said
    assert (tmp_path / "study/results/report.html").exists()
