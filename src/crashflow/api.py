"""For notebooks: open a study's results, and run any analysis on a data frame.

Keywords are the settings of docs/config.md. An analysis returns its result tables by name.
"""

import contextlib
import json
from collections.abc import Callable, Collection, Iterable, Iterator
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd
from threadpoolctl import threadpool_limits

from crashflow.changes import findings as change_words
from crashflow.cohorts.rows import cohort_rows
from crashflow.cohorts.sources import from_records, from_table
from crashflow.config.base import Model, validated
from crashflow.config.changes import ChangeSettings
from crashflow.config.diagnosis import DiagnosisSettings
from crashflow.config.districts import DistrictSettings
from crashflow.config.evaluation import EvaluationSettings
from crashflow.config.fields import FIELDS, OF_CRASH
from crashflow.config.patterns import PatternSettings
from crashflow.config.places import (
    HotspotSettings,
    PlaceholderSettings,
    RiskSettings,
    ScreeningSettings,
)
from crashflow.config.programme import ProgrammeSettings
from crashflow.config.records import RecordKeys
from crashflow.config.reruns import Reruns
from crashflow.config.selection import CohortRecipe
from crashflow.config.severity import OutcomeSettings, SeveritySettings
from crashflow.config.sites import CrossingAnalysis, SiteSettings
from crashflow.config.typology import TypologySettings
from crashflow.context.forecast_days import ForecastDays
from crashflow.context.joins import Context
from crashflow.countermeasures.measures import read_countermeasures
from crashflow.crossings import findings as crossing_words
from crashflow.crossings.analysis import study_crossings
from crashflow.diagnosis import findings as diagnosis_words
from crashflow.diagnosis.analysis import study_places
from crashflow.districts import findings as district_words
from crashflow.districts.analysis import study_districts
from crashflow.earlier.claims import changed_claims
from crashflow.earlier.reruns import study_changes
from crashflow.evaluation import findings as evaluation_words
from crashflow.evaluation.analysis import study_projects
from crashflow.hotspots import findings as hotspot_words
from crashflow.hotspots.analysis import study_hotspots
from crashflow.learning.cases import CohortData
from crashflow.located.conditions import with_worst_hurt
from crashflow.located.crashes import Located, locate
from crashflow.located.names import with_site_names
from crashflow.network.projects import read_projects
from crashflow.network.roads import read_roads
from crashflow.patterns import findings as pattern_words
from crashflow.patterns.analysis import study_patterns
from crashflow.programme import findings as programme_words
from crashflow.programme.analysis import study_programme
from crashflow.programme.own import read_own_options
from crashflow.programme.prices import read_crash_costs
from crashflow.records.build import build_records
from crashflow.results.folder import Results
from crashflow.results.recording import Recording
from crashflow.results.schemas.findings import RECORDING
from crashflow.results.tables import Tables
from crashflow.risk import findings as risk_words
from crashflow.risk.analysis import study_risk
from crashflow.risk.hour_models import conditions_from
from crashflow.runtime.errors import InputError
from crashflow.runtime.receipts import RESULTS_DIR, outdated_results
from crashflow.screening import findings as screening_words
from crashflow.screening.analysis import study_network
from crashflow.severity import findings as severity_words
from crashflow.severity.analysis import study_severity
from crashflow.severity.model import SeverityModel
from crashflow.tables.given import as_file
from crashflow.tracks.cleaning import clean_site
from crashflow.trends import findings as trend_words
from crashflow.trends.analysis import study_trends
from crashflow.typology import findings as typology_words
from crashflow.typology.analysis import study_typology
from crashflow.wording.findings import Finding, Subject, findings_table
from crashflow.wording.labels import Labels

Rows: TypeAlias = pd.DataFrame | Tables
"""A data frame, or what `records` or `cohort` returned."""


