"""What acceleration goes with: age (Figure 2), survival (Figure 3) and conditions (Table IV)."""

import textwrap
from collections.abc import Sequence

import pandas as pd

from tgage_jobs.clocks.censoring import count_deaths
from tgage_jobs.clocks.mrdt import SEXES
from tgage_jobs.evaluation.figures.ages import FEWEST_A_CELL, biological_against_chronological
from tgage_jobs.evaluation.figures.canvas import BLUE, GREY, VERMILION
from tgage_jobs.evaluation.figures.estimates import forest
from tgage_jobs.evaluation.figures.survival import kaplan_meier
from tgage_jobs.evaluation.held_out import Entry
from tgage_jobs.evaluation.report import FEWEST_SHOWN, Figure, Section, Table
from tgage_jobs.evaluation.split import first_of_each_resident
from tgage_jobs.evaluation.tables.conditions import (
    FALSE_DISCOVERY_RATE,
    LEAST_PREVALENCE,
    associations,
)

OLDER = 65
_GROUPS = {"Lowest quarter": BLUE, "Middle half": GREY, "Highest quarter": VERMILION}
_FEWEST_A_PANEL = 5 * FEWEST_SHOWN
_MOST_DRAWN = 30


def ages_section(test: pd.DataFrame, clocks: Sequence[Entry]) -> Section:
    parts: list[str | Table | Figure] = []
    lines = []
    for clock in clocks:
        panels = _by_sex(first_of_each_resident(clock.beside(test)))
        if not panels:
            parts.append(_why_not("Figure 2", clock))
            continue
        parts.append(
            Figure(
                f"biological_age_{clock.name}",
                f"Figure 2. {_named(clock)}",
                biological_against_chronological(panels),
                f"Each test resident once. Cells with fewer than {FEWEST_A_CELL} are left blank, "
                "but count towards r, which grows with the cohort's range of ages.",
            )
        )
        for who, rows in panels.items():
            r, acceleration = rows["age"].corr(rows["biological_age"]), rows["age_acceleration"]
            lines.append(
                [clock.name, who, len(rows), r, r**2, acceleration.mean(), acceleration.std()]
            )
    columns = [
        "clock",
        "sex",
        "residents",
        "r",
        "r_squared",
        "mean_acceleration",
        "sd_acceleration",
    ]
    parts.append(Table("correlation", "Correlation with age", pd.DataFrame(lines, columns=columns)))
    return Section("Biological against chronological age", parts)


def survival_section(test: pd.DataFrame, clocks: Sequence[Entry]) -> Section:
    parts: list[str | Table | Figure] = []
    lines = []
    for clock in clocks:
        older = first_of_each_resident(clock.beside(test[test["age"] >= OLDER]))
        panels = {who: _grouped(rows) for who, rows in _by_sex(older).items()}
        if not panels:
            parts.append(_why_not("Figure 3", clock))
            continue
        parts.append(
            Figure(
                f"survival_{clock.name}",
                f"Figure 3. {_named(clock)}",
                kaplan_meier(panels, _GROUPS),
                f"Each test resident of {OLDER} or over once, grouped by acceleration within "
                "their sex. Bands are 95% intervals.",
            )
        )
        lines += [
            [
                *(clock.name, who, group, len(own)),
                deaths if (deaths := count_deaths(own)) >= FEWEST_SHOWN else f"<{FEWEST_SHOWN}",
                *own[["age", "age_acceleration"]].mean(),
            ]
            for who, rows in panels.items()
            for group, own in rows.groupby("group", observed=True)
        ]
    columns = ["clock", "sex", "group", "residents", "deaths", "mean_age", "mean_acceleration"]
    parts.append(
        Table(
            "survival_groups",
            "The groups",
            pd.DataFrame(lines, columns=columns),
            "Where the mean ages are alike, it is not age that parts the curves.",
            formats={"mean_age": ".1f", "mean_acceleration": "+.1f"},
        )
    )
    return Section("Survival by acceleration", parts)


def conditions_section(test: pd.DataFrame, clock: Entry, has: pd.DataFrame) -> Section:
    rows = first_of_each_resident(clock.beside(test))
    if len(rows) < _FEWEST_A_PANEL:
        return Section("Conditions", [_why_not("Table IV", clock)])
    table = associations(rows, has)
    found = table[table["significant"]].drop(columns="significant")
    caption = (
        f"{len(found)} of {len(table)} conditions pass q < {FALSE_DISCOVERY_RATE} (Benjamini-"
        "Hochberg), and the file has them all. Beta is years of acceleration, adjusted for age, "
        f"sex and admission date, among {len(rows):,} test residents. {clock.name} does not see "
        "diagnoses. A condition is a category of AHRQ's Clinical Classifications Software, "
        f"recorded by the index date in at least {LEAST_PREVALENCE:.0%} of them."
    )
    if table.empty:
        caption = (
            f"No condition is recorded by the index date in {LEAST_PREVALENCE:.0%} of the test "
            f"residents and at least {FEWEST_SHOWN}. Check the mirror's diagnosis table."
        )
    formats = {"percent": ".1f", "p": ".1e", "q": ".1e"} | dict.fromkeys(
        ["beta", "low", "high"], ".2f"
    )
    title = f"Table IV. Conditions that go with acceleration, by {_named(clock)}"
    parts: list[Table | Figure] = [Table("conditions", title, table, caption, found, formats)]
    if len(table):
        drawn = table[:_MOST_DRAWN].sort_values("beta", ascending=False)
        drawn = drawn.rename(
            columns={"condition": "label", "beta": "estimate", "significant": "stands_out"}
        )
        drawn["label"] = [textwrap.shorten(label, 60, placeholder=" …") for label in drawn["label"]]
        drawing = forest(drawn, "Years of acceleration, adjusted", no_effect=0)
        caption = f"The {len(drawn)} with the lowest p. Blue passes q < {FALSE_DISCOVERY_RATE}."
        parts.append(Figure("conditions", "Acceleration by condition", drawing, caption))
    return Section("Conditions", parts)


def _by_sex(rows: pd.DataFrame) -> dict[str, pd.DataFrame]:
    sexes = {who.capitalize(): rows[rows["sex"] == sex] for sex, who in SEXES.items()}
    return {who: own for who, own in sexes.items() if len(own) >= _FEWEST_A_PANEL}


def _grouped(rows: pd.DataFrame) -> pd.DataFrame:
    ranks = rows["age_acceleration"].rank(method="first")
    return rows.assign(group=pd.qcut(ranks, [0, 0.25, 0.75, 1], labels=list(_GROUPS)))


def _named(clock: Entry) -> str:
    return f"{clock.name}, on {clock.backbone}" if clock.backbone else clock.name


def _why_not(what: str, clock: Entry) -> str:
    why = clock.note if clock.results is None else "It scored too few of these residents."
    return f"There is no {what} for {clock.name}. {why}"
