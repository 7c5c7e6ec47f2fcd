"""The studies that `tgage evaluate` runs. A module is imported only when it is used.

A study's module has `run(warehouse, request) -> Report`.
"""

from dataclasses import dataclass, field
from datetime import date

STUDIES = {
    "tgage": "tgage_jobs.jobs.studies.tgage",
    "age-gap": "tgage_jobs.jobs.studies.age_gap",
}
DEFAULT_STUDY = "tgage"


@dataclass(frozen=True)
class Request:
    """What was asked for. With no `test_from`, a study cross-validates by resident."""

    as_of: date
    test_from: date | None = None
    complete_only: bool = False
    slow_too: bool = False
    backbone: str | None = None
    # For the age-gap study: fields of `Choices`, and whether to try every population and set.
    choices: dict[str, str] = field(default_factory=dict)
    grid: bool = False
