"""Labs are ordered, and so go missing, a panel at a time."""

from collections.abc import Sequence

import numpy as np

from tgage_jobs.catalogue import MEASURES

PANEL_DROPOUT = 0.1
ALL_LABS_DROPOUT = 0.05


def hidden_panels(measures: Sequence[str], rows: int, rng: np.random.Generator) -> np.ndarray:
    """A mask, rows by measures, that hides some lab panels in some rows and all of them in a few.

    Training on it prepares a model for residents with fewer labs than its cohort had.
    """
    panels, panel = np.unique([MEASURES[name].panel for name in measures], return_inverse=True)
    hidden = rng.random((rows, len(panels))) < PANEL_DROPOUT
    hidden |= rng.random((rows, 1)) < ALL_LABS_DROPOUT
    return hidden[:, panel] & np.array([MEASURES[name].is_lab for name in measures], bool)
