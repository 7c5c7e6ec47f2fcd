"""A refit's candidate: fitted without the held-out residents, and measured on them."""

import logging
from typing import Any

import numpy as np
import pandas as pd

from tgage_jobs.catalogue import MEASURES
from tgage_jobs.clocks.calibration import observed_over_expected, recent_spans
from tgage_jobs.clocks.censoring import MIN_DEATHS, MORE_DEATHS, count_deaths, counts
from tgage_jobs.clocks.devices import training_device
from tgage_jobs.clocks.holdout import held_out, sample_residents
from tgage_jobs.clocks.interface import Clock, Runtime
from tgage_jobs.clocks.registry import SLOW_BACKBONES, Candidate, clock_module, fit_clock
from tgage_jobs.clocks.risk_clock import RISK_COLUMNS, reasons
from tgage_jobs.errors import TooFewDeathsError, WeightsUnavailableError
from tgage_jobs.evaluation.bootstrap import paired_bootstrap
from tgage_jobs.evaluation.metrics import concordance_at_equal_age, concordance_within_sex
from tgage_jobs.progress import track

log = logging.getLogger(__name__)

TRAINING_ROWS = 300_000  # Bounds memory. Models this small gain next to nothing from more.
JUDGED_ROWS = 20_000
JUDGED_ROWS_IF_SLOW = 1_500
JUDGED_DEATHS = 300  # Where deaths are rare, the sample grows until it should hold this many.
_OUTCOME = ["resident_id", "died"]


def fit_candidate(
    clock_name: str,
    cohort: pd.DataFrame,
    mrdt: dict[str, float],
    *,
    backbone: str | None,
    active: Clock | None,
    seed: int,
    runtime: Runtime,
) -> Candidate:
    """Fit on four fifths of the residents, and gather on the rest what the gate needs.

    `backbone` forces one. Otherwise the active model's, or at first the clock's preferred one,
    stays unless another clearly leads it. Each note is also logged, once, as soon as it is known.
    """
    held = held_out(cohort["resident_id"])
    _refuse_few_deaths(clock_name, cohort.loc[held, _OUTCOME], "held-out residents")
    required = backbone or (active.backbone_name if active else None)
    notes: list[str] = []

    fitted: list[Candidate] = []
    is_measured = pd.isna(reasons(cohort, tuple(MEASURES), fewest=1))
    training = _sample(cohort, ~held & is_measured, TRAINING_ROWS, seed)
    names = (backbone,) if backbone else clock_module(clock_name).BACKBONES or (None,)
    for name in names:
        if name != required and _is_too_slow(clock_name, name, runtime):
            _note(notes, f"With no GPU, {clock_name} runs on {name} only if --backbone asks.")
            continue
        try:
            fitted.append(
                fit_clock(clock_name, training, mrdt, backbone=name, seed=seed, runtime=runtime)
            )
        except (WeightsUnavailableError, TooFewDeathsError) as error:
            if name == required or (name == names[-1] and not fitted):
                raise
            _note(notes, f"The {name} backbone was not used. {error}")
    fitted.sort(key=lambda candidate: candidate.clock.backbone_name != required)
    clocks = [candidate.clock for candidate in fitted]

    rows = _rows_to_judge(cohort, held, [*clocks, active] if active else clocks, seed)
    scores = [clock.score(rows) for clock in track(clocks, "Scoring held-out residents")]
    scorable = scores[0]["reason"].isna()
    rows, scores = rows[scorable], [score[scorable] for score in scores]
    _refuse_few_deaths(clock_name, rows, "held-out residents who can be scored")

    best = _choose(clocks, rows, scores, seed, notes)
    for note in fitted[best].notes:
        _note(notes, note)

    evidence = {
        "cohort": counts(cohort),
        **fitted[best].evidence,
        **_on_its_own(rows, scores[best], seed),
        "active": _against_active(rows, scores[best], active, notes) if active else None,
    }
    if getattr(clock_module(clock_name), "GATED_AT_EQUAL_AGE", False):
        gaps = {"gap": scores[best]["age_acceleration"]}
        draws = paired_bootstrap(concordance_at_equal_age, rows, gaps, seed)
        evidence["c_index_at_equal_age"] = draws.of("gap")._asdict()
    return Candidate(clocks[best], evidence, notes)


