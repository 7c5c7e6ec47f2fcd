"""Who the residents are, and when they come and go."""

import math

import numpy as np
import pandas as pd

from tgage_jobs.clocks.interface import DAYS_PER_YEAR
from tgage_jobs.feeds.synthetic.hazards import Gompertz, HealthLaw
from tgage_jobs.feeds.synthetic.parameters import Operator

FEMALE_SHARE = 0.646
STAY_SHAPE = 0.7  # A Weibull law: many short stays, and a few of many years.
RETURNING_SHARE = 0.035


def draw_residents(operator: Operator) -> pd.DataFrame:
    """One row a resident, indexed by number: `female`, `born`, `admitted`, and their health."""
    rng, count = operator.generator("residents"), operator.residents
    age = 18 + 84 * rng.beta(2.82, 1.243, count)  # The paper's mean of 76.3 and SD of 17.2.
    admitted = operator.last_day - np.floor(rng.random(count) * operator.years * DAYS_PER_YEAR)
    residents = pd.DataFrame(
        {
            "female": rng.random(count) < FEMALE_SHARE,
            "born": admitted - np.ceil(age * DAYS_PER_YEAR),
            "admitted": admitted,
        }
    )
    return HealthLaw(operator.declining).draw(residents, rng)


def draw_stays(operator: Operator, residents: pd.DataFrame) -> pd.DataFrame:
    """One row a stay, in order of resident and time, with the resident's columns.

    `end` is the day of discharge or death, and may be after `as_of`. `days` counts the days from
    `start` on which something can be recorded.
    """
    rng = operator.generator("stays")
    size = rng.lognormal(0, 0.35, operator.facilities)
    facility = rng.choice(operator.facilities, len(residents), p=size / size.sum())
    first = _with_end(
        operator,
        residents.assign(resident=residents.index, facility=facility, start=residents["admitted"]),
        rng,
    )
    returning = first[rng.random(len(first)) < RETURNING_SHARE]
    moves = rng.random(len(returning)) < 0.5
    next_door = (returning["facility"] + 1) % operator.facilities
    second = returning.assign(
        facility=np.where(moves, next_door, returning["facility"]),
        start=returning["end"] + np.where(moves, 0, rng.integers(3, 90, len(returning))),
    )
    second = second[(second["start"] < second["death"]) & (second["start"] <= operator.last_day)]
    stays = pd.concat([first, _with_end(operator, second, rng)])
    stays = stays.sort_values(["resident", "start"], ignore_index=True)

    start = stays["start"].to_numpy()
    hazard = Gompertz(stays).hazard(start) * HealthLaw(operator.declining).multiplier(stays, start)
    return stays.assign(
        days=(np.minimum(stays["end"], operator.last_day + 1) - start).astype(int),
        hospice=start + np.floor(rng.exponential(DAYS_PER_YEAR / (0.3 * hazard))),
    )


def _with_end(operator: Operator, stays: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    start = stays["start"].to_numpy()
    scale = operator.mean_stay_years * DAYS_PER_YEAR / math.gamma(1 + 1 / STAY_SHAPE)
    length = scale * rng.weibull(STAY_SHAPE, len(stays))
    if operator.leaving == "sick":
        length *= np.exp(-1.2 * HealthLaw(operator.declining).ill_health(stays, start))
        to_onset = np.maximum(stays["onset"].to_numpy() - start, 0)
        length = np.minimum(length, to_onset + rng.exponential(90, len(stays)))
    return stays.assign(end=np.minimum(start + 1 + np.floor(length), stays["death"]))
