"""Labs are ordered, and so go missing, a panel at a time. So do a site's feeds."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from tgage_jobs.catalogue.inputs import INPUTS

PANEL_DROPOUT = 0.1
KIND_DROPOUT = 0.07


def hidden_panels(inputs: Sequence[str], rows: int, rng: np.random.Generator) -> np.ndarray:
    """A mask, rows by inputs, that hides some panels in some rows, but never the vitals.

    In a few rows it hides all labs, or all the rest, as in a spreadsheet of lab results.
    Training on it prepares a model for residents with thinner records than its cohort had.
    """
    panel, is_lab, may_hide = _kinds(tuple(inputs))
    hidden = (rng.random((rows, panel.max() + 1)) < PANEL_DROPOUT)[:, panel]
    hidden |= (rng.random((rows, 2)) < KIND_DROPOUT)[:, is_lab]
    return hidden & may_hide


@cache
def _kinds(inputs: tuple[str, ...]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    panels = np.array([INPUTS[name].panel for name in inputs])
    is_lab = np.array([INPUTS[name].is_lab for name in inputs], int)
    return np.unique(panels, return_inverse=True)[1], is_lab, panels != "vitals"
