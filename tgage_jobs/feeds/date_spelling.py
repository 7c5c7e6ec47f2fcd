"""Reads dates and times as people write them, and refuses to guess."""

import re
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta, timezone
from typing import Literal

DateOrder = Literal["dmy", "mdy"]
YEARS = range(1850, 2200)

_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {
    spelling: number
    for number, name in enumerate(_MONTH_NAMES.split(), start=1)
    for spelling in (name, name[:3], name[:4])
}
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_NAME = r"(?P<name>[a-z]{3,9})\.?"
_ZONE = r" ?(?P<zone>z|utc|gmt|(?:utc|gmt)?[+-]\d\d?(?::?[0-5]\d)?)?"
_TIME = (
    r"(?:(?:t|:|,? (?:at )?)(?P<hour>\d\d?):(?P<minute>\d\d)"
    rf"(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d{{1,9}}))?)? ?(?:(?P<half>[ap])\.?m\.?)?{_ZONE})?"
)
_COMPACT_TIME = rf"(?:[t ]?(?P<hour>\d\d)(?P<minute>\d\d)(?P<second>\d\d)?{_ZONE})?"
_EITHER_ORDER = r"(?P<first>\d\d?)(?:[/.] ?|-(?=\d\d?-\d{4}))(?P<then>\d\d?)[-/.] ?" + _YEAR
_SPELLINGS = [
    re.compile(_WEEKDAY + pattern, re.ASCII)
    for pattern in (
        # A padded month with an unpadded day, as in 2024-03-1, is a date that was cut short.
        r"(?P<year>\d{4})[-/.](?!0\d.\d$)(?P<month>\d\d?)[-/.](?P<day>\d\d?)" + _TIME,
        _EITHER_ORDER + _TIME,
        rf"{_DAY}\.?[-/ ]?{_NAME},?[-/ ]?{_YEAR}{_TIME}",
        rf"{_NAME}[-/ ]{_DAY}(?:, ?|[-/ ]){_YEAR}{_TIME}",
        rf"(?P<year>\d{{4}})[-/ ]{_NAME}[-/ ]{_DAY}{_TIME}",
        r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)" + _COMPACT_TIME,
        r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)" + _TIME,
    )
]


class DateSpellingError(ValueError):
    """Says what is wrong with a cell and how to mend it, without quoting the cell."""


class UnsettledOrderError(DateSpellingError):
    """The cell is sound, but nothing says whether its day or its month comes first."""


class UnsettledCenturyError(DateSpellingError):
    """The cell is a sound birth date, but for its century."""


def order_shown_by(texts: Iterable[str]) -> DateOrder | None:
    """The order of the first text that can be read only one way, such as 25/03/1940."""
    for text in texts:
        parts = _parts(text)
        if "first" in parts and (int(parts["first"]) > 12) != (int(parts["then"]) > 12):
            return "dmy" if int(parts["first"]) > 12 else "mdy"
    return None


def parse_moment(
    text: str, order: DateOrder | None, *, is_birth: bool = False, century: int | None = None
) -> datetime:
    """Midnight where the text has no time, and naive where it has no zone."""
    parts = _parts(text)
    if not parts and re.fullmatch(r"\d{4,5}([.,]\d+)?", text):
        raise DateSpellingError("is a year or a day number. Format the column as full dates")
    if not parts:
        raise DateSpellingError("is not a date. Write it as 2024-03-31, or 2024-03-31 14:30")
    year = _year(parts["year"], is_birth, century)
    month, day = _month_and_day(parts, order)
    try:
        return datetime.combine(date(year, month, day), _time(parts))
    except ValueError:
        if "first" in parts and order:
            raise DateSpellingError(
                f"is not a date in the order {order}. Mend it, or check --date-order"
            ) from None
        raise DateSpellingError("is a day or time that does not exist. Mend it") from None


def _parts(text: str) -> dict[str, str]:
    text = " ".join(text.lower().split())
    for spelling in _SPELLINGS:
        if match := spelling.fullmatch(text):
            return {name: part for name, part in match.groupdict().items() if part}
    return {}


def _year(digits: str, is_birth: bool, century: int | None) -> int:
    if len(digits) == 2:
        if is_birth and century:
            return century + int(digits)
        if is_birth:
            raise UnsettledCenturyError(
                "has a two-digit year. Save birth dates with four-digit years, "
                "or give --birth-century 1900 if all were born in the 1900s"
            )
        latest = date.today().year + 1
        return latest - (latest - int(digits)) % 100
    if int(digits) not in YEARS:
        raise DateSpellingError(
            f"has a year outside {YEARS[0]} to {YEARS[-1]}. Mend it, or leave the cell empty"
        )
    return int(digits)


def _month_and_day(parts: dict[str, str], order: DateOrder | None) -> tuple[int, int]:
    if "name" in parts:
        return _MONTHS.get(parts["name"], 0), int(parts["day"])
    if "month" in parts:
        return int(parts["month"]), int(parts["day"])
    first, then = int(parts["first"]), int(parts["then"])
    if order is None and first != then and max(first, then) <= 12:
        raise UnsettledOrderError(
            "could be day/month or month/day, and no date in the file settles it. "
            "Give --date-order dmy or --date-order mdy"
        )
    return (then, first) if order == "dmy" else (first, then)


def _time(parts: dict[str, str]) -> time:
    hour, minute, second = (int(parts.get(name, 0)) for name in ("hour", "minute", "second"))
    if "half" in parts:
        if hour > 12:
            raise ValueError
        hour = hour % 12 + 12 * (parts["half"] == "p")
    microsecond = int(parts.get("fraction", "").ljust(6, "0")[:6])
    return time(hour, minute, second, microsecond, _zone(parts.get("zone")))


def _zone(text: str | None) -> timezone | None:
    if text is None:
        return None
    digits = re.sub(r"\D", "", text)
    hours, minutes = (digits[:-2], digits[-2:]) if len(digits) > 2 else (digits or "0", "0")
    if int(hours) > 14:
        raise ValueError
    return timezone(timedelta(hours=int(hours), minutes=int(minutes)) * (-1 if "-" in text else 1))