def open_results(study: str | Path = ".") -> Results:
    """Return a study's tables, less those that were made from results that have since changed."""
    folder = Path(study).resolve() / RESULTS_DIR
    if not folder.is_dir():
        raise InputError(f"There is no {folder}. Name a study's folder, and run it first.")
    with contextlib.chdir(folder.parent):
        outdated = {Path(path).resolve() for path in outdated_results()}
    files = folder.rglob("*.parquet")
    return Results(folder, (file for file in files if outdated.isdisjoint([file, *file.parents])))


@contextlib.contextmanager
def _as_in_the_workflow() -> Iterator[None]:
    """Keep linear algebra to one thread. More gain nothing here, and stall on a busy machine."""
    with threadpool_limits(1):
        yield


def _settings(model: type[Model], given: dict[str, Any]) -> Model:
    return validated(model, given, "the call")


def _subject(source: Tables) -> Subject:
    return Subject(labels=Labels.from_frame(source["labels"]), recording=Recording.of(source))


def _worded(tables: Tables, words: Callable[..., Iterable[Finding]], source: Tables) -> Tables:
    return tables | {"findings": findings_table(words(tables, _subject(source)))}


def _country(source: Tables) -> str:
    return source["source"]["country"].iloc[0] if "source" in source else ""


def _measures(source: Tables, path: str | None = None) -> pd.DataFrame:
    return read_countermeasures(path, _country(source))


def records(crashes: Rows | str | list[str], layout: str | None = None, **keys: Any) -> Tables:
    """Read crash files by their layout, or a frame whose columns have the built-in names."""
    if isinstance(crashes, dict):
        return crashes
    if not isinstance(crashes, pd.DataFrame):
        return build_records(
            _settings(RecordKeys, {"crashes": {"layout": layout, "files": crashes}, **keys})
        )
    built_in = (*FIELDS["crashes"], *OF_CRASH, "district", "road_number", "cross_road_number")
    columns = {name: name for name in built_in if name in crashes}
    frame = (
        crashes
        if layout
        else crashes[list(columns)].assign(crsh_id=crashes.get("crsh_id", range(len(crashes))))
    )
    with as_file(frame) as path:
        plain = Path(path).with_name("layout.yaml")
        plain.write_text(
            json.dumps({"tables": {"crashes": {"key": "crsh_id", "columns": columns}}})
        )
        tables = records(path, layout or str(plain), **keys)
    if not layout and len(odd := tables["quality/values"]):
        column, value = odd.loc[0, ["column", "value"]]
        raise InputError(f"'{value}' is no value of {column}. Recode it, or give a layout.")
    return tables


def cohort(source: Rows, **settings: Any) -> Tables:
    """Filter the records or a frame, and make its variables."""
    recipe = _settings(CohortRecipe, {"name": "cohort", **settings})
    if isinstance(source, pd.DataFrame):
        with as_file(source) as path:
            return cohort_rows(
                from_table(Path(path), recipe.columns_needed(), not recipe.variables), recipe
            )
    if "rows" in source:
        return source
    persons = source["persons"] if recipe.rows == "persons" else None
    labels = Labels.from_frame(source["labels"])
    rows = from_records(source["crashes"], persons, source["columns"], labels)
    return cohort_rows(rows, recipe) | {name: source[name] for name in RECORDING.split()}


def trends(crashes: Rows) -> Tables:
    """Count deaths and serious injuries by year, and fit their trends."""
    source = records(crashes)
    return _worded(study_trends(source), trend_words.findings, source)


def districts(crashes: Rows, file: pd.DataFrame | str | None = None, **settings: Any) -> Tables:
    """Count by emphasis area, and compare the records' districts or the polygons in `file`."""
    if isinstance(file, pd.DataFrame):
        with as_file(file) as path:
            return districts(crashes, path, **settings)
    source, chosen = records(crashes), _settings(DistrictSettings, {"file": file, **settings})
    tables = study_districts(source, chosen, PlaceholderSettings())
    return _worded(tables, district_words.findings, source)


