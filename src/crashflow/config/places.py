"""Settings for hotspots, the risk forecast and network screening."""

import datetime
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from crashflow.config.base import Analysis, Name, Settings, Texts, as_list
from crashflow.config.diagnosis import DiagnosisSettings
from crashflow.config.evaluation import EvaluationSettings
from crashflow.config.programme import PRICE_KEYS, ProgrammeSettings
from crashflow.paths import RESOURCES_DIR
from crashflow.runtime.errors import InputError

Position = tuple[Annotated[float, Field(ge=-180, le=180)], Annotated[float, Field(ge=-90, le=90)]]
MOST_FORECAST_DAYS = 366


def _existing(path: str, key: str) -> Path:
    if not Path(path).exists():
        raise InputError(f"There is no file {path}, which `{key}` names. Check the path.")
    return Path(path)


class PlaceholderSettings(Settings):
    """Coordinates that stand in for an unknown position, such as a town hall's."""

    detect: bool = True
    """Set aside stacks of crashes that cannot be at one real place."""
    positions: list[Position] = []
    """Further `[longitude, latitude]` pairs to set aside, each with the 5 m around it."""


class BasemapSettings(Settings):
    """The street map that a reader can turn on behind the report's maps."""

    url: str = "https://tile.openstreetmap.de/{z}/{x}/{y}.png"
    """The address of a tile, with `{z}`, `{x}` and `{y}`. Mind the provider's terms."""
    credit: str = "© OpenStreetMap contributors (ODbL), CC-BY-SA · openstreetmap.org/fixthemap"
    """Shown on the map while the tiles are."""


class HotspotSettings(Analysis):
    """Places where crashes gather."""

    method: Literal["auto", "dbscan", "hdbscan"] | None = None
    """Left out: plain `dbscan` if `eps_m` is given, else `auto`, a DBSCAN suited to the data."""
    eps_m: float | None = Field(None, ge=1, le=5000)
    """How near, in metres, two crashes are to be neighbours. Left out: found from the data."""
    min_points: int | None = Field(None, ge=2, le=10_000)
    """The crashes within `eps_m`, itself included, that make a crash the core of a hotspot."""
    max_extent_m: float | None = Field(None, ge=50)
    """A wider hotspot is cut at its thinnest part. Left out: 500, or no limit for `dbscan`."""
    cohort: Name | None = None
    """Use only this cohort's crashes, for hotspots and for the risk forecast."""

    def chosen_method(self) -> str:
        """Return the method that is set, else the one that `eps_m` implies."""
        return self.method or ("auto" if self.eps_m is None else "dbscan")


class DateRange(Settings):
    """Days in a row."""

    min: datetime.date
    """The first day."""
    max: datetime.date
    """The last day."""

    @classmethod
    def _expand_shorthand(cls, data: Any) -> Any:
        return data if isinstance(data, Mapping | DateRange) else {"min": data, "max": data}

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.min > self.max:
            raise ValueError(f"min ({self.min}) is after max ({self.max}). Swap them.")
        return self


class RiskSettings(Analysis):
    """The chance of a crash at each hotspot, hour by hour."""

    dates: Annotated[list[DateRange], BeforeValidator(as_list)] = []
    """The days to forecast: dates or `{min, max}`, 366 days at most. Left out: the days of the
    weather forecast, else the week after the records end."""
    weather: dict[str, float] | str | None = None
    """The weather to forecast for: values such as `{precipitation_mm: 5}`, or the path of a
    table with `date`, perhaps `hour`, and such columns. Left out: the season's usual weather."""
    most_hotspots: int = Field(1000, ge=1, le=5000)
    """How many of the busiest hotspots to forecast for."""
    test_year: int | None = Field(None, ge=1900, le=2200)
    """The year to test on, after training on those before. Left out: the last twelve months."""
    paper_baseline: bool = False
    """Also score the published procedure, a full random forest, which takes minutes."""

    def days(self) -> list[datetime.date]:
        """Return each day to forecast, once and in order."""
        spans = (range(span.min.toordinal(), span.max.toordinal() + 1) for span in self.dates)
        return [datetime.date.fromordinal(day) for day in sorted(set().union(*spans))]

    @model_validator(mode="after")
    def _within_a_year(self) -> Self:
        if len(self.days()) > MOST_FORECAST_DAYS:
            raise ValueError("`dates` holds more than 366 days. Forecast a year at most.")
        return self

    def weather_files(self) -> list[Path]:
        """Return the forecast's file, if the weather is given as one."""
        return [_existing(self.weather, "risk.weather")] if isinstance(self.weather, str) else []


class JunctionVolumes(Settings):
    """Traffic counts at junctions."""

    file: str
    """A table with a position in degrees, or a GIS file of points."""
    volume: str | None = None
    """The column of vehicles a day that enter the junction. Left out: `aadt` or the like."""
    longitude: str | None = None
    """The column of longitudes. Left out: `longitude`, `long` or the like."""
    latitude: str | None = None
    """The column of latitudes."""

    @classmethod
    def _expand_shorthand(cls, data: Any) -> Any:
        return {"file": data} if isinstance(data, str) else data


