"""Each measure against its reference: its level, and how many residents have it."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.special import ndtri

from tgage_jobs.drift.reference import FEWEST_RESIDENTS, Reference, measured

FEWEST_IN_A_FACILITY = 20
# The chance of any false alarm in a night, shared among all of its comparisons.
_FALSE_ALARM = 0.01
# In standard deviations. With enough residents any shift is certain, and a smaller one is idle.
_SMALLEST_SHIFT = 0.25
_COMMON_SHARE = 0.2
_COVERAGE_KEPT = 0.5
_Z_95 = 1.96


def compare(census: pd.DataFrame, references: Mapping[str, Reference]) -> pd.DataFrame:
    """Rows of `tgage.drift`. The operator's have no `facility_id`."""
    if not references:
        return pd.DataFrame()
    census = census.astype({"facility_id": "category", "sex": "category"})
    levels = pd.concat([_levels(census, *each) for each in references.items()], ignore_index=True)
    is_operator = levels.facility_id.isna()
    comparisons = is_operator.groupby(is_operator).transform("size")
    certain = -ndtri(_FALSE_ALARM / 4 / comparisons) * levels.error
    size = levels.effect.abs()
    # A facility must clear the smallest shift by the whole margin: among thousands of small
    # samples, the tails are not normal enough to rest on the margin alone.
    needed = np.where(is_operator, np.maximum(certain, _SMALLEST_SHIFT), certain + _SMALLEST_SHIFT)
    found = [levels.assign(aspect="level", drifted=size > needed)]
    if len(census) >= FEWEST_RESIDENTS:
        found.append(_coverage(census, references))
    rows = pd.concat(found, ignore_index=True)
    margin = _Z_95 * rows.pop("error")
    return rows.assign(effect_low=rows.effect - margin, effect_high=rows.effect + margin)


def _levels(census: pd.DataFrame, measure: str, reference: Reference) -> pd.DataFrame:
    known = measured(census, measure)
    known = known.assign(deviation=reference.deviations(known, measure))

    def summary(by: pd.Series, fewest: int, variance_between: float) -> pd.DataFrame:
        found = known.groupby(by, observed=True).agg(
            residents=("deviation", "size"),
            observed=(measure, "median"),
            effect=("deviation", "mean"),
            variance=("deviation", "var"),
        )
        # Never less than the reference's: a few equal readings are no proof of precision.
        variance = found.pop("variance").clip(lower=1) / found.residents
        error = np.sqrt(variance + variance_between + 1 / reference.residents)
        return found.assign(error=error)[found.residents >= fewest]

    operator = summary(pd.Series(0, known.index), FEWEST_RESIDENTS, 0)
    facilities = summary(known.facility_id, FEWEST_IN_A_FACILITY, reference.between_facilities)
    return pd.concat([operator, facilities], ignore_index=True).assign(
        facility_id=pd.Series([None] * len(operator) + list(facilities.index), dtype=object),
        measure=measure,
        expected=reference.median,
    )


def _coverage(census: pd.DataFrame, references: Mapping[str, Reference]) -> pd.DataFrame:
    """A common measure that half as many now have. Having more of one does a model no harm."""
    observed = census[list(references)].notna().mean()
    expected = pd.Series({measure: reference.share for measure, reference in references.items()})
    error = np.sqrt((observed * (1 - observed)).clip(lower=1 / len(census)) / len(census))
    has_halved = observed + _Z_95 * error < _COVERAGE_KEPT * expected
    return pd.DataFrame(
        {
            "aspect": "coverage",
            "residents": len(census),
            "observed": observed,
            "expected": expected,
            "effect": observed - expected,
            "error": error,
            "drifted": has_halved & (expected >= _COMMON_SHARE),
        }
    ).reset_index(names="measure")
