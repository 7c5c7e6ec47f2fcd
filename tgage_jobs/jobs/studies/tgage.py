"""The TGAge paper's study, with every registered clock beside its baselines."""

from collections.abc import Iterator, Sequence
from importlib.metadata import version

import pandas as pd

from tgage_jobs.clocks.censoring import MORE_DEATHS, count_deaths
from tgage_jobs.clocks.gate import refuse_stopped_deaths
from tgage_jobs.clocks.mrdt import SEXES
from tgage_jobs.clocks.registry import CLOCKS
from tgage_jobs.clocks.risk_clock import MIN_MEASURES
from tgage_jobs.errors import TooFewDeathsError
from tgage_jobs.evaluation.baselines import baseline_entry, baselines
from tgage_jobs.evaluation.clock_entries import PAPER_CLOCK, ClockEntries
from tgage_jobs.evaluation.held_out import NEEDS_ALL, Entry
from tgage_jobs.evaluation.report import FEWEST_SHOWN, Report
from tgage_jobs.evaluation.sections import acceleration, beyond
from tgage_jobs.evaluation.sections.cohort import cohort_section
from tgage_jobs.evaluation.sections.ranking import ablation_section, ranking_section
from tgage_jobs.evaluation.split import Fold, count_measured, make_folds
from tgage_jobs.jobs.lifecycle import runtime
from tgage_jobs.jobs.studies import Request
from tgage_jobs.jobs.studies.cautions import cohort_cautions
from tgage_jobs.settings import Settings
from tgage_jobs.warehouse import promotions
from tgage_jobs.warehouse.diagnoses import cohort_diagnoses
from tgage_jobs.warehouse.servers import Warehouse
from tgage_jobs.warehouse.study_cohort import extract_study_cohort

_FEWEST_DEATHS = 2 * FEWEST_SHOWN


def run(warehouse: Warehouse, request: Request) -> Report:
    settings, seed = warehouse.settings, warehouse.settings.seed
    backbones = _in_use(warehouse, request)
    cohort = extract_study_cohort(warehouse, request.as_of)
    folds = make_folds(
        cohort.encounters, cohort.rows, request.test_from, request.complete_only, seed
    )
    test = pd.concat([fold.test for fold in folds])
    compared = test[count_measured(test) >= MIN_MEASURES]
    _refuse_few_deaths(folds, compared, request)
    refuse_stopped_deaths(cohort.encounters)
    diagnoses = cohort_diagnoses(warehouse, request.as_of, test)

    entries = ClockEntries(folds, seed, runtime(settings), request.slow_too)
    clocks = {name: entries.of(name, backbones[name]) for name in CLOCKS}
    rivals = [
        baseline_entry(baseline, folds, seed, request.slow_too)
        for baseline in baselines(settings.lmage_encoder, settings.device)
    ]
    other_backbones = entries.backbones(backbones[PAPER_CLOCK])
    aggregations = entries.aggregations(backbones[PAPER_CLOCK])

    each_clock = list(clocks.values())
    ranking, headline = ranking_section(compared, rivals, each_clock, seed)
    sections = [
        ranking,
        cohort_section(cohort.encounters, cohort.rows, cohort.left_out, folds, compared),
        acceleration.ages_section(test, each_clock),
        acceleration.survival_section(test, each_clock),
        acceleration.conditions_section(test, clocks[PAPER_CLOCK], diagnoses),
        ablation_section(compared, other_backbones, aggregations, seed),
        beyond.calibration_section(test, each_clock),
        beyond.subgroups_section(test, each_clock),
        beyond.coverage_section(test, each_clock, request.complete_only),
    ]
    facts = _facts(settings, request, folds, clocks[PAPER_CLOCK])
    cautions = [*cohort_cautions(warehouse, test), *_cautions(each_clock)]
    return Report("TGAge on this cohort", sections, facts, cautions, headline)


def _in_use(warehouse: Warehouse, request: Request) -> dict[str, str | None]:
    """The backbone to judge each clock on."""
    with warehouse.results("list the models") as connection:
        active = {name: model.backbone for name, model in promotions.active(connection).items()}
    return {name: request.backbone or active.get(name) for name in CLOCKS}


def _refuse_few_deaths(folds: Sequence[Fold], compared: pd.DataFrame, request: Request) -> None:
    measures = "all 24" if request.complete_only else f"{MIN_MEASURES} or more"
    if (deaths := count_deaths(compared)) < _FEWEST_DEATHS:
        steps = ["Give an earlier --test-from, or none."] * bool(request.test_from)
        steps += ["Leave out --complete-only."] * request.complete_only
        raise TooFewDeathsError(
            f"Cannot evaluate: {deaths} deaths among the {compared['resident_id'].nunique():,} "
            f"test residents with {measures} measures, and {_FEWEST_DEATHS} are needed. "
            + (" ".join(steps) or MORE_DEATHS)
        )
    for sex, who in SEXES.items():
        deaths = min(count_deaths(fold.training[fold.training["sex"] == sex]) for fold in folds)
        if deaths < _FEWEST_DEATHS:
            raise TooFewDeathsError(
                f"Cannot fit a model to judge: {deaths} deaths among the {who} who would train it, "
                f"and {_FEWEST_DEATHS} are needed. "
                + ("Give a later --test-from, or none." if request.test_from else MORE_DEATHS)
            )


def _facts(
    settings: Settings, request: Request, folds: Sequence[Fold], paper_clock: Entry
) -> dict[str, str]:
    split = f"{len(folds)}-fold cross-validation by resident."
    if request.test_from:
        split = (
            f"Trained on admissions before {request.test_from} and their deaths to date, as in "
            "the paper, and tested on other residents admitted since."
        )
    facts = {
        "Records up to": str(request.as_of),
        "Split": split,
        "Tested": "Rows with all 24 measures." if request.complete_only else "All rows.",
        "Models": "Fitted afresh for this report. No stored model is read or changed.",
        "Settings": f"Minimum age {settings.min_age}, first index date {settings.landmark_days} "
        f"days after admission, seed {settings.seed}, TGAge {version('tgage')}.",
    }
    if paper_clock.results is not None:
        mrdt = pd.DataFrame([fold.mrdt for fold in folds]).mean()
        facts["MRDT"] = f"{mrdt['F']:.2f} years for women and {mrdt['M']:.2f} for men."
    return facts


def _cautions(clocks: Sequence[Entry]) -> Iterator[str]:
    if unjudged := [c.name for c in clocks if c.results is None and c.note != NEEDS_ALL]:
        yield f"Not judged: {', '.join(unjudged)}. Table III says why."
