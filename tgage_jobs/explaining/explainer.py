"""What a refit learns about a clock, so that a night can explain it without running it again."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tgage_jobs.catalogue.inputs import INPUTS
from tgage_jobs.clocks.holdout import held_out
from tgage_jobs.clocks.interface import Clock, Runtime, Stored
from tgage_jobs.clocks.registry import SLOW_BACKBONES, Candidate, load_clock
from tgage_jobs.explaining.curves import Curves, fit_curves
from tgage_jobs.explaining.ranges import Ranges, best_measured, fit_ranges, with_gaps

TOP_BAND = 0.1
# Each of three sets of rows: as they come, well measured, and the same with gaps.
_ROWS = 5_000
_ROWS_IF_SLOW = 700
_FEWEST_ROWS = 200
_KEY = "explainer"


@dataclass(frozen=True, eq=False)
class Explainer:
    """`top_band` is the acceleration that a tenth of a site's training rows reach."""

    curves: Curves
    ranges: Ranges | None
    top_band: float | None


@dataclass(frozen=True, eq=False)
class ExplainedClock:
    """A clock that is stored together with its explainer, if it has one."""

    clock: Clock
    explainer: Explainer | None

    @property
    def name(self) -> str:
        return self.clock.name

    @property
    def backbone_name(self) -> str | None:
        return self.clock.backbone_name

    @property
    def inputs(self) -> tuple[str, ...]:
        return self.clock.inputs

    def score(self, rows: pd.DataFrame) -> pd.DataFrame:
        return self.clock.score(rows)

    def stored(self) -> Stored:
        stored, explainer = self.clock.stored(), self.explainer
        if explainer is None:
            return stored
        arrays = {
            f"{_KEY}.{part}.{name}": array
            for part, fitted in {"curves": explainer.curves, "ranges": explainer.ranges}.items()
            for name, array in (vars(fitted) if fitted else {}).items()
            if name != "inputs"
        }
        spec = {_KEY: {"top_band": explainer.top_band}}
        return Stored(stored.spec | spec, stored.arrays | arrays)


def load_explained(name: str, stored: Stored, runtime: Runtime) -> ExplainedClock:
    own = Stored(
        {key: value for key, value in stored.spec.items() if key != _KEY},
        {key: array for key, array in stored.arrays.items() if not key.startswith(_KEY)},
    )
    clock = load_clock(name, own, runtime)
    if _KEY not in stored.spec:
        return ExplainedClock(clock, None)
    curves, ranges = stored.arrays_of(f"{_KEY}.curves"), stored.arrays_of(f"{_KEY}.ranges")
    explainer = Explainer(
        Curves(clock.inputs, **curves),
        Ranges(clock.inputs, **ranges) if ranges else None,
        stored.spec[_KEY]["top_band"],
    )
    return ExplainedClock(clock, explainer)


def explained(
    candidate: Candidate, cohort: pd.DataFrame, seed: int, for_this_site: bool = True
) -> Candidate:
    """The candidate with an explainer, fitted on the cohort's training rows."""
    clock = candidate.clock
    inputs, rng = clock.inputs, np.random.default_rng([seed, 2])
    size = _ROWS_IF_SLOW if clock.backbone_name in SLOW_BACKBONES else _ROWS
    columns = ["age", "sex", *inputs]
    training = np.flatnonzero(~held_out(cohort["resident_id"]))
    pool = cohort.iloc[rng.permutation(training)[: 20 * _ROWS]].reset_index(drop=True)[columns]
    measures = [name for name in inputs if INPUTS[name].is_lab or INPUTS[name].panel == "vitals"]
    pool = pool[pool[measures].notna().any(axis=1)]
    usual = _scored(clock, pool[:size])
    if len(usual) < _FEWEST_ROWS:
        return candidate
    best = pool.iloc[best_measured(pool, inputs, 2 * _FEWEST_ROWS)[:size]]
    whole = _scored(clock, best)
    # Where well-measured rows are few, each serves several times, with other gaps.
    whole = whole.iloc[np.arange(size) % len(whole)].reset_index(drop=True)
    gapped = _scored(clock, with_gaps(whole, inputs, rng))

    rows = pd.concat([usual, whole, gapped], ignore_index=True)
    curves = fit_curves(rows, inputs, rows.age_acceleration.to_numpy())
    ranges = None
    if (gapped.count(axis=1) < whole.loc[gapped.index].count(axis=1)).sum() >= _FEWEST_ROWS:
        spreads = curves.years(whole).std(axis=0)
        ranges = fit_ranges(whole.loc[gapped.index], gapped, inputs, spreads)
    top_band = (
        round(float(usual.age_acceleration.quantile(1 - TOP_BAND)), 2) if for_this_site else None
    )
    remainder = usual.age_acceleration - curves.years(usual).sum(axis=1)
    figures = {"top_band": top_band, "median_driver_remainder": float(remainder.abs().median())}
    clock = ExplainedClock(clock, Explainer(curves, ranges, top_band))
    return Candidate(clock, candidate.evidence | figures, candidate.notes)


def _scored(clock: Clock, rows: pd.DataFrame) -> pd.DataFrame:
    scored = rows.assign(age_acceleration=clock.score(rows).age_acceleration)
    return scored[np.isfinite(scored.age_acceleration)]
