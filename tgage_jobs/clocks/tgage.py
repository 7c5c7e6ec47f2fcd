"""The paper's clock: its 24 measures, and R as the ratio of three-year risks (Eq. 12)."""

from functools import partial

import numpy as np

from tgage_jobs.catalogue import PAPER_MEASURES
from tgage_jobs.clocks import registry, risk_clock, risk_fitting

RECIPE = risk_clock.Recipe("tgage", PAPER_MEASURES, relative_risk=np.divide)

BACKBONES = tuple(registry.BACKBONES)
fit = partial(risk_fitting.fit, RECIPE)
load = partial(risk_clock.load, RECIPE)