@_as_in_the_workflow()
def patterns(
    rows: Rows,
    road_user: str | None = None,
    seed: int = 1,
    trust: Collection[str] = (),
    **settings: Any,
) -> Tables:
    """Select variables, mine rules, and map categories. Countermeasures serve the `road_user`.

    `trust` is the severity's setting of that name.
    """
    source, chosen = cohort(rows), _settings(PatternSettings, settings)
    measures = _measures(source)
    tables = study_patterns(source, "cohort", chosen, measures, road_user, seed, trusted=trust)
    return _worded(tables, pattern_words.findings, source)


@_as_in_the_workflow()
def severity(rows: Rows, seed: int = 1, **settings: Any) -> tuple[Tables, SeverityModel | None]:
    """Fit, compare and explain the severity models. Also return the chosen one."""
    source = cohort(rows)
    study = study_severity(CohortData.of(source), _settings(SeveritySettings, settings), seed)
    return _worded(
        study.prepared.tables | study.tables, severity_words.findings, source
    ), study.model


@_as_in_the_workflow()
def typology(rows: Rows, severity: dict | None = None, seed: int = 1, **settings: Any) -> Tables:
    """Find crash types. `severity` holds the settings of the classes that their rules predict."""
    source, outcome = cohort(rows), _settings(OutcomeSettings, severity or {})
    tables = study_typology(
        CohortData.of(source), _settings(TypologySettings, settings), outcome, seed
    )
    return _worded(tables, typology_words.findings, source)


def _located(source: Tables, timed: bool = False) -> Located:
    crashes = with_worst_hurt(source["crashes"], source["persons"])
    return locate(crashes, PlaceholderSettings(), timed)


@_as_in_the_workflow()
def hotspots(crashes: Rows, network: Tables | None = None, **settings: Any) -> Tables:
    """Find, rank and back-test the hotspots. `network`, from `screening`, names them."""
    source, chosen = records(crashes), _settings(HotspotSettings, settings)
    if chosen.cohort:
        raise InputError("`cohort` names a study's cohort. Here, filter the crashes instead.")
    labels = Labels.from_frame(source["labels"])
    if network:
        source = source | {"crashes": with_site_names(source["crashes"], network)}
    tables = study_hotspots(_located(source), chosen, labels, _measures(source))
    return _worded(tables, hotspot_words.findings, source)


@_as_in_the_workflow()
def risk(crashes: Rows, context: dict | None = None, seed: int = 1, **settings: Any) -> Tables:
    """Forecast the default hotspots' crashes. `context` holds keys such as `country`."""
    source, chosen = records(crashes), _settings(RiskSettings, settings)
    found, joins = hotspots(source), Context.load(_settings(RecordKeys, context or {}))
    conditions = conditions_from(joins, source["crashes"])
    days = ForecastDays.from_settings(chosen, joins.weather_names())
    tables = study_risk(
        _located(source, timed=True), found, HotspotSettings(), chosen, conditions, days, seed
    )
    return _worded(tables | {"hotspots": found["hotspots"]}, risk_words.findings, source)


@_as_in_the_workflow()
def screening(
    crashes: Rows,
    roads: pd.DataFrame | str,
    seed: int = 1,
    evaluation: dict | None = None,
    **settings: Any,
) -> Tables:
    """Rank the roads, which are a GIS file or a GeoDataFrame, and list the places to fund.

    `evaluation` holds the settings that name any built projects, whose places are then marked.
    """
    if isinstance(roads, pd.DataFrame):
        with as_file(roads) as path:
            return screening(crashes, path, seed, evaluation, **settings)
    source, chosen = records(crashes), _settings(ScreeningSettings, {"roads": roads, **settings})
    labels = Labels.from_frame(source["labels"])
    tables = study_network(
        _located(source),
        read_roads(chosen),
        chosen,
        labels,
        _measures(source),
        seed=seed,
        built=_settings(EvaluationSettings, evaluation or {}),
    )
    return _worded(tables, screening_words.findings, source)


