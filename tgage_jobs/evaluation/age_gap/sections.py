"""The study's report, section by section."""

from collections.abc import Sequence
from functools import partial

import pandas as pd

from tgage_jobs.clocks.age_gap import features
from tgage_jobs.clocks.age_gap.presets import Choices
from tgage_jobs.clocks.mrdt import SEXES
from tgage_jobs.evaluation.age_gap import morbidity, mortality, tables
from tgage_jobs.evaluation.age_gap.figures import gap_by_age
from tgage_jobs.evaluation.age_gap.splits import Split, grid
from tgage_jobs.evaluation.age_gap.tables import for_each
from tgage_jobs.evaluation.figures.canvas import BLUE, GREY, VERMILION
from tgage_jobs.evaluation.figures.survival import kaplan_meier
from tgage_jobs.evaluation.report import FEWEST_SHOWN, Figure, Section, Table

_Table = partial(Table, formats={"p": ".2g", "largest_p": ".2g"})
_ONCE = (
    "From here on the test sets are pooled, with each resident once. Groups of fewer than "
    f"{FEWEST_SHOWN} are left empty."
)
_COLOURS = {mortality.HEALTHY: BLUE, mortality.REFERENCE: GREY, mortality.UNHEALTHY: VERMILION}


def summary_section(gaps: pd.DataFrame, seed: int) -> tuple[Section, pd.DataFrame]:
    by_seed = for_each(gaps, tables.verdict, ["model", "sex", "seed"])
    summary = tables.over_seeds(by_seed)
    leads = for_each(tables.each_resident_once(gaps), partial(tables.leads, seed=seed), ["sex"])
    parts: list[str | Table] = [
        "Every model's gap is in standard deviations, after its training regression on age is "
        "taken away. All are tested on the same residents.",
        _Table(
            "summary",
            "The mean of the splits",
            summary,
            "The hazard ratio is for one deviation, adjusted for age. The C-index compares "
            "residents of one sex and five-year band. Years borne out is 1 where a year of "
            "the model's gap raises the hazard as much as a year of age.",
        ),
        _Table("by_seed", "Each split", by_seed),
        _Table(
            "leads",
            "The lead of age_gap in C-index at equal age",
            leads,
            "With paired 95% intervals, on the pooled test sets.",
        ),
    ]
    shown = ["model", "sex", "rises", "r_with_age", "hazard_ratio", "c_at_equal_age"]
    headline = summary[shown].assign(largest_p=summary["largest_p"].map("{:.1g}".format))
    return Section("Health, death and age", parts), headline


def health_section(gaps: pd.DataFrame) -> Section:
    bands = for_each(gaps, morbidity.by_age_band)
    caption = "p is Student's t-test against the group above."
    return Section(
        "The gap by health",
        [
            _ONCE,
            _Table(
                "health_groups", "By health group", for_each(gaps, morbidity.by_health), caption
            ),
            *(
                Figure(f"age_bands_{who}", f"By five-year age band: {who}", gap_by_age(own))
                for sex, who in SEXES.items()
                if len(own := bands[bands["sex"] == sex])
            ),
            _Table(
                "conditions",
                "By glucose, pressure, lipids, cardiovascular disease and cancer",
                for_each(gaps, morbidity.by_condition),
                f"{caption} The entire feature set has these diagnoses among its inputs.",
            ),
            _Table("age_bands", "By five-year age band", bands),
        ],
    )


def death_section(gaps: pd.DataFrame) -> Section:
    grouped = mortality.with_gap_groups(gaps)
    curves = [
        Figure(
            f"survival_{model}",
            f"Survival by gap: {model}",
            kaplan_meier(
                {who.capitalize(): own[own["sex"] == sex] for sex, who in SEXES.items()}, _COLOURS
            ),
        )
        for model, own in grouped.groupby("model", sort=False)
    ]
    return Section(
        "The gap and death",
        [
            *curves,
            _Table(
                "log_rank",
                "Log-rank tests at ±1",
                for_each(gaps, mortality.log_rank),
                "An outer group's p is against the reference. The reference's is for all three.",
            ),
            _Table(
                "time_to_death",
                "Regressions on the years to death, among those who died",
                for_each(gaps, mortality.time_to_death),
                "A late index date leaves time only for an early death, so the last line of each "
                "model adjusts for it.",
            ),
        ],
    )


def training_section(splits: Sequence[Split]) -> Section:
    first = splits[0]
    rows = pd.DataFrame(
        {"seed": split.seed, "sex": sex, **record}
        for split in splits
        for sex, record in split.fitted.record.items()
    ).drop(columns="validation_losses")
    usable = features.usable(first.training)
    relations = features.relations_to_age(first.training, usable, first.seed)
    return Section(
        "Training",
        [
            _Table("training", "Who trained each network, and for how long", rows),
            f"The first split's features: {', '.join(first.fitted.features)}.",
            f"Its base set: {', '.join(features.base_set(relations))}.",
            _Table(
                "features",
                "Each measure's relation to age, in the first split's training rows",
                relations.sort_values(["population", "rank"]),
            ),
        ],
    )


def grid_section(split: Split, choices: Choices, device: str) -> Section:
    table = tables.grid_table(grid(split, choices, device))
    caption = "On the first split. A gap of zero is the mean of the training population."
    return Section("Populations and feature sets", [_Table("grid", "age_gap", table, caption)])
