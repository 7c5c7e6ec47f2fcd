"""Fits a gap model for each sex: who trains it, on which features, and what a gap is worth."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tgage_jobs.catalogue import MEASURES
from tgage_jobs.clocks.age_gap import features
from tgage_jobs.clocks.age_gap.adjustment import fit_adjustment, years_per_deviation
from tgage_jobs.clocks.age_gap.health import in_population
from tgage_jobs.clocks.age_gap.model import GapModel, raw_gaps
from tgage_jobs.clocks.age_gap.presets import PRESETS, Choices, Preset
from tgage_jobs.clocks.age_gap.scaling import fit_scaling
from tgage_jobs.clocks.age_gap.training import train
from tgage_jobs.clocks.censoring import MIN_DEATHS, MORE_DEATHS, count_deaths, counts
from tgage_jobs.clocks.holdout import sample_residents
from tgage_jobs.clocks.mrdt import SEXES
from tgage_jobs.clocks.risk_clock import MIN_MEASURES, reasons
from tgage_jobs.errors import TGAgeError, TooFewDeathsError

FEWEST_TRAINING, FEWEST_VALIDATING = 100, 20
_ROWS_FOR_REGRESSIONS = 20_000


@dataclass(frozen=True, eq=False)
class FittedGaps:
    """`models` and `record` are by sex. The record is JSON, and names nobody."""

    features: tuple[str, ...]
    models: dict[str, GapModel]
    record: dict[str, dict]


def split_residents(rows: pd.DataFrame, shares: Sequence[float], seed: int) -> list[pd.DataFrame]:
    resident, ids = pd.factorize(rows["resident_id"], sort=True)
    place = np.random.default_rng(seed).permutation(len(ids))[resident] / max(len(ids), 1)
    part = np.searchsorted(np.cumsum(shares)[:-1] / sum(shares), place, side="right")
    return [rows[part == number] for number in range(len(shares))]


def scorable(rows: pd.DataFrame, inputs: Sequence[str]) -> pd.DataFrame:
    return rows[pd.isna(reasons(rows, tuple(inputs)))]


def fit_gaps(
    training: pd.DataFrame, validation: pd.DataFrame, choices: Choices, seed: int, device: str
) -> FittedGaps:
    chosen = choose_features(training, choices.features, seed)
    training, validation = scorable(training, chosen), scorable(validation, chosen)
    # Both sexes are checked before either is trained, so that a refusal costs no wait.
    parts = {sex: _taught_by(training, validation, sex, choices.population) for sex in SEXES}
    models, record = {}, {}
    for sex, (taught, judged) in parts.items():
        preset = PRESETS[choices.preset]
        models[sex], history = _fit_one(taught, judged, chosen, preset, seed, device)
        record[sex] = {
            **counts(taught),
            "epochs": len(history),
            "best_epoch": int(np.argmin(history)) + 1,
            "validation_losses": [round(loss, 4) for loss in history],
        }
    return FittedGaps(chosen, models, record)


def choose_features(training: pd.DataFrame, feature_set: str, seed: int) -> tuple[str, ...]:
    chosen = features.choose(scorable(training, tuple(MEASURES)), feature_set, seed)
    if (found := len(MEASURES.keys() & chosen)) < MIN_MEASURES:
        raise TGAgeError(
            f"Cannot fit age_gap: {found} measures of the {feature_set} feature set are known for "
            f"over half of the training rows, and {MIN_MEASURES} are needed. "
            + ("Load more observations." if feature_set == "entire" else "Try --features entire.")
        )
    return chosen


def fit_years(fitted: FittedGaps, rows: pd.DataFrame, seed: int) -> dict[str, float]:
    """By sex, the years in one deviation: from everyone, whichever population trained the gap."""
    rows, years = scorable(rows, fitted.features), {}
    for sex, who in SEXES.items():
        own = sample_residents(rows[rows["sex"] == sex], _ROWS_FOR_REGRESSIONS, seed)
        years[sex] = years_per_deviation(own, fitted.models[sex].gaps(own), who)
    return years


def _taught_by(
    training: pd.DataFrame, validation: pd.DataFrame, sex: str, population: str
) -> tuple[pd.DataFrame, pd.DataFrame]:
    own = [rows[rows["sex"] == sex] for rows in (training, validation)]
    if (deaths := count_deaths(own[0])) < MIN_DEATHS:
        raise TooFewDeathsError(
            f"Cannot fit age_gap for {SEXES[sex]}: {deaths} deaths among the training residents "
            f"with {MIN_MEASURES} or more measures, and {MIN_DEATHS} are needed. {MORE_DEATHS}"
        )
    taught, judged = (rows[in_population(rows, population)] for rows in own)
    found = taught["resident_id"].nunique(), judged["resident_id"].nunique()
    if found[0] < FEWEST_TRAINING or found[1] < FEWEST_VALIDATING:
        raise TGAgeError(
            f"Cannot fit age_gap for {SEXES[sex]}: the {population} population has {found[0]} to "
            f"train on and {found[1]} to validate on, and {FEWEST_TRAINING} and "
            f"{FEWEST_VALIDATING} are needed. "
            + ("Load earlier stays." if population == "entire" else "Try --population entire.")
        )
    return taught, judged


def _fit_one(
    taught: pd.DataFrame,
    judged: pd.DataFrame,
    chosen: tuple[str, ...],
    preset: Preset,
    seed: int,
    device: str,
) -> tuple[GapModel, list[float]]:
    scaling = fit_scaling(taught, ("age", *chosen))
    network, history = train(taught, judged, scaling, preset, seed, device)
    network, sample = network.double(), sample_residents(taught, _ROWS_FOR_REGRESSIONS, seed)
    adjustment = fit_adjustment(raw_gaps(network, scaling(sample)), sample["age"])
    return GapModel(network, scaling, adjustment), history
