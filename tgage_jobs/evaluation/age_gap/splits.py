"""Fits every model on a 70/15/15 split, and gathers its gaps for the residents it never saw."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
import pandas as pd

from tgage_jobs.clocks.age_gap.adjustment import fit_adjustment
from tgage_jobs.clocks.age_gap.fitting import (
    FittedGaps,
    choose_features,
    fit_gaps,
    fit_years,
    scorable,
    split_residents,
)
from tgage_jobs.clocks.age_gap.health import in_population
from tgage_jobs.clocks.age_gap.presets import FEATURE_SETS, POPULATIONS, Choices
from tgage_jobs.clocks.censoring import MORE_DEATHS, count_deaths
from tgage_jobs.clocks.holdout import sample_residents
from tgage_jobs.clocks.mrdt import SEXES
from tgage_jobs.errors import TGAgeError, TooFewDeathsError
from tgage_jobs.evaluation.age_gap import baselines
from tgage_jobs.evaluation.report import FEWEST_SHOWN
from tgage_jobs.evaluation.split import first_of_each_resident
from tgage_jobs.progress import track

SHARES = (70, 15, 15)
OURS = "age_gap"
BASELINES = {"kdm": baselines.kdm, "ca_cluster": baselines.ca_cluster, "dnn": baselines.dnn}
_BASELINE_ROWS = 50_000


@dataclass(frozen=True, eq=False)
class Split:
    """`gaps` has a row for each model and test resident, with `model`, `seed`, `gap` and `years`.

    `years` is the model's biological age less age. `gap` is in deviations at one's age, by the
    same adjustment for every model. `unfitted` says why a baseline has no rows.
    """

    seed: int
    training: pd.DataFrame
    validation: pd.DataFrame
    test: pd.DataFrame
    fitted: FittedGaps
    gaps: pd.DataFrame
    unfitted: dict[str, str]


def run_split(rows: pd.DataFrame, choices: Choices, seed: int, device: str) -> Split:
    training, validation, test = split_residents(rows, SHARES, seed)
    fitted = fit_gaps(training, validation, choices, seed, device)
    years = fit_years(fitted, pd.concat([training, validation]), seed)
    test = first_of_each_resident(scorable(test, fitted.features))
    _refuse_few_deaths(test)
    ours = _with_gaps(test, fitted)
    found = {OURS: ours.assign(years=ours["gap"] * ours["sex"].map(years).astype(float))}

    taught = scorable(training, fitted.features)
    taught = sample_residents(
        taught[in_population(taught, choices.population)], _BASELINE_ROWS, seed
    )
    unfitted = {}
    for name in track(BASELINES, "Fitting the baselines"):
        try:
            # As in the paper, KDM keeps to a few markers: it takes them to be independent.
            inputs = (
                choose_features(training, "morbidity", seed) if name == "kdm" else fitted.features
            )
            found[name] = pd.concat(_baseline_gaps(name, inputs, taught, test, seed))
        except TGAgeError as error:
            unfitted[name] = str(error)
    gaps = pd.concat([each.assign(model=name, seed=seed) for name, each in found.items()])
    return Split(seed, training, validation, test, fitted, gaps.reset_index(drop=True), unfitted)


def grid(
    split: Split, chosen: Choices, device: str
) -> Iterator[tuple[Choices, pd.DataFrame | str]]:
    """For each population and feature set: the split's test rows with a `gap`, or why not."""
    cells = product(POPULATIONS, FEATURE_SETS)
    for population, features in track(cells, "Populations and feature sets"):
        choices = replace(chosen, population=population, features=features)
        try:
            fitted = split.fitted
            if choices != chosen:
                fitted = fit_gaps(split.training, split.validation, choices, split.seed, device)
            yield choices, _with_gaps(scorable(split.test, fitted.features), fitted)
        except TGAgeError as error:
            yield choices, str(error)


def _refuse_few_deaths(test: pd.DataFrame) -> None:
    for sex, who in SEXES.items():
        if (deaths := count_deaths(test[test["sex"] == sex])) < FEWEST_SHOWN:
            raise TooFewDeathsError(
                f"Cannot evaluate: {deaths} deaths among the {who} of a test split, and "
                f"{FEWEST_SHOWN} are needed. {MORE_DEATHS}"
            )


def _with_gaps(test: pd.DataFrame, fitted: FittedGaps) -> pd.DataFrame:
    by_sex = [(test[test["sex"] == sex], model) for sex, model in fitted.models.items()]
    return pd.concat([own.assign(gap=model.gaps(own)) for own, model in by_sex])


def _baseline_gaps(
    name: str, inputs: tuple[str, ...], taught: pd.DataFrame, test: pd.DataFrame, seed: int
) -> Iterator[pd.DataFrame]:
    for sex, own in test.groupby("sex", observed=True):
        rows = taught[taught["sex"] == sex]
        predict = BASELINES[name](rows, inputs, seed)
        seen, years = (predict(each) - np.asarray(each["age"], float) for each in (rows, own))
        yield own.assign(years=years, gap=fit_adjustment(seen, rows["age"])(years, own["age"]))
