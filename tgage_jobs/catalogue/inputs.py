"""Every column that a clock may read besides age and sex, with its words and unit.

NaN is unknown in all of them. A diagnosis or a drug is 1 or 0.
"""

import tomllib
from dataclasses import dataclass
from pathlib import Path

from tgage_jobs.catalogue.measures import MEASURES

YES_OR_NO = "0 no, 1 yes"


@dataclass(frozen=True)
class Input:
    """The inputs of a `panel` tend to be missing together."""

    label: str
    unit: str
    panel: str
    is_lab: bool = False
    icd10: tuple[str, ...] = ()  # Of a diagnosis: the beginnings of its codes.


def _input(panel: str, label: str, unit: str = "", icd10: str = "", measure: str = "") -> Input:
    if not measure:
        return Input(label, unit or YES_OR_NO, panel, icd10=tuple(icd10.split()))
    # A trend goes missing with its measure.
    of = MEASURES[measure]
    return Input(label, unit or of.unit, of.panel, of.is_lab)


_SECTIONS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))

INPUTS = {
    name: Input(measure.label, measure.unit or measure.scale, measure.panel, measure.is_lab)
    for name, measure in MEASURES.items()
} | {
    name: _input(section, **entry)
    for section, entries in _SECTIONS.items()
    for name, entry in entries.items()
}
# The measure that each trend is a change in.
TRENDS: dict[str, str] = {name: entry["measure"] for name, entry in _SECTIONS["trends"].items()}
# The inputs that come from each of the mirror's optional relations.
FEEDS = {feed: tuple(_SECTIONS[feed]) for feed in ("diagnoses", "medications", "transfers")}
