"""What kind of operator to make up."""

from dataclasses import dataclass
from datetime import date
from typing import Literal, get_args

import numpy as np

from tgage_jobs.errors import TGAgeError

Deaths = Literal["registry", "in_residence", "reported"]
Leaving = Literal["independent", "sick"]


@dataclass(frozen=True, kw_only=True)
class Operator:
    """The same parameters always give the same mirror. Nothing in it is dated after `as_of`.

    `deaths` says what the mirror knows:
        registry       every death, and `followed_until` is `as_of`
        in_residence   deaths up to 30 days after the last discharge; no `followed_until`
        reported       every death, but no `followed_until` to vouch for the living
    `leaving` is `independent` of health, or the `sick` leave soonest.
    """

    as_of: date
    residents: int = 8_000
    facilities: int = 12
    seed: int = 0
    years: float = 8.0  # First admissions are spread evenly over these.
    deaths: Deaths = "registry"
    leaving: Leaving = "independent"
    mean_stay_years: float = 1.6  # Unless death or `as_of` comes first.
    declining: float = 0.08  # The share of the living who are in a planted decline.
    vitals_every_days: int = 30
    with_labs: float = 0.6  # The share of stays whose labs reach the record.
    dirty: float = 0.01  # The share of observations that are spoiled.

    def __post_init__(self) -> None:
        for name in ("residents", "facilities", "years", "mean_stay_years", "vitals_every_days"):
            self._require(name, getattr(self, name) > 0, "above 0")
        for name, most in (("declining", 0.25), ("with_labs", 1), ("dirty", 1)):
            self._require(name, 0 <= getattr(self, name) <= most, f"from 0 to {most}")
        for name, choices in (("deaths", get_args(Deaths)), ("leaving", get_args(Leaving))):
            self._require(name, getattr(self, name) in choices, " or ".join(choices))
        self._require("seed", self.seed >= 0, "0 or more")

    @property
    def last_day(self) -> int:
        """`as_of`, as every day is counted in this package: since 1970-01-01."""
        return (self.as_of - date(1970, 1, 1)).days

    def generator(self, purpose: str, chunk: int = 0) -> np.random.Generator:
        """A stream for each purpose, so that a change of scenario keeps the same people."""
        return np.random.default_rng([self.seed, chunk, *purpose.encode()])

    @staticmethod
    def _require(name: str, holds: bool, expected: str) -> None:
        if not holds:
            raise TGAgeError(f"The synthetic operator's {name} must be {expected}.")
