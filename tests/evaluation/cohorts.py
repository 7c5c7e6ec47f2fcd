"""Simulated cohorts in which everyone has all 24 measures."""

from datetime import date

import numpy as np

from tests.clocks.simulation import simulate
from tgage_jobs.catalogue import PAPER_MEASURES
from tgage_jobs.evaluation.held_out import Entry
from tgage_jobs.evaluation.split import make_folds


def fully_measured(residents, seed=0, **options):
    """Hemoglobin falls with age, so that age can be regressed. The other new measures are noise."""
    rows, rng = simulate(residents, seed, **options), np.random.default_rng([seed, 1])
    for name in PAPER_MEASURES:
        if rows[name].isna().all():
            rows[name] = rng.normal(50, 5, residents)
    rows["hemoglobin"] = 21 - rows.age / 10 + rng.normal(0, 0.4, residents)
    return rows.assign(race=None)


def one_fold(rows):
    return make_folds(rows, rows, date(2019, 1, 1), complete_only=False, seed=0)


def entry(name, score):
    return Entry(name, score.to_frame("score"))
