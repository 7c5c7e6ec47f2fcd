"""The same clock on the whole record, with R as the ratio of three-year cumulative hazards.

A ratio of risks saturates where the reference risk is high, so the oldest would never top a list.
"""

from functools import partial

import numpy as np

from tgage_jobs.catalogue.inputs import INPUTS
from tgage_jobs.clocks import registry, risk_clock, risk_fitting
from tgage_jobs.clocks.calibration import cumulative_hazards


def hazard_ratio(risk: np.ndarray, reference: np.ndarray) -> np.ndarray:
    return cumulative_hazards(risk) / cumulative_hazards(reference)


RECIPE = risk_clock.Recipe("tgage_plus", tuple(INPUTS), relative_risk=hazard_ratio)

BACKBONES = tuple(registry.BACKBONES)
# TabPFN's cost grows with the inputs, and these are four times the paper's.
IS_WIDE = True
fit = partial(risk_fitting.fit, RECIPE)
load = partial(risk_clock.load, RECIPE)
