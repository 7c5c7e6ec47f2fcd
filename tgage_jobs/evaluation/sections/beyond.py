"""What the paper does not report: calibration, subgroups, and who can be scored."""

from collections.abc import Sequence

import pandas as pd

from tgage_jobs.clocks.risk_clock import RISK_COLUMNS
from tgage_jobs.evaluation.figures.estimates import calibration_curves
from tgage_jobs.evaluation.held_out import Entry
from tgage_jobs.evaluation.report import FEWEST_SHOWN, Figure, Section, Table
from tgage_jobs.evaluation.tables import calibration
from tgage_jobs.evaluation.tables.subgroups import by_subgroup, coverage

_RATIOS = dict.fromkeys(["observed_over_expected", "low", "high"], ".2f")


def calibration_section(test: pd.DataFrame, clocks: Sequence[Entry]) -> Section:
    parts: list[str | Table | Figure] = []
    totals, bins = {}, {}
    for clock in clocks:
        rows = clock.beside(test)
        if why := _why_no_calibration(clock, rows):
            parts.append(f"{clock.name} is not in this section. {why}")
            continue
        totals[clock.name] = calibration.by_horizon(rows)
        bins[clock.name] = pd.concat(
            calibration.by_predicted_risk(rows, years) for years in totals[clock.name]["years"]
        )
    if totals:
        by_horizon, by_risk = (
            pd.concat(each, names=["clock"]).reset_index("clock") for each in (totals, bins)
        )
        shares = dict.fromkeys(["predicted", "observed"], ".1%")
        parts += [
            Table(
                "calibration",
                "Calibration and Brier score",
                by_horizon,
                "Below 1, observed over expected means that the risks are too high. A lower Brier "
                "score is better. Acceleration does not depend on the risks' level.",
                formats=shares
                | _RATIOS
                | dict.fromkeys(["brier", "brier_of_one_risk_for_all"], ".4f"),
            ),
            Figure(
                "calibration",
                "Observed against predicted risk",
                calibration_curves(by_risk),
                "Each test resident once, in up to ten groups of equal size.",
            ),
            Table(
                "calibration_bins",
                "The points of that figure",
                by_risk,
                "These are in the file only.",
                shown=by_risk[:0],
            ),
        ]
    return Section("Calibration", parts)


def _why_no_calibration(clock: Entry, rows: pd.DataFrame) -> str:
    if clock.results is None:
        return clock.note
    if not calibration.horizons_reached(rows):
        return f"No horizon has {FEWEST_SHOWN} deaths within it and as many who outlived it."
    if rows[RISK_COLUMNS].isna().any(axis=None):
        lost = " here, as too many residents leave for a fate unknown" if clock.backbone else ""
        return f"It gives no risks{lost}."
    return ""


def subgroups_section(test: pd.DataFrame, clocks: Sequence[Entry]) -> Section:
    table = by_subgroup(test, clocks)
    caption = (
        "The C-index compares residents of the same sex within the group. Observed over expected "
        "is for three years, with its 95% interval. A group with few deaths says little."
    )
    formats = _RATIOS | {"mean_acceleration": "+.1f"}
    title = "By sex, race, age and number of the 24 measures"
    return Section("Subgroups", [Table("subgroups", title, table, caption, formats=formats)])


def coverage_section(test: pd.DataFrame, clocks: Sequence[Entry], complete_only: bool) -> Section:
    caption = "Of all test rows. A resident with several rows may count on several lines."
    if complete_only:
        caption += " Only complete rows were tested: leave out --complete-only to count everyone."
    table = Table(
        "coverage",
        "Whom each clock can score",
        coverage(test, clocks),
        caption,
        formats={"percent_of_rows": ".1f"},
    )
    return Section("Coverage", [table])
