"""A charted value in the catalogue's unit, or the reason that it has none."""

import re
from functools import lru_cache
from typing import NamedTuple

from tgage_jobs.catalogue.measures import Catalogue, Match
from tgage_jobs.catalogue.rules import Rule, rules_for

_SPACES = " \t\r\n\u00a0"
# Beyond an assay's limit, as in <0.2, the limit stands for the value.
_BEFORE_A_NUMBER = f"<>=≤≥{_SPACES}"
_FIGURES = f"0123456789.,/{_BEFORE_A_NUMBER}"
_LONGEST_SUFFIX = 24
# A comma is a decimal point or parts the thousands. 1,234 can be read both ways.
_DECIMAL = re.compile(r"[0-9]+\.?|[0-9]*[.,][0-9]+")
_THOUSANDS = re.compile(r"[1-9][0-9]{0,2}((,[0-9]{3}){1,3}(\.[0-9]+)?|([ \u00a0][0-9]{3}){1,3})")
_CONTINENTAL = re.compile(r"[1-9][0-9]{0,2}([. \u00a0][0-9]{3}){1,3},[0-9]+")
_SEPARATORS = str.maketrans("", "", ", \u00a0")


class Reading(NamedTuple):
    """It has a `value` or a `reason`."""

    measure: str
    is_struck_out: bool
    is_amendment: bool
    value: float | None
    reason: str | None


@lru_cache(maxsize=2**16)
def read_value(
    catalogue: Catalogue, code: str, unit: str, status: str, written: str
) -> tuple[Reading, ...]:
    """One reading for each measure that the code stands for."""
    figures, suffix = _split(written)
    return tuple(
        Reading(
            rule.match.measure.name, rule.is_struck_out, rule.is_amendment, *_judged(rule, figures)
        )
        for rule in rules_for(catalogue, code, unit, status, suffix)
    )


def _split(written: str) -> tuple[str, str]:
    """The figures, and what follows them: a lab's flag, a unit, or a remark."""
    rest = written.lstrip(_FIGURES)
    # All free text shares one rule.
    is_free_text = rest == written or len(rest) > _LONGEST_SUFFIX
    return written.removesuffix(rest), "?" if is_free_text else rest


def _judged(rule: Rule, figures: str) -> tuple[float | None, str | None]:
    if rule.refusal:
        return None, rule.refusal
    numbers = _own_numbers(rule.match, figures)
    if not numbers:
        return None, "not a number"
    lowest, highest = rule.match.measure.possible
    possible = [value for value in map(rule.conversion.of, numbers) if lowest <= value <= highest]
    if not possible:
        return None, "not possible in a living person"
    if len(possible) > 1:
        return None, "the comma may be a decimal point or part the thousands"
    for unit in rule.other_units:
        if any(lowest <= unit.of(number) <= highest for number in numbers):
            return None, "no unit, and the value is possible in more than one"
    return possible[0], None


def _own_numbers(match: Match, figures: str) -> list[float]:
    """Both pressures may be in one value: one slash, and the greater number first."""
    part = match.measure.pair_part
    if part is None or figures.count("/") != 1:
        return [] if match.is_pair else _numbers(figures)
    upper, lower = halves = [_numbers(half) for half in figures.split("/")]
    return halves[part - 1] if upper > lower else []


def _numbers(figures: str) -> list[float]:
    """Each number that the figures could mean."""
    figures = figures.lstrip(_BEFORE_A_NUMBER).rstrip(_SPACES)
    if _CONTINENTAL.fullmatch(figures):
        figures = re.sub("[^0-9,]", "", figures)
        return [float(figures.replace(",", "."))]
    numbers = [float(figures.replace(",", "."))] if _DECIMAL.fullmatch(figures) else []
    if _THOUSANDS.fullmatch(figures):
        numbers.append(float(figures.translate(_SEPARATORS)))
    return numbers
