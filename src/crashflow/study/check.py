"""Checks a study's config and the headers of its inputs, without reading their rows."""

import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import pandas as pd

from crashflow.cohorts.filters import meets
from crashflow.config.fields import OPEN_LEVELS, fixed_levels
from crashflow.config.flights import flights_of
from crashflow.config.layouts import Layout, load_layout, with_layout_defaults
from crashflow.config.study import Study, load_study
from crashflow.context.calendar import CALENDAR_COLUMNS, public_holidays
from crashflow.context.readings import check_headers
from crashflow.demo import DEMO_DIR, ensure_demo
from crashflow.geo.area import read_area
from crashflow.records.ingest.recognise import recognise
from crashflow.records.ingest.sources import find_sources, year_in_path
from crashflow.records.merge.coverage import missing_table, within
from crashflow.records.merge.descriptions import possible_columns
from crashflow.runtime.errors import InputError, suggest
from crashflow.runtime.input_files import find_files
from crashflow.tables.columns import require_column
from crashflow.tables.frames import read_headers, require_columns
from crashflow.wording.vocabulary import VARIABLES


def _check_tables(study: Study, layout: Layout) -> Iterator[str]:
    assert study.crashes is not None
    years: dict[str, set[int | None]] = {name: set() for name in layout.tables}
    faults = []
    for source in find_sources(study.crashes):
        try:
            matches = [match for sheet in recognise(source.path, layout) for match in sheet]
        except InputError as error:
            faults.append(str(error))
            continue
        for match in matches:
            years[match.name].add(year_in_path(match.sheet.name))
        yield f"{source.path}: {', '.join(match.name for match in matches) or 'ignored'}"
    if faults:
        raise InputError("\n".join(faults))
    # A file may hold other years than its name says, so only the run can tell that one is missing.
    named = {year for of_table in years.values() for year in of_table if year}
    for name, table in layout.tables.items():
        expected = sorted(y for y in named if within(y, study.years) and within(y, table.years))
        if not years[name] and not table.optional and (expected or not named):
            raise missing_table(name, expected)
        if None not in years[name] and (lacking := [y for y in expected if y not in years[name]]):
            effect = "" if table.optional else " The run stops unless another file holds them."
            yield f"Note: no file of {name} is named for {', '.join(map(str, lacking))}.{effect}"


def _check_levels(layout: Layout) -> Iterator[str]:
    """These variables may have levels of the layout's own, so a slip is no error."""
    for table in layout.tables.values():
        for name, value in table.every_value():
            levels = VARIABLES[name].levels if name in OPEN_LEVELS else value.outcomes()
            if own := [outcome for outcome in value.outcomes() if outcome not in levels]:
                yield (
                    f"Note: in the layout, '{own[0]}' is no built-in level of {name}, so diagnosis "
                    f"and advice pass over it. {suggest(own[0], levels)}"
                )


def _check_context(study: Study, layout: Layout, columns: list[str]) -> Iterator[str]:
    """Also add the names that the context brings to `columns`."""
    keys = with_layout_defaults(study, layout)
    if keys.country:
        public_holidays(keys.country)
    if keys.area:
        read_area(find_files([keys.area], "area")[0])
    for key, settings in (("weather", keys.weather), ("traffic", keys.traffic)):
        for path in find_files(settings.files, f"{key}.files") if settings else ():
            assert settings is not None
            headers = check_headers(settings, path)
            columns += settings.columns or headers
            yield f"{path}: {key}"


def _check_cohorts(study: Study, record_columns: list[str]) -> Iterator[str]:
    for name, cohort in study.cohorts.items():
        place = f"cohorts.{name}"
        if cohort.table:
            needed = study.recipe(name).columns_needed()
            require_columns(cohort.table, read_headers(cohort.table, needed), needed)
            yield f"{cohort.table}: the table of {place}"
            continue
        columns = list(dict.fromkeys([*record_columns, *study.bands]))
        for band_name, band in study.recipe(name).bands.items():
            require_column(band.source, columns, f"bands.{band_name}.from")
        for variable in cohort.variables or ():
            require_column(variable, columns, f"{place}.variables")
        for variable, condition in cohort.where.items():
            column = require_column(variable, columns, f"{place}.where")
            if column not in study.bands and (levels := fixed_levels(column)):
                values = pd.Series(list(levels), dtype="category", name=column)
                meets(values, condition, f"{place}.where")


def _check_other_branches(study: Study) -> Iterator[str]:
    """Their libraries are slow to import, so only a study that uses them does."""
    if study.screening.enabled and study.screening.roads:
        from crashflow.network.roads import read_roads

        study.screening.road_files()
        read_roads(study.screening)
        yield f"{study.screening.roads}: roads"
    for path in study.evaluation.files():
        from crashflow.network.projects import read_projects

        read_projects(study.evaluation)
        yield f"{path}: built projects"
    for name, site in study.active_sites().items():
        from crashflow.study.check_site import check_site

        yield check_site(name, site)
    if study.detector.labels or any(
        flights_of(site, study.detector) for site in study.sites.values()
    ):
        from crashflow.study.check_video import check_video

        yield from check_video(study.sites, study.detector)


def _check_options(study: Study, country: str | None) -> Iterator[str]:
    """A slip here would stop the run near its end. Its places are known only then.

    The workflow refuses a file that is missing.
    """
    path = study.programme.options
    if study.programme.enabled and path and Path(path).is_file():
        from crashflow.countermeasures.measures import read_countermeasures
        from crashflow.programme.own import read_own_options, with_own_figures

        measures = read_countermeasures(study.countermeasures, country)
        with_own_figures(measures, read_own_options(path, country))
        yield f"{path}: options and prices"


def _check_workflow(config_files: Sequence[Path]) -> None:
    """Have Snakemake plan the run, which is when every other branch looks for its files."""
    options = ["--configfile", *map(str, config_files)] if config_files else []
    command = [sys.executable, "-m", "snakemake", "--dry-run", "--quiet", "all", *options]
    planned = subprocess.run(command, capture_output=True, text=True)
    if planned.returncode:
        printed = (planned.stderr + planned.stdout).strip()
        # Snakemake names its profile before the workflow's own message.
        raise InputError(re.split(r"(?m)^crashflow: ", printed, maxsplit=1)[-1])


def check_study(config_files: Sequence[Path] = ()) -> Iterator[str]:
    """Yield a line for each input, and raise an `InputError` for what would stop a run."""
    study = load_study(config_files)
    if study.demo:
        ensure_demo(DEMO_DIR, study.demo.pedestrians, study.seed)
    columns: list[str] = []
    if study.crashes:
        layout = load_layout(study.crashes.layout)
        columns = [*possible_columns(layout), *CALENDAR_COLUMNS]
        yield from _check_tables(study, layout)
        yield from _check_levels(layout)
        yield from _check_context(study, layout, columns)
        yield from _check_options(study, with_layout_defaults(study, layout).country)
    yield from _check_cohorts(study, columns)
    yield from _check_other_branches(study)
    if Path("Snakefile").exists():
        _check_workflow(config_files)
