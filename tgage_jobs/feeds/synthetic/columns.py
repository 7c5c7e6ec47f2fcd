"""Arrow columns from the simulation's numbers."""

from collections.abc import Mapping

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike


def ids(prefix: str, numbers: ArrayLike, width: int = 5) -> pa.Array:
    """Number 41 is R00042."""
    digits = pa.array(np.asarray(numbers) + 1).cast(pa.string())
    return pc.binary_join_element_wise(prefix, pc.utf8_lpad(digits, width, "0"), "")


def facility_ids(numbers: ArrayLike) -> pa.Array:
    return ids("F", numbers, width=2)


def dates(days: ArrayLike, where: ArrayLike = True) -> pa.Array:
    """Days since 1970 as dates, empty except `where`."""
    days, shown = np.broadcast_arrays(np.asarray(days), np.asarray(where))
    return pa.array(np.where(shown, days, 0).astype(np.int32), pa.date32(), mask=~shown)


def choices(shares: Mapping[str, float], count: int, rng: np.random.Generator) -> pa.Array:
    weights = np.array(list(shares.values()))
    return pa.array(shares.keys()).take(rng.choice(len(shares), count, p=weights / weights.sum()))
