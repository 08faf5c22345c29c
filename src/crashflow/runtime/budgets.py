"""Memory and run time for a rule: a base, more for larger inputs, and double on each retry."""

import math
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

Budget = Callable[..., int]


def size_mb(paths: Iterable[str]) -> float:
    """An input that is not there yet raises FileNotFoundError, which Snakemake shows as TBD."""
    files = (file for path in map(Path, paths) for file in (path, *path.glob("**/*")))
    return sum(file.stat().st_size for file in files) / 1e6


def budget(base: float, need: Callable[[Any, Any], float]) -> Budget:
    """`need` takes a job's wildcards and inputs, and returns what it needs beyond `base`."""

    def for_job(wildcards: object, input: Iterable[str], attempt: int) -> int:
        return math.ceil((base + need(wildcards, input)) * 2 ** (attempt - 1))

    return for_job


def memory_mb(base: float, per_input_mb: float) -> Budget:
    """`per_input_mb` is the MB of memory that each MB of input takes on disk."""
    return budget(base, lambda wildcards, inputs: per_input_mb * size_mb(inputs))


def runtime_min(base: float, per_input_gb: float) -> Budget:
    """Return a job's minutes, which grow with its input and with each attempt."""
    return budget(base, lambda wildcards, inputs: per_input_gb * size_mb(inputs) / 1000)
