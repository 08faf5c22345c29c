"""When a crash happened, from whichever of date, time and their parts the source gives."""

import datetime as dt
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from crashflow.records.ingest.decode import Decoder, OddValue
from crashflow.records.merge.ledger import BAD_DATE
from crashflow.records.quality.stand_ins import stand_in_times
from crashflow.results.schemas.records import STAND_IN
from crashflow.runtime.errors import InputError
from crashflow.tables.dates import FIRST_YEAR, Stamps

_DAY, _MINUTE = "datetime64[D]", np.timedelta64(1, "m")


def read_year(decoder: Decoder) -> np.ndarray:
    """Return each row's year, or NaN. Two digits mean 1969 to 2068."""
    year = decoder.number("year")
    year = np.where(year < 100, year + np.where(year < 69, 2000, 1900), year)
    return np.where((year >= FIRST_YEAR) & (year == np.floor(year)), year, np.nan)


def _utc_offsets(utc: np.ndarray, timezone: str) -> np.ndarray:
    """Clocks change on a quarter of an hour, so each of those is looked up once."""
    seconds = np.where(np.isnat(utc), 0, utc.view(np.int64))
    quarters, index = np.unique(seconds // 900 * 900, return_inverse=True)
    epoch, zone = dt.datetime(1970, 1, 1, tzinfo=dt.UTC), ZoneInfo(timezone)
    local = ((epoch + dt.timedelta(seconds=start)).astimezone(zone) for start in quarters.tolist())
    return np.array([moment.utcoffset() for moment in local], "timedelta64[s]")[index]


def _local(stamps: Stamps, timezone: str | None, sheet: str) -> tuple[np.ndarray, np.ndarray]:
    """Return the times on the local clock, and which of them tell the time of day."""
    times = stamps.times
    if not stamps.has_clock.any() or not (times > times.astype(_DAY)).any():
        # Databases pad plain dates with midnight.
        return times, np.zeros(len(times), bool)
    if stamps.is_utc.any():
        if timezone is None:
            raise InputError(
                f"{sheet} gives times in UTC or with an offset. Add `timezone` to the config, "
                "as in Europe/London, so that they can be put on the local clock."
            )
        times = np.where(stamps.is_utc, times + _utc_offsets(times, timezone), times)
    return times, stamps.has_clock & (times > times.astype(_DAY)).any()


def _from_parts(year: np.ndarray, month: np.ndarray, day: np.ndarray) -> np.ndarray:
    months = ((year - 1970) * 12 + month - 1).astype("timedelta64[M]") + np.datetime64("1970-01")
    dates = months.astype(_DAY) + (day - 1).astype("timedelta64[D]")
    return np.where(dates.astype(months.dtype) == months, dates, np.datetime64("NaT"))


def _year_and_month(dates: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    days = pa.array(dates, from_pandas=True)
    return pc.year(days).to_numpy(False), pc.month(days).to_numpy(False)


def read_crash_times(
    decoder: Decoder, timezone: str | None
) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray]]:
    """Return year, month, date, hour and minute, and the rows at fault by reason."""
    given, count = decoder.values, len(decoder.cells.rows)
    year = month = hour = minute = np.full(count, np.nan)
    dates, is_bad = np.full(count, np.datetime64("NaT"), _DAY), np.zeros(count, bool)
    if "year" in given:
        year = read_year(decoder)
    if "month" in given:
        month, is_bad = decoder.number_and_faults("month")
    if "day" in given:
        day, is_bad_day = decoder.number_and_faults("day")
        dates = _from_parts(year, month, day)
        is_bad = is_bad | is_bad_day | (np.isnat(dates) & ~np.isnan(year + month + day))
    if "date" in given:
        stamps, is_bad = decoder.stamps("date")
        times, has_clock = _local(stamps, timezone, decoder.match.sheet.name)
        dates = np.where(np.isnat(times), dates, times.astype(_DAY))
        is_dated = ~np.isnat(dates)
        of_date = _year_and_month(dates)
        year, month = np.where(is_dated, of_date[0], year), np.where(is_dated, of_date[1], month)
        if has_clock.any():
            hour, minute = np.divmod(np.where(has_clock, (times - dates) / _MINUTE, np.nan), 60)
    if "time" in given:
        hour, minute = decoder.clock("time")
    elif "hour" in given:
        hour = np.floor(decoder.number("hour")) % 24
        minute = decoder.number("minute") if "minute" in given else np.full(count, np.nan)
        minute = np.where(np.isnan(hour), np.nan, minute)
    if (stands_in := stand_in_times(hour, minute, dates)).any():
        hour, minute = np.where(stands_in, np.nan, [hour, minute])
        name = next(name for name in ("time", "hour", "date") if name in given)
        header = decoder.match.headers[decoder.match.position(given[name]) or 0]
        decoder.odd.append(OddValue("time", header, "midnight", STAND_IN, int(stands_in.sum())))
    parts = {"year": year, "month": month, "hour": hour, "minute": np.floor(minute)}
    columns = {name: values.astype(np.float32) for name, values in parts.items()}
    faults = {BAD_DATE.text: is_bad, "has no year": np.isnan(year)}
    return columns | {"date": dates.astype("datetime64[ms]")}, faults
