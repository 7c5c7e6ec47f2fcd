"""Says what a header stands for: a measure with its unit, or a field such as the birth date."""

import re
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from tgage_jobs.catalogue import Catalogue, Measure
from tgage_jobs.catalogue.spelling import code_key, unit_key
from tgage_jobs.feeds.table.options import TableOptions

_KNOWN = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
_FIELDS = {
    code_key(name): (field_name, rank)
    for field_name, names in _KNOWN["fields"].items()
    for rank, name in enumerate(names)
}
_ALIASES = {code_key(header): meaning for header, meaning in _KNOWN["aliases"].items()}
_LONGEST = 120
_WORD_END = re.compile(r"(?<=[^\W_])(?=[\W_]|$)|(?<=[a-z])(?=[A-Z])|(?<=[%#)])")
_FILLER = re.compile(
    r"(?<![a-z])(serum|plasma|level|result|value|latest|current|baseline)(?![a-z])", re.IGNORECASE
)
_NORMAL_RANGE = re.compile(r"(?:(?:ref|normal|range)\W+)*[\d.,]+ ?[-–] ?[\d.,]+", re.IGNORECASE)
_LEGEND = re.compile(r"([^\W_]+) ?[=:] ?([^\W_]+)")
_PERIODS = {
    "years": r"(in)?(y|yrs?|years?)",
    "months": r"(in)?(mos?|mths?|months?)",
    "weeks": r"(in)?(wks?|weeks?)",
    "days": r"(in)?(d|days?)",
}
# What may follow a field's name: a hint at how to fill it in.
_HINT = re.compile(r"|[dmy]{4,8}|mf|fm|malefemale|femalemale|yn|yesno|01|10|optional|ifany")
# How a value is laid out, which is not a unit.
_NOTATIONS = ("ftin", "feetinches", "sysdia", "systolicdiastolic", "sbpdbp")
# Their unit varies even within the United States.
_NO_US_UNIT = ("weight", "height", "waist", "crp", "fev1", "fvc")


@dataclass(frozen=True)
class Meaning:
    """`name` is a field, or else a code that the catalogue knows for the `measures`."""

    name: str
    measures: tuple[str, ...] = ()
    unit: str = ""
    rank: int = 0
    legend: dict[str, str] = field(default_factory=dict)  # As in "Sex (1=M, 2=F)".
    fault: str | None = None  # Why a column that seems to be this measure cannot be used.


class HeaderReader:
    def __init__(self, catalogue: Catalogue, options: TableOptions) -> None:
        self._catalogue = catalogue
        self._us_units = options.us_units
        self._given = {code_key(header): meaning for header, meaning in options.columns.items()}

    def count_known(self, headers: Sequence[str]) -> int:
        return len({meaning.name for meaning in map(self.read, headers) if meaning})

    def read(self, header: str) -> Meaning | None:
        if len(header) > _LONGEST:
            return None
        if (key := code_key(header)) in self._given:
            meaning = self.read_as_written(self._given[key])
            return meaning and replace(meaning, rank=-1)
        return self.read_as_written(header)

    def read_as_written(self, header: str) -> Meaning | None:
        header = " ".join(_ALIASES.get(code_key(header), header).split())
        splits = [*_splits(header), *_splits(_FILLER.sub("", header))]
        found = [self._measure(name, rest) or _field(name, rest) for name, rest in splits]
        meanings = sorted(filter(None, found), key=lambda meaning: bool(meaning.fault))
        return next(iter(meanings), None)

    def with_us_unit(self, meaning: Meaning) -> Meaning:
        if not self._us_units or meaning.unit or meaning.measures[0] in _NO_US_UNIT:
            return meaning
        return replace(meaning, unit=self._catalogue.measures[meaning.measures[0]].unit)

    def unit_named(self, meaning: Meaning, text: str) -> str | None:
        return _unit(self._catalogue.measures[meaning.measures[0]], text)

    def _measure(self, name: str, rest: str) -> Meaning | None:
        if not (matches := self._catalogue.matches(name)):
            return None
        meaning = Meaning(name, tuple(match.measure.name for match in matches))
        # Another name for the same measure may follow, as in "Hemoglobin (Hgb), g/dL".
        for other, after in _splits(rest):
            if self._catalogue.matches(other) == matches:
                rest = after
                break
        if (unit := _unit(matches[0].measure, _NORMAL_RANGE.sub("", rest))) is not None:
            return replace(meaning, unit=unit)
        if rest.lstrip().startswith(("(", "[", ",")):
            return replace(meaning, fault=f"what follows {name!r} is not a unit known for it")
        return None


def _splits(text: str) -> Iterator[tuple[str, str]]:
    """Each way to cut the text after a word, with the longest beginning first."""
    for end in reversed([*_WORD_END.finditer(text)]):
        yield text[: end.start()].strip(" ,_"), text[end.start() :]


def _unit(measure: Measure, text: str) -> str | None:
    """Empty where the text says nothing, and None where it is not one of the measure's units."""
    text = text.strip(" ,:;_-.*")
    if not unit_key(text) or code_key(text) in _NOTATIONS:
        return ""
    known = measure.conversions()
    # A column's name in a database cannot hold a slash: hgb_g_dl.
    squashed = {re.sub(r"[\W_]", "", unit): unit for unit in known}
    for written in (text, re.sub(r"^\W*in[ _]", "", text), text.replace("_", "/")):
        if (key := unit_key(written)) in known:
            return re.sub(r"^\((.*)\)$|^\[(.*)\]$", r"\1\2", written).strip()
        if (key := re.sub(r"[\W_]", "", key)) and key in squashed:
            return squashed[key]
    return None


def _field(name: str, rest: str) -> Meaning | None:
    if code_key(name) not in _FIELDS:
        return None
    field_name, rank = _FIELDS[code_key(name)]
    legend: dict[str, str] = {}
    for code, word in _LEGEND.findall(rest.casefold()):
        legend |= {word: code} if word.isdigit() else {code: word}
    rest = code_key(_LEGEND.sub("", rest))
    period = next((unit for unit, spelling in _PERIODS.items() if re.fullmatch(spelling, rest)), "")
    if _HINT.fullmatch(rest):
        # The hint in "DOB (dd/mm/yyyy)" says which comes first.
        order = {"dm": "dmy", "md": "mdy"}.get("".join(dict.fromkeys(rest))[:2], "")
        return Meaning(field_name, unit=order if "y" in rest else "", rank=rank, legend=legend)
    if period and (field_name == "time" or (field_name, period) == ("age", "years")):
        return Meaning(field_name, unit=period, rank=rank)
    return None
