"""What a reading's code, unit, status and the words after its figures say about those figures."""

import re
from dataclasses import dataclass
from functools import lru_cache

from tgage_jobs.catalogue.measures import Catalogue, Conversion, Match, Measure
from tgage_jobs.catalogue.spelling import unit_key

# The single letters are HL7's result statuses: cancelled, deleted, wrong patient; corrected.
_STRUCK_OUT = re.compile(
    r"error|str[iu]c?ke?n?\W*_?(out|off)|struck|stricken|cancel|delet|void|invalid|retract"
    r"|revok|supersed|replaced|wrong|incorrect|inactive|removed|rejected|^(x|d|w|s/o)$"
)
_AMENDMENT = re.compile(r"amend|correct|revis|^c$")
_FLAG = re.compile(
    r"(^|(?<=\s)|(?=[(\[*!]))"
    r"([(\[]?(hh?|ll?|aa?|n|c|hi|lo|high|low|normal|abn|abnormal|crit|critical)[)\]]?|[*!↑↓])"
    r"[\s*!]*$"
)
_EXPONENT = re.compile(r"e([+-]?[0-9]{1,2})")
_FEET_AND_INCHES = re.compile(r"(?:['’′]|ft\.?|feet)\s*([0-9]|1[01])?\s*(?:[\"”″]|''|in\.?)?")


@dataclass(frozen=True)
class Rule:
    match: Match
    is_struck_out: bool
    is_amendment: bool
    refusal: str | None
    conversion: Conversion
    other_units: tuple[Conversion, ...]  # Where no unit is given, what else it could be.


@dataclass(frozen=True)
class _Notation:
    conversion: Conversion = Conversion(1.0)  # noqa: RUF009 (a tuple)
    refusal: str | None = None
    unit_is_assumed: bool = False


@lru_cache(maxsize=2**12)
def rules_for(catalogue: Catalogue, code: str, unit: str, status: str, suffix: str) -> list[Rule]:
    """One rule for each measure that the code stands for. `suffix` follows the value's figures."""
    return [_rule(match, unit, status, suffix) for match in catalogue.matches(code)]


def is_struck_out(status: str) -> bool:
    return bool(_STRUCK_OUT.search(status.strip().lower()))


def _rule(match: Match, unit: str, status: str, suffix: str) -> Rule:
    is_struck = is_struck_out(status)
    notation = _notation(match.measure, unit_key(unit), suffix.strip().lower())
    other_units = set(match.measure.conversions().values()) - {Conversion(1.0)}
    return Rule(
        match=match,
        is_struck_out=is_struck,
        is_amendment=bool(_AMENDMENT.search(status.strip().lower())),
        refusal="struck out" if is_struck else notation.refusal,
        conversion=notation.conversion,
        other_units=tuple(other_units) if notation.unit_is_assumed else (),
    )


def _notation(measure: Measure, unit: str, suffix: str) -> _Notation:
    conversions = measure.conversions()
    if measure.name == "height" and (written := _FEET_AND_INCHES.fullmatch(suffix)):
        inch = conversions["in_i"].factor
        return _Notation(Conversion(12 * inch, int(written[1] or 0) * inch))

    scale = 1.0
    if exponent := _EXPONENT.fullmatch(suffix):
        scale, suffix = 10.0 ** int(exponent[1]), ""
    # A unit comes first: the L of an FEV1 is litres, and that of a hemoglobin is "low".
    inline_unit = unit_key(suffix if unit_key(suffix) in conversions else _FLAG.sub("", suffix))
    if inline_unit and inline_unit not in conversions:
        return _Notation(refusal="not a number")
    if unit and unit not in conversions:
        return _Notation(refusal="unknown unit")
    if unit and inline_unit and conversions[unit] != conversions[inline_unit]:
        return _Notation(refusal="the value names another unit than its row does")

    factor, shift = conversions.get(unit or inline_unit, Conversion(1.0))
    return _Notation(Conversion(factor * scale, shift), unit_is_assumed=not (unit or inline_unit))
