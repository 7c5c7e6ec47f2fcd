"""The age-gap paper's study: three random splits, and the clock beside its three baselines."""

from dataclasses import replace
from importlib.metadata import version

import pandas as pd

from tgage_jobs.clocks.age_gap.health import died_of_external_cause
from tgage_jobs.clocks.age_gap.presets import Choices
from tgage_jobs.clocks.censoring import count_deaths
from tgage_jobs.clocks.devices import training_device
from tgage_jobs.clocks.gate import refuse_stopped_deaths
from tgage_jobs.errors import TGAgeError
from tgage_jobs.evaluation.age_gap import sections
from tgage_jobs.evaluation.age_gap.splits import run_split
from tgage_jobs.evaluation.age_gap.tables import each_resident_once
from tgage_jobs.evaluation.report import FEWEST_SHOWN, Report
from tgage_jobs.jobs.lifecycle import runtime
from tgage_jobs.jobs.studies import Request
from tgage_jobs.jobs.studies.cautions import cohort_cautions
from tgage_jobs.progress import track
from tgage_jobs.warehouse.cohort import extract_cohort
from tgage_jobs.warehouse.servers import Warehouse

SPLITS = 3


def run(warehouse: Warehouse, request: Request) -> Report:
    if request.test_from or request.complete_only or request.backbone or request.slow_too:
        raise TGAgeError(
            "The age-gap study splits residents at random and fits all its models. Leave out "
            "--test-from, --complete-only, --backbone and --all."
        )
    settings, choices = warehouse.settings, replace(Choices(), **request.choices)
    device = training_device(runtime(settings))
    cohort = extract_cohort(warehouse, request.as_of)
    refuse_stopped_deaths(cohort.encounters)
    is_external = died_of_external_cause(cohort.rows)
    rows, external = cohort.rows[~is_external], count_deaths(cohort.rows[is_external])

    seeds = range(settings.seed, settings.seed + SPLITS)
    splits = [run_split(rows, choices, seed, device) for seed in track(seeds, "Splits")]
    gaps = pd.concat([split.gaps for split in splits], ignore_index=True)
    pooled = each_resident_once(gaps)
    summary, headline = sections.summary_section(gaps, settings.seed)
    parts = [
        summary,
        sections.health_section(pooled),
        sections.death_section(pooled),
        *([sections.grid_section(splits[0], choices, device)] if request.grid else []),
        sections.training_section(splits),
    ]
    facts = {
        "Records up to": str(request.as_of),
        "Residents": f"{rows['resident_id'].nunique():,}, with {count_deaths(rows):,} deaths. "
        f"{f'{external:,}' if external >= FEWEST_SHOWN else f'Under {FEWEST_SHOWN}'} more died "
        "of external causes, and are left out.",
        "Split": f"70/15/15 by resident, with the seeds {', '.join(map(str, seeds))}. A test "
        "resident counts once, at the first index date that can be scored.",
        "Model": f"The {choices.preset} preset, the {choices.features} feature set and the "
        f"{choices.population} population, on {device}. No stored model is read or changed.",
        "Settings": f"Minimum age {settings.min_age}, first index date {settings.landmark_days} "
        f"days after admission, TGAge {version('tgage')}.",
    }
    cautions = [
        *cohort_cautions(warehouse, rows),
        *(
            f"{name} was not fitted with seed {split.seed}. {why}"
            for split in splits
            for name, why in split.unfitted.items()
        ),
    ]
    return Report("The age gap on this cohort", parts, facts, cautions, headline)
