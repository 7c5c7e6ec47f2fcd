"""Cohorts drawn from a known hazard, so that a fit can be held against the truth."""

from pathlib import Path

import numpy as np
import pandas as pd

from tgage_jobs.catalogue.inputs import INPUTS
from tgage_jobs.clocks.interface import DAYS_PER_YEAR, Runtime

MRDT = {"F": 7.0, "M": 9.0}
END = pd.Timestamp("2024-12-31")
NO_WEIGHTS = Runtime(device="cpu", tabpfn_weights=str(Path(__file__).with_name("absent-v3.ckpt")))


def simulate(residents, seed=0, years=10, leaving=0.0, sick_leave=False, level=0.06):
    """One row a resident, admitted evenly over `years`, with a hazard that is constant in time.

    Frailty shows in `rdw`, `bun` and `pulse`; `sodium` and `bmi` are noise; the rest is missing.
    Follow-up ends early at the yearly rate `leaving`: at random, or, with `sick_leave`, mostly for
    the frail, who are then lost.
    """
    rng = np.random.default_rng(seed)
    sex = rng.choice(["F", "M"], residents)
    age = np.round(rng.uniform(65, 98, residents) * 12) / 12
    mrdt = np.where(sex == "F", MRDT["F"], MRDT["M"])
    rdw, bun, pulse, sodium, bmi = rng.normal(size=(5, residents))
    frailty = 0.55 * rdw + 0.4 * bun + 0.25 * pulse
    hazard = level * 2 ** ((age - 82) / mrdt) * np.exp(frailty + 0.3 * (sex == "M"))

    days_to_end = rng.integers(1, int(years * DAYS_PER_YEAR), residents)
    death = np.ceil(rng.exponential(DAYS_PER_YEAR / hazard))
    leaving_rate = leaving * (np.exp(frailty) if sick_leave else 1) + 1e-12
    leaves = np.ceil(rng.exponential(size=residents) * DAYS_PER_YEAR / leaving_rate)
    days = np.minimum(death, np.minimum(leaves, days_to_end))
    index_date = END - pd.to_timedelta(days_to_end, unit="D")
    return pd.DataFrame(
        dict.fromkeys(INPUTS, np.nan)
        | {
            "resident_id": [f"r{seed}-{number}" for number in range(residents)],
            "admitted_on": index_date,
            "index_date": index_date,
            "age": age,
            "sex": sex,
            "time": days / DAYS_PER_YEAR,
            "died": death == days,
            "lost": sick_leave & (leaves == days) & (death > days),
            "rdw": 14 + rdw,
            "bun": 22 * np.exp(0.3 * bun),
            "pulse": 74 + 9 * pulse,
            "sodium": 139 + 3 * sodium,
            "bmi": 26 + 4 * bmi,
            "true_risk": 1 - np.exp(-3 * hazard),
            "true_acceleration": frailty / np.log(2) * mrdt,
        }
    )


def day_ended(cohort):
    return cohort.index_date + pd.to_timedelta(np.round(cohort.time * DAYS_PER_YEAR), unit="D")


def censored_share(cohort):
    return (~cohort.died & (cohort.time < 3)).mean()
