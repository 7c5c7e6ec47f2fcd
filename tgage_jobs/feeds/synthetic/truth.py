"""The right answers, to judge a clock by."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from tgage_jobs.clocks.interface import DAYS_PER_YEAR, HORIZONS
from tgage_jobs.feeds.synthetic.columns import dates, ids
from tgage_jobs.feeds.synthetic.hazards import TRUE_MRDT, Gompertz, HealthLaw
from tgage_jobs.feeds.synthetic.parameters import Operator
from tgage_jobs.feeds.synthetic.population import draw_residents


class Truth:
    """What the operator's mirror only hints at."""

    mrdt = TRUE_MRDT

    def __init__(self, operator: Operator) -> None:
        self._operator = operator
        residents = draw_residents(operator)
        self._residents = residents.set_axis(
            pd.Index(ids("R", residents.index).to_pandas(), name="resident_id")
        )

    def residents(self) -> pd.DataFrame:
        """By `resident_id`: `decline_onset` and `death_date` up to `as_of`, recorded or not."""
        onset, death = self._residents["onset"], self._residents["death"]
        last_day = self._operator.last_day
        days = {
            "decline_onset": dates(onset, where=onset <= np.minimum(death, last_day)),
            "death_date": dates(death, where=death <= last_day),
        }
        return pd.DataFrame(
            {name: pd.to_datetime(np.asarray(day)) for name, day in days.items()},
            index=self._residents.index,
        )

    def at(self, resident_ids: ArrayLike, on: object) -> pd.DataFrame:
        """A row for each resident, as if alive `on` one date, or each on a date of their own.

        The columns are `hazard_multiplier`, `declining`, `risk_1y` to `risk_3y`, the same from age
        and sex alone as `reference_risk_1y` to `reference_risk_3y`, and `age_acceleration`, which
        is log2(risk_3y / reference_risk_3y) * MRDT. A Series of ids lends its index.
        """
        wanted = pd.Series(resident_ids)
        residents = self._residents.loc[wanted.to_numpy()]
        day = np.asarray(on, dtype="datetime64[D]").astype(float)
        law, gompertz = HealthLaw(self._operator.declining), Gompertz(residents)
        truth = {
            "hazard_multiplier": law.multiplier(residents, day),
            "declining": residents["onset"].to_numpy() <= day,
        }
        for years in HORIZONS:
            exposure = gompertz.exposure(day, day + years * DAYS_PER_YEAR)
            truth[f"risk_{years}y"] = law.risk(residents, day, exposure)
            truth[f"reference_risk_{years}y"] = -np.expm1(-exposure)
        ratio = truth["risk_3y"] / truth["reference_risk_3y"]
        truth["age_acceleration"] = np.log2(ratio) * gompertz.mrdt
        return pd.DataFrame(truth, index=wanted.index)