@_as_in_the_workflow()
def diagnosis(crashes: Rows, screened: Tables | None = None, **settings: Any) -> Tables:
    """Diagnose the first hotspots, any `places`, and the priorities that `screening` returned."""
    source, chosen = records(crashes), _settings(DiagnosisSettings, settings)
    found = hotspots(source) if chosen.hotspots else {}
    tables = study_places(_located(source), source["units"], screened or {}, found, chosen)
    return _worded(tables, diagnosis_words.findings, source)


@_as_in_the_workflow()
def evaluation(
    crashes: Rows, screened: Tables, projects: pd.DataFrame | str, seed: int = 1, **settings: Any
) -> Tables:
    """Evaluate the built `projects`, a frame or a file, on the roads that `screening` returned."""
    if isinstance(projects, pd.DataFrame):
        with as_file(projects) as path:
            return evaluation(crashes, screened, path, seed, **{"measure": "Projects"} | settings)
    source = records(crashes)
    chosen = _settings(EvaluationSettings, {"projects": projects, **settings})
    tables = study_projects(_located(source), screened, read_projects(chosen), chosen, seed)
    return _worded(tables, evaluation_words.findings, source)


@_as_in_the_workflow()
def programme(
    crashes: Rows,
    diagnosed: Tables,
    screened: Tables | None = None,
    options: pd.DataFrame | str | None = None,
    countermeasures: str | None = None,
    **settings: Any,
) -> Tables:
    """Appraise measures at the places that `diagnosis` returned, given the same `screened`."""
    if isinstance(options, pd.DataFrame):
        with as_file(options) as path:
            return programme(crashes, diagnosed, screened, path, countermeasures, **settings)
    source, chosen = records(crashes), _settings(ProgrammeSettings, settings)
    if diagnosed["summary"]["has_roads"].iloc[0] != bool(screened):
        raise InputError("Give `programme` the same `screened` as `diagnosis` had.")
    tables = study_programme(
        _located(source),
        source["units"],
        diagnosed,
        screened or {},
        _measures(source, countermeasures),
        read_crash_costs(chosen.crash_costs, _country(source)),
        read_own_options(options, _country(source)),
        chosen,
        source["source"]["speed_unit"].iloc[0],
    )
    return _worded(tables, programme_words.findings, source)


@_as_in_the_workflow()
def changes(
    crashes: Rows,
    roads: pd.DataFrame | str | None = None,
    screen: dict | None = None,
    **settings: Any,
) -> Tables:
    """Compare the trends, the districts and the places with those before the last whole year.

    The places are the priorities on `roads`, screened with the settings in `screen`, else hotspots.
    """
    if isinstance(roads, pd.DataFrame):
        with as_file(roads) as path:
            return changes(crashes, path, screen, **settings)
    source, screen = records(crashes), screen or {}
    parts = {"trends": trends(source), "districts": districts(source)}
    parts |= (
        {"screening": screening(source, roads, **screen)}
        if roads
        else {"hotspots": hotspots(source)}
    )
    now = {f"{part}/{name}": table for part in parts for name, table in parts[part].items()}
    reruns = Reruns(
        changes=_settings(ChangeSettings, settings),
        screening=ScreeningSettings(roads=roads, **screen) if roads else None,
        hotspots=None if roads else HotspotSettings(),
        districts=DistrictSettings(),
    )
    tables, earlier = study_changes(source, now, reruns)
    tables["claims"] = changed_claims(now, earlier, tables["summary"], {"": _subject(source)})
    return _worded(tables, change_words.findings, source)


@_as_in_the_workflow()
def crossings(tracks: pd.DataFrame, seed: int = 1, **settings: Any) -> Tables:
    """Clean one recording's tracks and study its crossings. The settings are a site's."""
    with as_file(tracks) as path:
        site = _settings(
            SiteSettings, {"recordings": [{"name": "tracks", "tracks": path}], **settings}
        )
        tables = clean_site(site)
    tables |= study_crossings(tables, site, seed)
    subject = Subject(settings=site.model_dump(include=set(CrossingAnalysis.model_fields)))
    found = [
        *crossing_words.findings(tables, subject),
        *crossing_words.conflict_findings(tables, subject),
    ]
    return tables | {"findings": findings_table(found)}
