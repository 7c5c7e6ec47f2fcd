"""Reads the catalogue, and a site's additions to it."""

import tomllib
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, NamedTuple

from pydantic import BaseModel, Field, FiniteFloat, TypeAdapter, ValidationError

from tgage_jobs.catalogue.spelling import code_key, unit_key
from tgage_jobs.errors import TGAgeError

Factor = Annotated[float, Field(ge=1e-9, le=1e9)]


class Conversion(NamedTuple):
    """Turns a number into the measure's own unit."""

    factor: float
    shift: float = 0.0

    def of(self, number: float) -> float:
        return number * self.factor + self.shift


class Spellings(BaseModel, extra="forbid", frozen=True):
    """The part of a measure that a site may add to."""

    codes: tuple[str, ...] = ()
    pair_codes: tuple[str, ...] = ()
    units: dict[str, Factor | tuple[Factor, FiniteFloat]] = {}


class Measure(Spellings, frozen=True):
    name: str
    label: str
    panel: str
    possible: tuple[float, float]
    unit: str = ""
    scale: str = ""
    in_paper: bool = False
    pair_part: int | None = None
    fluctuates: bool = False
    jump: float | None = None

    @property
    def is_lab(self) -> bool:
        return self.panel not in ("vitals", "assessment", "spirometry")

    def conversions(self) -> dict[str, Conversion]:
        """By `unit_key`."""
        return {unit_key(self.unit): Conversion(1.0)} | {
            unit_key(unit): Conversion(*rule) if isinstance(rule, tuple) else Conversion(rule)
            for unit, rule in self.units.items()
        }


@dataclass(frozen=True)
class Match:
    """A measure that a code stands for. A pair's value holds two numbers, as in 132/78."""

    measure: Measure
    is_pair: bool


MEASURES = {
    name: Measure(name=name, **entry)
    for name, entry in tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8")).items()
}
PAPER_MEASURES = tuple(name for name, measure in MEASURES.items() if measure.in_paper)


class Catalogue:
    """Looks up codes, among the built-in ones and those of a site's file."""

    def __init__(self, site_file: Path | None = None) -> None:
        self.measures = MEASURES | (_extended_by(site_file) if site_file else {})
        matches: dict[str, dict[str, Match]] = defaultdict(dict)
        for name, measure in self.measures.items():
            for code in (name, measure.label, *measure.codes, *measure.pair_codes):
                matches[code_key(code)][name] = Match(measure, code in measure.pair_codes)
        self._matches = {key: list(found.values()) for key, found in matches.items() if key}
        for key, found in self._matches.items():
            if len(found) > 1 and not all(match.is_pair for match in found):
                names = " and ".join(match.measure.name for match in found)
                raise TGAgeError(f"In {site_file}, the code {key} would stand for both {names}.")

    def matches(self, code: str) -> list[Match]:
        return self._matches.get(code_key(code), [])


def _extended_by(site_file: Path) -> dict[str, Measure]:
    try:
        entries = tomllib.loads(site_file.read_text("utf-8-sig"))
        additions = TypeAdapter(dict[str, Spellings]).validate_python(entries)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"][:3]))
        raise TGAgeError(f"In {site_file}, {where} is not valid: {first['msg']}.") from None
    except (OSError, ValueError) as error:
        raise TGAgeError(f"Cannot read the site catalogue {site_file}: {error}") from None
    if unknown := sorted(additions.keys() - MEASURES.keys()):
        raise TGAgeError(
            f"In {site_file}, {unknown[0]} is not a measure. They are: {', '.join(MEASURES)}."
        )
    return {
        name: MEASURES[name].model_copy(
            update={
                "codes": MEASURES[name].codes + added.codes,
                "pair_codes": MEASURES[name].pair_codes + added.pair_codes,
                "units": MEASURES[name].units | added.units,
            }
        )
        for name, added in additions.items()
    }
