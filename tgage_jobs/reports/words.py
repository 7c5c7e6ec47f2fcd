"""Numbers, dates, readings and reasons as a nurse would write them."""

import re
from datetime import date

from tgage_jobs.catalogue.inputs import TRENDS, YES_OR_NO
from tgage_jobs.reports.residents import Row

_POUNDS_IN_A_KILOGRAM = 2.20462
_UNITS = {"mm[Hg]": "mmHg", "kg/m2": "kg/m²", "10*3/uL": "×10³/µL", "10*6/uL": "×10⁶/µL"}
_COUNTS = ("stays", "visits", "transfers", "moves")  # Their labels say what is counted.
_REMEDIES = {
    "fewer than 3 ": "Chart a pulse and a blood pressure.",
    "fewer than": "Check that recent lab results have reached the record.",
    "too much is missing": "Check that recent vitals, weight and labs have reached the record.",
    "birth date": "Correct the resident's details in the record.",
    "sex is": "Check the resident's details in the record.",
    "younger than": "Nothing, if the birth date is right.",
    "is held": "Nothing: a score follows once the records pass their checks.",
}


def signed(years: float) -> str:
    return f"{years:+.1f}".replace("-", "−") if round(years, 1) else "0.0"


def day(when: date) -> str:
    return f"{when.day} {when:%b %Y}"


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def reading(driver: Row) -> str:
    """A driver's label and value."""
    label, value, unit = driver.label or driver.measure, driver.value, driver.unit or ""
    if unit == YES_OR_NO:
        return label if value else f"{label}: no"
    places = 2 if abs(value) < 2 and unit != "%" else 1
    number = f"{round(value, places) + 0.0:g}"
    if unit[:1].isdigit() and unit not in _UNITS:
        named = re.search(rf"\b{re.escape(number)} (.+?)(,| to |$)", unit)
        return f"{label}: {named[1]}" if named else f"{label}: {number} ({unit})"
    if driver.measure in TRENDS and float(number):
        number = f"{'up' if value > 0 else 'down'} {number.lstrip('-')}"
    if driver.measure == "weight":
        return f"{label}: {number} kg ({value * _POUNDS_IN_A_KILOGRAM:.0f} lb)"
    unit = "" if unit in _COUNTS else _UNITS.get(unit, unit)
    return f"{label}: {number}{'' if unit[:1] in ('', '%', '/') else ' '}{unit}"


def why_unscored(reason: str) -> str:
    if reason.startswith("fewer than"):
        return f"Too little charted: {reason} in the past year"
    return reason[:1].upper() + reason[1:]


def remedy(reason: str) -> str:
    known = (advice for words, advice in _REMEDIES.items() if words in reason)
    return next(known, "Tell whoever runs TGAge for you.")