class ScreeningSettings(Analysis):
    """Network screening: where on the roads spending would do most."""

    roads: str | None = None
    """An OpenStreetMap file (`.osm.pbf` or `.osm`), or a GIS file of road centre lines in any
    coordinate system. Left out: no screening."""
    layer: str | None = None
    """The layer, if the file has several that hold lines."""
    crs: str | None = None
    """The coordinate system, such as `EPSG:27700`, if the file does not state it rightly."""
    road_class: str | None = None
    """The column of road classes. Left out: `road_class`, `functional_class` or the like."""
    name: str | None = None
    """The column of street names. Left out: `name`, `road_name` or the like."""
    volume: str | None = None
    """The column of vehicles a day, which may have gaps. Left out: `aadt` or the like."""
    junction_volumes: JunctionVolumes | None = None
    """Traffic counts at some or all junctions."""
    exclude: dict[str, Texts] = {}
    """Roads to leave out, as the values of a column."""
    credit: str = ""
    """Who made the road file, for the maps. OpenStreetMap's credit is added without it."""
    snap_m: float = Field(30, gt=0, le=500)
    """A crash farther than this from every road is set aside."""
    segment_m: float = Field(160.9344, ge=20, le=5000)
    """The longest segment: 0.1 mile."""
    junction_m: float = Field(25, ge=1, le=200)
    """How far along each arm a crash belongs to the junction."""
    window_m: float = Field(800, ge=100, le=10_000)
    """The sliding window, and the longest corridor."""
    priorities: int = Field(50, ge=10, le=1000)
    """The length of the list to fund."""
    high_injury_share: float = Field(0.6, gt=0, le=1)
    """The share of expected fatal and serious crashes that the high-injury network holds."""
    crash_costs: str | None = None
    """Stands for `programme.crash_costs`, where that is left out."""
    discount_rate: float | None = Field(None, ge=0, le=0.5)
    """Stands for `programme.discount_rate`, where that is left out."""
    inflation_rate: float | None = Field(None, ge=0, le=0.5)
    """Stands for `programme.inflation_rate`, where that is left out."""

    @model_validator(mode="after")
    def _has_roads(self) -> Self:
        named = self.road_class or self.name or self.volume or self.layer or self.exclude
        if self.enabled and named and not self.roads:
            raise ValueError("`roads` is missing. Give the path of the road file.")
        return self

    def road_files(self) -> list[Path]:
        """Return the road file or a geodatabase's files, and any file of counts."""
        path = _existing(str(self.roads), "screening.roads")
        files = sorted(filter(Path.is_file, path.rglob("*"))) if path.is_dir() else [path]
        if self.junction_volumes:
            files.append(_existing(self.junction_volumes.file, "screening.junction_volumes"))
        return files


class PlaceKeys(Settings):
    """The top-level keys about places."""

    hotspots: HotspotSettings = HotspotSettings()
    """Places where crashes gather."""
    risk: RiskSettings = RiskSettings()
    """The chance of a crash at each hotspot, hour by hour."""
    screening: ScreeningSettings = ScreeningSettings()
    """Network screening. It runs when `roads` is given."""
    diagnosis: DiagnosisSettings = DiagnosisSettings()
    """What happens at the first places, and at any that you name."""
    evaluation: EvaluationSettings = EvaluationSettings()
    """Whether built projects worked."""
    programme: ProgrammeSettings = ProgrammeSettings()
    """What to build at the diagnosed places, and with a budget, the best set."""
    placeholders: PlaceholderSettings = PlaceholderSettings()
    """Coordinates that stand in for an unknown position."""
    basemap: BasemapSettings = BasemapSettings()
    """The street map behind the report's maps."""
    countermeasures: str | None = None
    """Your own table of countermeasures, in place of the built-in one."""

    @model_validator(mode="after")
    def _risk_has_hotspots(self) -> Self:
        if (
            self.risk.enabled
            and (self.risk.dates or self.risk.weather)
            and not self.hotspots.enabled
        ):
            raise ValueError(
                "`risk` forecasts for the hotspots. Turn `hotspots` on, or `risk` off."
            )
        return self

    def programme_settings(self) -> ProgrammeSettings:
        """Return the programme's settings, with any that the config gives under `screening`."""
        left_out = PRICE_KEYS - self.programme.model_fields_set
        return self.programme.model_copy(
            update=self.screening.model_dump(include=left_out, exclude_none=True)
        )

    def countermeasures_path(self) -> Path:
        """Return the user's table of countermeasures, else the built-in one."""
        if self.countermeasures is None:
            return RESOURCES_DIR / "countermeasures.csv"
        return _existing(self.countermeasures, "countermeasures")
