"""The true law of mortality.

A resident's hazard is a Gompertz hazard in age, by sex, times a multiplier of three parts:

    BACKGROUND + frailty + DECLINE_EXCESS (once a decline has begun)

A fixed frailty would flatten the cohort's curve as the frail die off, and a Cox fit on age would
overstate MRDT. Here health worsens at just the pace that makes up for those deaths. In units of
exposure x, the Gompertz cumulative hazard, a Gamma(k, s) frailty grows by exp(s x), and declines
begin at the rate `declining * DECLINE_EXCESS`. The survivors' multipliers then keep one
distribution, with mean 1, at every age and length of stay. So the Gompertz curve is exactly the
hazard given age and sex alone, and `TRUE_MRDT` is what a Cox fit estimates.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tgage_jobs.clocks.interface import DAYS_PER_YEAR

TRUE_MRDT = {"F": 7.5, "M": 8.5}
HAZARD_AT_80 = {"F": 0.036, "M": 0.052}  # A year. Set so that about 23% die, as in the paper.
BACKGROUND = 0.12
FRAILTY_SHAPE = 0.8
DECLINE_EXCESS = 3.0


class Gompertz:
    """The hazard from age and sex alone, for each row of residents."""

    def __init__(self, residents: pd.DataFrame) -> None:
        female = residents["female"].to_numpy()
        self.mrdt = np.where(female, TRUE_MRDT["F"], TRUE_MRDT["M"])
        self._slope = np.log(2) / self.mrdt
        self._at_80 = np.where(female, HAZARD_AT_80["F"], HAZARD_AT_80["M"])
        self._born = residents["born"].to_numpy()

    def hazard(self, day: np.ndarray) -> np.ndarray:
        return self._at_80 * np.exp(self._slope * ((day - self._born) / DAYS_PER_YEAR - 80))

    def exposure(self, start: np.ndarray, end: np.ndarray) -> np.ndarray:
        return (self.hazard(end) - self.hazard(start)) / self._slope

    def day_of_exposure(self, start: np.ndarray, exposure: np.ndarray) -> np.ndarray:
        years = np.log1p(self._slope * exposure / self.hazard(start)) / self._slope
        return start + np.ceil(years * DAYS_PER_YEAR)


@dataclass(frozen=True)
class HealthLaw:
    """How the multiplier is distributed, and how it moves."""

    declining: float

    @property
    def onset_rate(self) -> float:
        return self.declining * DECLINE_EXCESS

    @property
    def frailty_scale(self) -> float:
        return (1 - BACKGROUND - self.onset_rate) / FRAILTY_SHAPE

    def draw(self, residents: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
        """Add `frailty` at first admission, and the days of `onset` and `death`, however late."""
        count, scale = len(residents), self.frailty_scale
        gompertz, admitted = Gompertz(residents), residents["admitted"].to_numpy()
        frailty = rng.gamma(FRAILTY_SHAPE, scale, count)
        arrives_declining = rng.random(count) < self.declining
        onset, background, frail, decline = rng.exponential(size=(4, count))
        with np.errstate(divide="ignore"):  # With no declines, the onset never comes.
            to_onset = np.where(arrives_declining, 0, onset / self.onset_rate)
        to_death = np.minimum.reduce(
            [
                background / BACKGROUND,
                np.log1p(scale * frail / frailty) / scale,
                to_onset + decline / DECLINE_EXCESS,
            ]
        )
        return residents.assign(
            frailty=frailty,
            onset=gompertz.day_of_exposure(admitted, to_onset)
            - arrives_declining * rng.integers(30, 365, count),
            death=gompertz.day_of_exposure(admitted, to_death),
        )

    def frailty(self, residents: pd.DataFrame, day: np.ndarray) -> np.ndarray:
        exposure = Gompertz(residents).exposure(residents["admitted"].to_numpy(), day)
        return residents["frailty"].to_numpy() * np.exp(self.frailty_scale * exposure)

    def ill_health(self, residents: pd.DataFrame, day: np.ndarray) -> np.ndarray:
        """What the measures show of frailty: the log multiplier, with mean near 0 and SD near 1."""
        return (np.log(BACKGROUND + self.frailty(residents, day)) + 0.6) / 0.85

    def multiplier(self, residents: pd.DataFrame, day: np.ndarray) -> np.ndarray:
        declined = residents["onset"].to_numpy() <= day
        return BACKGROUND + self.frailty(residents, day) + DECLINE_EXCESS * declined

    def risk(self, residents: pd.DataFrame, day: np.ndarray, exposure: np.ndarray) -> np.ndarray:
        """Of death within an exposure from `day`. A future decline counts only as a chance."""
        scale, rate = self.frailty_scale, self.onset_rate
        from_frailty = self.frailty(residents, day) * np.expm1(scale * exposure) / scale
        once_begun = np.exp(-DECLINE_EXCESS * exposure)
        before = (DECLINE_EXCESS * np.exp(-rate * exposure) - rate * once_begun) / (
            DECLINE_EXCESS - rate
        )
        survives_decline = np.where(residents["onset"].to_numpy() <= day, once_begun, before)
        return 1 - np.exp(-BACKGROUND * exposure - from_frailty) * survives_decline
