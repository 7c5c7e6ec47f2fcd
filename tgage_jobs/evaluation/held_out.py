"""Fits a model on each fold, and gathers what it says of the rows that it never saw."""

import logging
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import pandas as pd
from lifelines.exceptions import ConvergenceError

from tgage_jobs.clocks.censoring import MORE_DEATHS, count_deaths
from tgage_jobs.clocks.holdout import sample_residents
from tgage_jobs.clocks.mrdt import SEXES
from tgage_jobs.errors import TGAgeError, TooFewDeathsError
from tgage_jobs.evaluation.discrimination import cox_scores
from tgage_jobs.evaluation.split import Fold
from tgage_jobs.progress import track

log = logging.getLogger(__name__)

NEEDS_ALL = "Not fitted, as it is slow. Add --all."
MIN_COX_DEATHS = 10
# Enough for one slope, and for intervals about ±0.02 wide where each row is costly.
_COX_ROWS, _COX_ROWS_IF_SLOW, _TEST_ROWS_IF_SLOW = 10_000, 1_500, 6_000

# From rows to a frame on their index, whose `output` is NaN where a row cannot be scored.
Scorer = Callable[[pd.DataFrame], pd.DataFrame]


@dataclass(frozen=True, eq=False)
class Entry:
    """One model's row in a table. With no `results`, the `note` says why there are none.

    `results` has what the scorer gave for the test rows, and `score`: its output's log hazard.
    """

    name: str
    results: pd.DataFrame | None = None
    note: str = ""
    backbone: str | None = None

    def beside(self, rows: pd.DataFrame) -> pd.DataFrame:
        """Those of the rows that it scored, with its results in place of their inputs."""
        rows = rows[["resident_id", "admitted_on", "index_date", "sex", "age", "time", "died"]]
        if self.results is None:
            return rows[:0]
        return rows.join(self.results.dropna(subset="score"), how="inner")


def held_out_entry(
    name: str,
    fit: Callable[[Fold], Scorer],
    folds: Sequence[Fold],
    seed: int,
    *,
    note: str = "",
    backbone: str | None = None,
    slow_to_score: bool = False,
) -> Entry:
    tested = sum(len(fold.test) for fold in folds)
    share = min(_TEST_ROWS_IF_SLOW / max(tested, 1), 1) if slow_to_score else 1
    cox_rows = _COX_ROWS_IF_SLOW if slow_to_score else _COX_ROWS
    results = []
    try:
        for fold in track([fold for fold in folds if len(fold.test)], f"Fitting {name}"):
            test = sample_residents(fold.test, round(share * len(fold.test)), seed)
            training = sample_residents(fold.training, cox_rows, seed)
            results.append(_results(fit(fold), training, test))
    except (TGAgeError, ModuleNotFoundError, ConvergenceError) as error:
        why = _why(error)
        log.warning("%s%s was not judged. %s", name, f" on {backbone}" if backbone else "", why)
        return Entry(name, note=why, backbone=backbone)
    if share < 1:
        note = f"{note} Judged on a random {share:.0%} of residents, as it is slow.".strip()
    return Entry(name, pd.concat(results), note, backbone)


def _results(scorer: Scorer, training: pd.DataFrame, test: pd.DataFrame) -> pd.DataFrame:
    outputs = scorer(training)["output"].dropna()
    training = training.loc[outputs.index]
    for sex, who in SEXES.items():
        own = training["sex"] == sex
        if count_deaths(training[own]) < MIN_COX_DEATHS:
            raise TooFewDeathsError(
                f"It scores fewer than {MIN_COX_DEATHS} {who} who died among the training rows. "
                f"{MORE_DEATHS}"
            )
        if outputs[own].nunique() == 1:
            raise TGAgeError(f"It is the same for all {who} in the training rows.")
    results = scorer(test)
    return results.assign(score=cox_scores(training, outputs, test, results["output"]))


def _why(error: Exception) -> str:
    if isinstance(error, ModuleNotFoundError):
        library = str(error.name).partition(".")[0]
        return f"It needs {library}. In TGAge's checkout, run: pip install '.[baselines]'"
    # A library's own message may quote a resident's values.
    return str(error) if isinstance(error, TGAgeError) else "Its Cox model did not converge."
