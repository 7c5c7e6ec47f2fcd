"""Biological against chronological age."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, LogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import FixedLocator, NullLocator, ScalarFormatter

from tgage_jobs.evaluation.figures.canvas import VERMILION, panels

FEWEST_A_CELL = 3
_CELL_YEARS = (2, 3, 4, 5, 10, 20)
_LEAST_SHARE_SHOWN = 0.85


def biological_against_chronological(rows_by_panel: Mapping[str, pd.DataFrame]) -> Figure:
    """Counts of residents in cells of a few years. A dot each would show the oldest one's score."""
    figure, axes = panels(len(rows_by_panel), height=4.8)
    for years in _CELL_YEARS:
        cells = {title: _cells(rows, years) for title, rows in rows_by_panel.items()}
        shares = [cells[title].sum() / len(rows) for title, rows in rows_by_panel.items()]
        if min(shares) >= _LEAST_SHARE_SHOWN:
            break
    most = max(counts.to_numpy().max(initial=0) for counts in cells.values())
    scale = LogNorm(FEWEST_A_CELL, max(most, 2 * FEWEST_A_CELL))
    shades = ListedColormap(colormaps["Blues"](np.linspace(0.25, 1, 64)))
    for panel, (title, rows) in zip(axes, rows_by_panel.items(), strict=True):
        counts = cells[title]
        ages, biological = (counts.index.get_level_values(level) for level in (0, 1))
        panel.bar(
            ages,
            years,
            years,
            biological,
            align="edge",
            color=shades(scale(counts.to_numpy())),
        )
        panel.use_sticky_edges = False
        r = rows["age"].corr(rows["biological_age"])
        panel.set(
            title=f"{title}: r = {r:.2f}, R² = {r**2:.2f}, n = {len(rows):,}",
            xlabel="Chronological age, years",
        )
    middle = sum(axes[0].get_xlim()) / 2
    for panel in axes:
        panel.axline((middle, middle), slope=1, color=VERMILION, label="No acceleration")
    axes[0].set_ylabel("Biological age, years")
    axes[0].legend(loc="upper left", frameon=False)
    bar = figure.colorbar(ScalarMappable(scale, shades), ax=axes, label="Residents in a cell")
    bar.ax.yaxis.set_major_locator(FixedLocator([3, 10, 30, 100, 300, 1_000, 3_000, 10_000]))
    bar.ax.yaxis.set_major_formatter(ScalarFormatter())
    bar.ax.yaxis.set_minor_locator(NullLocator())
    return figure


def _cells(rows: pd.DataFrame, years: int) -> pd.Series:
    counts = (rows[["age", "biological_age"]] // years * years).value_counts()
    return counts[counts >= FEWEST_A_CELL]
