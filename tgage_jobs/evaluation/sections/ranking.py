"""How well each model ranks residents by time to death: Tables III and V, and the leads."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from tgage_jobs.evaluation.bootstrap import Interval
from tgage_jobs.evaluation.discrimination import FIGURES
from tgage_jobs.evaluation.figures.estimates import forest
from tgage_jobs.evaluation.held_out import Entry
from tgage_jobs.evaluation.report import Figure, Section, Table
from tgage_jobs.evaluation.tables.comparison import Comparison

_HEADINGS = dict(zip(FIGURES, ["C", "1y AUC", "2y AUC", "3y AUC"], strict=True))


def ranking_section(
    rows: pd.DataFrame, baselines: Sequence[Entry], clocks: Sequence[Entry], seed: int
) -> tuple[Section, pd.DataFrame]:
    """The section, and a table for the terminal."""
    comparison = Comparison(rows, [*baselines, *clocks], seed)
    best = comparison.best(entry.name for entry in baselines)
    judged = [clock.name for clock in clocks if clock.results is not None]
    pairs = [
        (name, over) for place, name in enumerate(judged) for over in (best, "age", *judged[:place])
    ]
    intervals = comparison.intervals([*((name, None) for name in comparison.entries), *pairs])
    is_lead = intervals["over"].notna()
    summary = intervals[~is_lead].drop(columns="over")
    leads = intervals[is_lead].assign(over_best_baseline=lambda table: table["over"] == best)
    by_sex = comparison.by_sex()

    headline = _headline(summary, leads[leads["over_best_baseline"]], comparison, best)
    drawn = summary.dropna().assign(stands_out=lambda table: table["model"].isin(judged))
    is_partial = drawn["rows"] < len(rows)
    drawn["label"] = drawn["model"].mask(is_partial, drawn["model"] + " (fewer rows)")
    unfitted = sum(entry.results is None for entry in baselines)
    parts: list[str | Table | Figure] = [
        "Each model's output is the covariate of a Cox model per sex, fitted on the training rows. "
        "The summary figure is the mean of Harrell's C and the AUC at 1, 2 and 3 years, over women "
        "and men, or of those of the eight that the follow-up allows. Chance is 0.5. Intervals are "
        "95%, from resampling residents.",
        f"The best of the paper's baselines here is {best}"
        + (
            f", though {unfitted} of them could not be judged or were not asked for."
            if unfitted
            else "."
        ),
        Table(
            "summary",
            "Summary figures",
            summary.assign(backbone=headline["backbone"]).rename(columns={"estimate": "summary"}),
            "Judge a difference by the paired lead. It is far surer than either figure.",
            shown=headline,
        ),
    ]
    if len(drawn):
        title = "Summary figures, with the clocks in blue"
        parts.append(Figure("summary", title, forest(drawn, "Summary figure", no_effect=0.5)))
    parts += [
        Table(
            "discrimination",
            "Table III. Survival prediction on held-out residents",
            by_sex,
            "The baselines train on rows with all 24 measures. In a test row, a measure that is "
            "missing stands at its training mean.",
            shown=_side_by_side(by_sex),
        ),
        Table(
            "leads",
            "Paired leads",
            leads.rename(columns={"estimate": "lead"}),
            "One summary figure minus another, on the rows that both models scored. Where the "
            "interval includes zero, these residents do not show which is better.",
            formats=dict.fromkeys(["lead", "low", "high"], "+.3f"),
        ),
    ]
    return Section("Discrimination", parts), headline[summary["estimate"].notna()]


def ablation_section(
    rows: pd.DataFrame, backbones: Sequence[Entry], aggregations: Sequence[Entry], seed: int
) -> Section:
    named = [
        *(replace(entry, name=f"backbone: {entry.name}") for entry in backbones),
        *(replace(entry, name=f"aggregation: {entry.name}") for entry in aggregations),
    ]
    comparison = Comparison(rows, named, seed)
    as_run = named[len(backbones)].name
    by_sex = comparison.by_sex()
    intervals = comparison.intervals(
        (name, over) for over in (None, as_run) for name in comparison.entries
    )
    is_lead = intervals["over"].notna()
    leads = intervals[is_lead].rename(columns={"estimate": "lead"})
    leads.insert(1, "summary", intervals["estimate"][~is_lead].to_numpy())
    return Section(
        "Ablations",
        [
            Table(
                "ablation",
                "Table V. tgage with another backbone, or another aggregation",
                _parted(by_sex),
                "Max and min take the greatest and the least of the three yearly probabilities "
                "of death, in place of their sum.",
                shown=_side_by_side(by_sex),
            ),
            Table(
                "ablation_leads",
                "Each variant's paired lead over tgage as it is in Table III",
                _parted(leads.dropna().drop(columns="over")),
                formats=dict.fromkeys(["lead", "low", "high"], "+.3f"),
            ),
        ],
    )


def _parted(table: pd.DataFrame) -> pd.DataFrame:
    parts = table["model"].str.extract("(?P<part>.*): (?P<model>.*)")
    return pd.concat([parts, table.drop(columns="model")], axis=1)


def _headline(
    summary: pd.DataFrame, leads: pd.DataFrame, comparison: Comparison, best: str
) -> pd.DataFrame:
    def texts(table: pd.DataFrame) -> pd.Series:
        known = table.dropna().set_index("model")[list(Interval._fields)]
        return summary["model"].map({name: str(Interval(*row)) for name, row in known.iterrows()})

    return pd.DataFrame(
        {
            "model": summary["model"],
            "backbone": [comparison.entries[name].backbone for name in summary["model"]],
            "rows": summary["rows"],
            "summary figure": texts(summary).fillna("see Table III for why not"),
            f"lead over {best}": texts(leads),
        }
    )


def _side_by_side(by_sex: pd.DataFrame) -> pd.DataFrame:
    """A row for each model, as the paper prints it."""
    models = by_sex.groupby("model", sort=False)
    sides = [
        by_sex[by_sex["sex"] == sex]
        .set_index("model")[FIGURES]
        .rename(columns={name: f"{who}: {heading}" for name, heading in _HEADINGS.items()})
        for sex, who in (("F", "women"), ("M", "men"))
    ]
    notes = models["note"].agg(lambda said: max(said, key=len))
    return pd.concat([*sides, notes], axis=1).reset_index()
