"""Estimates with their 95% intervals."""

from itertools import cycle

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from tgage_jobs.evaluation.figures.canvas import BLUE, COLOURS, GREY, panels


def forest(table: pd.DataFrame, axis_label: str, no_effect: float) -> Figure:
    """A line for each row of `label`, `estimate`, `low`, `high` and `stands_out`."""
    figure, [panel] = panels(1, height=1 + 0.27 * len(table))
    figure.set_figwidth(9)
    for place, row in enumerate(table.itertuples()):
        colour = BLUE if row.stands_out else GREY
        panel.plot([row.low, row.high], [place, place], color=colour)
        panel.plot(row.estimate, place, "o", color=colour)
    panel.axvline(no_effect, color="black", linewidth=0.8)
    # A dollar sign would start a formula.
    panel.set_yticks(range(len(table)), table["label"], parse_math=False)
    panel.set(xlabel=axis_label, ylim=(len(table) - 0.4, -0.6))
    return figure


def calibration_curves(bins: pd.DataFrame) -> Figure:
    """A panel for each of `years`, and in it a curve for each `clock`."""
    horizons = bins.groupby("years")
    colours = dict(zip(bins["clock"].unique(), cycle(COLOURS)))
    figure, axes = panels(len(horizons), shared=False)
    for panel, (years, within) in zip(axes, horizons, strict=True):
        for clock, own in within.groupby("clock", sort=False):
            errors = [own["observed"] - own["low"], own["high"] - own["observed"]]
            panel.errorbar(
                own["predicted"],
                own["observed"],
                errors,
                fmt="o-",
                markersize=4,
                linewidth=1,
                color=colours[clock],
                label=clock,
            )
        panel.axline((0, 0), slope=1, color=GREY, linestyle="--", label="Perfect")
        limits = (0, 1.05 * within[["predicted", "high"]].max(axis=None))
        panel.set(title=f"{years}-year risk of death", xlabel="Predicted", xlim=limits, ylim=limits)
        for axis in (panel.xaxis, panel.yaxis):
            axis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
            axis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
    axes[0].set_ylabel("Observed (Kaplan-Meier)")
    axes[0].legend(loc="upper left", frameon=False)
    return figure