def _is_too_slow(clock_name: str, backbone: str | None, runtime: Runtime) -> bool:
    is_wide = getattr(clock_module(clock_name), "IS_WIDE", False)
    return is_wide and backbone in SLOW_BACKBONES and training_device(runtime) == "cpu"


def _rows_to_judge(
    cohort: pd.DataFrame, held: np.ndarray, clocks: list[Clock], seed: int
) -> pd.DataFrame:
    slow = any(clock.backbone_name in SLOW_BACKBONES for clock in clocks)
    size = JUDGED_ROWS_IF_SLOW if slow else JUDGED_ROWS
    # Rows that cannot be scored must not use up the sample.
    held = held & pd.isna(reasons(cohort, clocks[0].inputs, fewest=1))
    deaths = count_deaths(cohort.loc[held, _OUTCOME])
    size = max(size, JUDGED_DEATHS * int(held.sum()) // max(deaths, 1))
    return _sample(cohort, held, size, seed).reset_index(drop=True)


def _sample(cohort: pd.DataFrame, among: np.ndarray, size: int, seed: int) -> pd.DataFrame:
    """Copies only the rows that are drawn."""
    residents = cohort[["resident_id"]].reset_index(drop=True)
    return cohort.iloc[sample_residents(residents[among], size, seed).index]


def _choose(
    clocks: list[Clock], rows: pd.DataFrame, scores: list[pd.DataFrame], seed: int, notes: list[str]
) -> int:
    """The first clock's position, unless the interval of another's lead over it excludes zero."""
    best = 0
    for rival in range(1, len(clocks)):
        ages = {"rival": scores[rival]["biological_age"], "best": scores[best]["biological_age"]}
        lead = paired_bootstrap(concordance_within_sex, rows, ages, seed).lead("rival", "best")
        winner = rival if lead.low > 0 else best
        _note(
            notes,
            f"The backbone is {clocks[winner].backbone_name}: the held-out C-index of "
            f"{clocks[rival].backbone_name} minus that of {clocks[best].backbone_name} is {lead}.",
        )
        best = winner
    return best


def _on_its_own(rows: pd.DataFrame, scores: pd.DataFrame, seed: int) -> dict[str, Any]:
    ages = {"candidate": scores["biological_age"], "age": rows["age"]}
    c_index = paired_bootstrap(concordance_within_sex, rows, ages, seed)
    risks = scores[RISK_COLUMNS].to_numpy(float)
    return {
        "held_out": counts(rows),
        "c_index": c_index.of("candidate")._asdict(),
        "c_index_of_age": c_index.of("age")._asdict(),
        "lead_over_age": c_index.lead("candidate", "age")._asdict(),
        "observed_over_expected": (
            None if np.isnan(risks).all() else observed_over_expected(recent_spans(rows), risks)
        ),
    }


def _against_active(
    rows: pd.DataFrame, scores: pd.DataFrame, active: Clock, notes: list[str]
) -> dict[str, float] | None:
    """On the rows that both can score, if those hold enough deaths to tell."""
    try:
        before = active.score(rows)
    except WeightsUnavailableError as error:
        # Otherwise a site that has lost TabPFN's weights could never move to another backbone.
        _note(notes, f"The active model was not compared. {error}")
        return None
    both = before["reason"].isna()
    if count_deaths(rows[both]) < MIN_DEATHS:
        _note(notes, "The active model was not compared: it scores too few held-out residents.")
        return None
    new, old = (score.loc[both, "biological_age"].to_numpy() for score in (scores, before))
    return {
        "c_index": concordance_within_sex(rows[both], old),
        "c_index_of_candidate": concordance_within_sex(rows[both], new),
        "mean_shift_years": float(np.mean(new - old)),
        "median_move_years": float(np.median(np.abs(new - old))),
        "p95_move_years": float(np.quantile(np.abs(new - old), 0.95)),
    }


def _refuse_few_deaths(clock_name: str, rows: pd.DataFrame, who: str) -> None:
    if (deaths := count_deaths(rows)) < MIN_DEATHS:
        raise TooFewDeathsError(
            f"Cannot judge a {clock_name} model: {deaths:,} deaths among the "
            f"{rows['resident_id'].nunique():,} {who} (a fifth of all are held out), "
            f"and {MIN_DEATHS} are needed. {MORE_DEATHS}"
        )


def _note(notes: list[str], sentence: str) -> None:
    log.warning("%s", sentence)
    notes.append(sentence)
