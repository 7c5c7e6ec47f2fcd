"""How to read one spelling of a reading. The extraction SQL applies the rule to each row."""

import re
from dataclasses import dataclass

from tgage_jobs.catalogue.measures import MEASURES, Catalogue, Conversion, Match, Measure
from tgage_jobs.catalogue.spelling import unit_key

MEASURE_NUMBERS = {name: number for number, name in enumerate(MEASURES)}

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
    """The columns of sql/extract/rule.sql."""

    code: str
    unit: str
    status: str
    suffix: str
    measure_number: int
    is_lab: bool
    is_struck_out: bool
    is_amendment: bool
    refusal: str | None
    factor: float
    shift: float
    lowest: float
    highest: float
    needs_unit: str | None
    pair_part: int | None
    needs_pair: bool


@dataclass(frozen=True)
class _Notation:
    conversion: Conversion = Conversion(1.0)  # noqa: RUF009 (a tuple)
    refusal: str | None = None
    unit_is_assumed: bool = False


def rules_for(catalogue: Catalogue, code: str, unit: str, status: str, suffix: str) -> list[Rule]:
    """One rule for each measure that the code stands for. `suffix` follows the value's figures."""
    return [_rule(match, code, unit, status, suffix) for match in catalogue.matches(code)]


def is_struck_out(status: str) -> bool:
    return bool(_STRUCK_OUT.search(status.strip().lower()))


def _rule(match: Match, code: str, unit: str, status: str, suffix: str) -> Rule:
    measure = match.measure
    is_struck = is_struck_out(status)
    notation = _notation(measure, unit_key(unit), suffix.strip().lower())
    return Rule(
        code=code,
        unit=unit,
        status=status,
        suffix=suffix,
        measure_number=MEASURE_NUMBERS[measure.name],
        is_lab=measure.is_lab,
        is_struck_out=is_struck,
        is_amendment=bool(_AMENDMENT.search(status.strip().lower())),
        refusal="struck out" if is_struck else notation.refusal,
        factor=notation.conversion.factor,
        shift=notation.conversion.shift,
        lowest=measure.possible[0],
        highest=measure.possible[1],
        needs_unit=_possible_in_other_units(measure) if notation.unit_is_assumed else None,
        pair_part=measure.pair_part,
        needs_pair=match.is_pair,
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


def _possible_in_other_units(measure: Measure) -> str | None:
    """As a Postgres multirange: the numbers that another unit would make a possible value."""
    lowest, highest = measure.possible
    ranges = [
        f"[{(lowest - shift) / factor},{(highest - shift) / factor}]"
        for factor, shift in set(measure.conversions().values()) - {Conversion(1.0)}
    ]
    return "{" + ",".join(sorted(ranges)) + "}" if ranges else None
