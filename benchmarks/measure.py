"""Timing and peak memory, for all the benchmarks."""

import contextlib
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import psutil

SHARED = Path(__file__).resolve().parents[2] / "shared"


class Measured(NamedTuple):
    seconds: float
    peak_gb: float
    output: str


def timed(function, repeats=1):
    """Return the least wall time in seconds, and the function's result."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = function()
        times.append(time.perf_counter() - start)
    return min(times), result


def run_measured(command, cwd=None):
    """Run a command. Its peak memory is that of all its processes together, sampled."""
    peak_bytes, start = 0, time.perf_counter()
    with tempfile.TemporaryFile("w+") as log:
        process = psutil.Popen(list(map(str, command)), cwd=cwd, stdout=log, stderr=log)
        while True:
            with contextlib.suppress(psutil.NoSuchProcess):
                family = [process, *process.children(recursive=True)]
                peak_bytes = max(peak_bytes, sum(one.memory_info().rss for one in family))
            with contextlib.suppress(psutil.TimeoutExpired):
                status = process.wait(0.15)
                break
        seconds = time.perf_counter() - start
        log.seek(0)
        output = log.read()
    if status:
        raise RuntimeError(f"{command} failed:\n{output}")
    return Measured(seconds, peak_bytes / 1e9, output)
