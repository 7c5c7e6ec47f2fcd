"""The gap by health group and age."""

import pandas as pd
from matplotlib.figure import Figure

from tgage_jobs.clocks.age_gap.health import GROUPS
from tgage_jobs.evaluation.age_gap.morbidity import BAND_YEARS
from tgage_jobs.evaluation.figures.canvas import BLUE, GREY, ORANGE, VERMILION, panels

_COLOURS = dict(zip(GROUPS, (BLUE, ORANGE, VERMILION), strict=True))


def gap_by_age(bands: pd.DataFrame) -> Figure:
    """A panel for each model, from one sex's table of age bands."""
    models = bands.groupby("model", sort=False)
    figure, axes = panels(len(models))
    for panel, (model, table) in zip(axes, models, strict=True):
        for group, colour in _COLOURS.items():
            own = table[table["group"] == group]
            ages, margin = own["age_from"] + BAND_YEARS / 2, 1.96 * own["se"]
            panel.plot(ages, own["gap"], "o-", markersize=4, color=colour, label=group)
            limits = own["gap"] - margin, own["gap"] + margin
            panel.fill_between(ages, *limits, color=colour, alpha=0.15, linewidth=0)
        panel.axhline(0, color=GREY, linewidth=0.8)
        panel.set(title=model, xlabel="Age")
    axes[0].set_ylabel("Mean gap, in standard deviations")
    lines = axes[0].get_legend_handles_labels()
    figure.legend(*lines, loc="outside upper center", ncols=len(GROUPS), frameon=False)
    return figure
