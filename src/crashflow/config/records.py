"""Settings for the crash records and their context."""

from typing import Annotated, Literal, Self
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError, available_timezones

from pydantic import AfterValidator, Field, model_validator

from crashflow.config.base import Range, Settings, Text, Texts
from crashflow.runtime.errors import suggest


def known_zone(name: str) -> str:
    """Return a time zone's name as the system spells it, or say that there is none such."""
    try:
        return ZoneInfo(name).key
    except (ZoneInfoNotFoundError, ValueError, OSError):
        zones = {zone.casefold(): zone for zone in sorted(available_timezones())}
    if name.casefold() not in zones:
        guess = suggest(name, zones.values()).split("Choose")[0]
        raise ValueError(f"'{name}' is not a time zone. {guess}Write one such as Europe/London.")
    return zones[name.casefold()]


TimeZone = Annotated[str, AfterValidator(known_zone)]
Hours = list[tuple[Annotated[float, Field(ge=0, le=24)], Annotated[float, Field(ge=0, le=24)]]]


class CrashSettings(Settings):
    """The crash files."""

    layout: str = Field(min_length=1)
    """`michigan`, `fars`, `stats19`, `baac`, `examples/<name>`, or the path of a layout file."""
    files: Texts = Field(min_length=1)
    """Paths or globs. With a glob, a new year is picked up by dropping it in."""
    revised: Texts = []
    """Files that replace whole years, so that crashes which they no longer list go."""
    exclude: Texts = []
    """Files that the globs match but that are not to be read."""
    max_bad_share: float = Field(0.02, ge=0, le=1)
    """A larger share of faulty rows in a file stops the run, unless they are ten or fewer."""


class CalendarSettings(Settings):
    """Spans of hours, each from its start up to its end, on days that are not days off."""

    work_hours: Hours = [(7, 20)]
    """The working day."""
    school_hours: Hours = [(8, 16)]
    """The school day."""
    peak_hours: Hours = [(7, 10), (16, 19)]
    """The rush hours."""
    school_break_months: list[Annotated[int, Field(ge=1, le=12)]] | None = None
    """Months without school. Left out: July and August, or January south of the equator."""


class SeriesSettings(Settings):
    """Readings over time, from one place or several."""

    files: Texts = Field(min_length=1)
    """Paths or globs. A row is one reading."""
    time: Texts | None = Field(None, min_length=1, max_length=2)
    """One column, or one of dates and one of times of day. Left out: `date`, `time` or both."""
    format: str | None = None
    """The dates' format, such as `%d/%m/%Y`, where they leave it open."""
    timezone: TimeZone | None = None
    """The zone of the file's clock. Times of day need it, unless they state their offset."""
    columns: dict[Text, Text] | None = None
    """The file's column for each new variable. Left out: all its numeric columns."""
    missing: Texts = []
    """Codes that mean no value, such as -9999."""
    longitude: str | None = None
    """The column of longitudes, or of eastings with `crs`. Left out: `longitude`, if present."""
    latitude: str | None = None
    """The column of latitudes, or of northings."""
    crs: str = "EPSG:4326"
    """The coordinate system of the positions."""


class WeatherSettings(SeriesSettings):
    """Hourly or daily weather. With several stations, each row needs its station's position."""

    hour: Literal["nearest", "floor"] = "nearest"
    """Whether a crash at 14:40 takes the reading of 15:00 or, with `floor`, of 14:00."""
    max_distance_m: float = Field(50_000, gt=0)
    """A station farther from the crash is not used."""


class TrafficSettings(SeriesSettings):
    """Detector readings. `time` is the start of an interval of an hour or less."""

    max_distance_m: float = Field(1_000, gt=0)
    """A detector farther from the crash is not used."""


class RecordKeys(Settings):
    """The top-level keys that shape the records."""

    crashes: CrashSettings | None = None
    """The crash files and their layout."""
    years: Range = Range()
    """The years that every branch studies."""
    area: str | None = None
    """A GIS file of polygons. Crashes outside them, or without a position, are set aside."""
    timezone: TimeZone | None = None
    """The zone of the crash times, such as `Europe/London`. Left out: the layout's."""
    country: str | None = None
    """Such as `FR`, or `US-MI` with a region. It decides the public holidays, the report's units,
    and which measures and prices apply. Left out: the layout's."""
    calendar: CalendarSettings = CalendarSettings()
    """What counts as work, school and peak hours."""
    weather: WeatherSettings | None = None
    """Measured weather to join to each crash."""
    traffic: TrafficSettings | None = None
    """Traffic detectors to join to each crash."""

    @model_validator(mode="after")
    def _context_has_crashes(self) -> Self:
        for key in ("weather", "traffic", "area"):
            if getattr(self, key) and not self.crashes:
                raise ValueError(f"`{key}` applies to crash records. Add `crashes`, or remove it.")
        return self

    def record_keys(self) -> "RecordKeys":
        """Return only the settings that shape the records, so that others rerun nothing."""
        return RecordKeys.model_validate(self.model_dump(include=set(RecordKeys.model_fields)))
