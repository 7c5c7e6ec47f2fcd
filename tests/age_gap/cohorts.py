"""A simulated cohort with what the age-gap model needs besides."""

from dataclasses import replace

import numpy as np

from tests.clocks.simulation import simulate
from tgage_jobs.clocks.age_gap.presets import PRESETS

QUICK = replace(PRESETS["small"], epochs=4, batch=300, rows_an_epoch=(3_000, 3_000))


def cohort(residents, seed=0):
    """Glucose and pressure have nothing to do with death here: only the contrast can teach them."""
    rng = np.random.default_rng([seed, 1])
    return simulate(residents, seed, level=0.12).assign(
        hba1c=rng.normal(5.7, 0.6, residents),
        sbp=rng.normal(122, 14, residents),
        death_cause=None,
    )
