"""Kaplan-Meier curves by group."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from lifelines import KaplanMeierFitter
from lifelines.statistics import multivariate_logrank_test
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from tgage_jobs.evaluation.figures.canvas import panels
from tgage_jobs.evaluation.report import FEWEST_SHOWN

_MONTH = 1 / 12


def kaplan_meier(rows_by_panel: Mapping[str, pd.DataFrame], colours: Mapping[str, str]) -> Figure:
    """A panel for each title, from one row a resident with `time`, `died` and `group`.

    `colours` names the groups, in the legend's order. A curve has its 95% band and the numbers at
    risk. It steps by the month, so that it dates no death, and ends where too few are left.
    """
    figure, axes = panels(len(rows_by_panel), height=4.4 + 0.2 * len(colours))
    longest = max(_last_shown(rows) for rows in rows_by_panel.values())
    years = np.asarray(MaxNLocator(6, integer=True).tick_values(0, max(longest, 1)))
    years = years[years <= max(longest, 1)]
    for panel, (title, rows) in zip(axes, rows_by_panel.items(), strict=True):
        for line, (group, colour) in enumerate(colours.items()):
            own = rows[rows["group"] == group]
            if len(own) >= FEWEST_SHOWN:
                _curve(panel, own, group, colour)
                _numbers_at_risk(panel, own, years, line, colour)
        panel.set(title=title + _log_rank(rows), xlabel="Years of follow-up", xticks=years)
        _below(panel, "At risk", 0, -1, "black")
    axes[0].set_ylabel("Alive")
    axes[0].yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    legend = {
        label: handle
        for panel in axes
        for handle, label in zip(*panel.get_legend_handles_labels(), strict=True)
    }
    figure.legend(
        legend.values(), legend, loc="outside upper center", ncols=len(colours), frameon=False
    )
    return figure


def _last_shown(rows: pd.DataFrame) -> float:
    return float(rows["time"].nlargest(FEWEST_SHOWN).min()) if len(rows) else 0.0


def _curve(panel: Axes, rows: pd.DataFrame, group: str, colour: str) -> None:
    months = np.arange(0, _last_shown(rows) + 1e-9, _MONTH)
    fitted = KaplanMeierFitter().fit(rows["time"], rows["died"])
    alive, limits = (
        each.reindex(months, method="ffill").to_numpy()
        for each in (fitted.survival_function_, fitted.confidence_interval_)
    )
    panel.step(months, alive[:, 0], where="post", color=colour, label=group)
    low, high = limits.T
    panel.fill_between(months, low, high, step="post", color=colour, alpha=0.15, linewidth=0)


def _numbers_at_risk(
    panel: Axes, rows: pd.DataFrame, years: np.ndarray, line: int, colour: str
) -> None:
    for year in years:
        count = int((rows["time"] >= year).sum())
        text = f"{count:,}" if count >= FEWEST_SHOWN else f"<{FEWEST_SHOWN}"
        _below(panel, text, year, line, colour)


def _below(panel: Axes, text: str, year: float, line: int, colour: str) -> None:
    panel.annotate(
        text,
        (year, 0),
        xycoords=("data", "axes fraction"),
        xytext=(0, -54 - 12 * line),
        textcoords="offset points",
        fontsize=8.5,
        ha="center",
        color=colour,
        annotation_clip=False,
    )


def _log_rank(rows: pd.DataFrame) -> str:
    if rows["group"].nunique() < 2 or not rows["died"].any():
        return ""
    p = multivariate_logrank_test(rows["time"], rows["group"].astype(str), rows["died"]).p_value
    return " (log-rank p < 0.001)" if p < 0.001 else f" (log-rank p = {p:.3f})"
