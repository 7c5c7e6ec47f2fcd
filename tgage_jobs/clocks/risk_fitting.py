"""Fits a risk clock: which rows and inputs teach it, and whether its risks can be shown."""

import pandas as pd

from tgage_jobs.catalogue import MEASURES
from tgage_jobs.catalogue.inputs import FEEDS, INPUTS
from tgage_jobs.clocks.calibration import fit_multiplier
from tgage_jobs.clocks.censoring import MIN_DEATHS, MORE_DEATHS, count_deaths, counts, lost_share
from tgage_jobs.clocks.interface import Runtime
from tgage_jobs.clocks.registry import SLOW_BACKBONES, Candidate, backbone_module
from tgage_jobs.clocks.risk_clock import MIN_MEASURES, Recipe, RiskClock, reasons
from tgage_jobs.errors import TooFewDeathsError

MIN_RESIDENTS_MEASURED = 50
MAX_LOST_SHARE = 0.2
RECALIBRATION_ROWS = 100_000
RECALIBRATION_ROWS_IF_SLOW = 1_000


def fit(
    recipe: Recipe,
    cohort: pd.DataFrame,
    mrdt: dict[str, float],
    backbone_name: str,
    seed: int,
    runtime: Runtime,
) -> Candidate:
    resident = pd.factorize(cohort["resident_id"])[0]
    inputs = tuple(
        name
        for name in recipe.inputs
        if len(pd.unique(resident[_has(cohort, name)])) >= MIN_RESIDENTS_MEASURED
    )
    is_scorable = pd.isna(reasons(cohort, inputs))
    rows = cohort if is_scorable.all() else cohort[is_scorable]
    deaths = count_deaths(rows)
    if deaths < MIN_DEATHS:
        raise TooFewDeathsError(
            f"Cannot fit {recipe.name}: {deaths:,} deaths among the "
            f"{rows['resident_id'].nunique():,} training residents with {MIN_MEASURES} or more "
            f"measures, and {MIN_DEATHS} are needed. {MORE_DEATHS}"
        )

    backbone = backbone_module(backbone_name).fit(rows, inputs, seed, runtime)

    notes = []
    unseen = [name for name in recipe.inputs if name not in inputs]
    # Single diagnoses and drugs would make a long list. The evidence has them.
    named = [name for name in unseen if name in MEASURES]
    named += [feed for feed, names in FEEDS.items() if set(names) <= set(unseen)]
    if named:
        notes.append(
            f"These do not count towards a {recipe.name} score, as fewer than "
            f"{MIN_RESIDENTS_MEASURED} training residents had them: {', '.join(named)}."
        )
    lost = lost_share(rows)
    if lost > MAX_LOST_SHARE:
        multiplier = None
        notes.append(
            f"Risks are left empty: {lost:.0%} of training rows end with a resident who left and "
            "whose death would not be known, so any risk would be too low. To get risks, fill "
            "resident.followed_until or set TGAGE_DEATHS_COMPLETE_THROUGH."
        )
    else:
        cap = RECALIBRATION_ROWS_IF_SLOW if backbone_name in SLOW_BACKBONES else RECALIBRATION_ROWS
        multiplier = fit_multiplier(backbone, rows, cap, seed)
    evidence = {
        "training": counts(rows),
        "unused_inputs": unseen,
        "lost_share": lost,
        "recalibration_multiplier": multiplier,
    }
    return Candidate(RiskClock(recipe, backbone, inputs, mrdt, multiplier), evidence, notes)


def _has(cohort: pd.DataFrame, name: str) -> pd.Series:
    """A value; or, of a diagnosis, a drug or a transfer, one that is not "none"."""
    return cohort[name] > 0 if INPUTS[name].panel in FEEDS else cohort[name].notna()
