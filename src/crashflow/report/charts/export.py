"""Writes the charts as SVG and PNG. Its worker processes import nothing else."""

import json
import shutil
from concurrent.futures import Future
from pathlib import Path
from typing import Any, Self

import vl_convert
from joblib import cpu_count
from joblib.externals.loky import ProcessPoolExecutor

from crashflow.runtime.fingerprints import digest, library_hash

PNG_SCALE = 2
FORMATS = ("svg", "png")


def _draw(specification: str, version: str, stem: Path) -> None:
    svg = vl_convert.vegalite_to_svg(specification, vl_version=version, allowed_base_urls=[])
    stem.with_suffix(".svg").write_text(svg, encoding="utf-8")
    # The picture comes last and whole, so it shows that the drawing was finished.
    partial = stem.with_suffix(".partial")
    partial.write_bytes(vl_convert.svg_to_png(svg, scale=PNG_SCALE))
    partial.replace(stem.with_suffix(".png"))


class Exporter:
    """Draws while the caller goes on, and only the charts that `cache` lacks from the last run.

    The drawing holds Python's lock, so it takes processes.
    """

    def __init__(self, folder: Path, cache: Path, version: str, threads: int) -> None:
        self._folder, self._cache, self._version = folder, cache, version
        self._drawn_by = library_hash(Path(__file__))
        self._stems: dict[str, Path] = {}
        self._drawings: list[Future] = []
        self._workers = ProcessPoolExecutor(min(threads, cpu_count()))

    def __enter__(self) -> Self:
        for folder in (self._folder, self._cache):
            folder.mkdir(parents=True, exist_ok=True)
        return self

    def add(self, name: str, specification: dict[str, Any]) -> None:
        """Start to draw a chart."""
        text = json.dumps(specification)
        stem = self._stems[name] = self._cache / digest([name, text, self._drawn_by])
        if not stem.with_suffix(".png").exists():
            self._drawings.append(self._workers.submit(_draw, text, self._version, stem))

    def __exit__(self, error: object, *_: object) -> None:
        self._workers.shutdown(kill_workers=bool(error))
        if error:
            return
        for drawing in self._drawings:
            drawing.result()
        for name, stem in self._stems.items():
            for kind in FORMATS:
                shutil.copyfile(f"{stem}.{kind}", self._folder / f"{name}.{kind}")
        for path in self._cache.iterdir():
            if path.with_suffix("") not in self._stems.values():
                path.unlink()
