"""Which residents are kept out of every fit, and samples that keep a resident's rows together."""

from collections.abc import Iterable
from hashlib import sha256

import numpy as np
import pandas as pd


def held_out(resident_ids: Iterable[str]) -> np.ndarray:
    """True for a fixed fifth of all ids.

    Never change the hash: the active model would then be judged on residents it was fitted on.
    """
    return np.fromiter(
        (int.from_bytes(sha256(id_.encode()).digest()[:8]) % 5 == 0 for id_ in resident_ids), bool
    )


def sample_residents(rows: pd.DataFrame, size: int, seed: int) -> pd.DataFrame:
    """About `size` rows: all those of residents drawn with equal chances."""
    if len(rows) <= size:
        return rows
    resident, ids = pd.factorize(rows["resident_id"], sort=True)
    place = np.random.default_rng(seed).permutation(len(ids))
    return rows[place[resident] < len(ids) * size / len(rows)]
