"""Ratios and sums that clinicians read, which a small model would be slow to find by itself."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from tgage_jobs.catalogue.inputs import FEEDS

_DAILY_ACTIVITIES = ("adl_dress", "adl_eat", "adl_transfer", "adl_walk")


def with_derived(values: np.ndarray, inputs: Sequence[str]) -> np.ndarray:
    """Adds columns to those of age, sex and `inputs`. Each is NaN unless its parts are known.

    Stored models rely on their order.
    """
    given = dict(zip(("age", "sex", *inputs), values.T.astype(float), strict=True))
    unknown = np.full(len(values), np.nan)
    with np.errstate(divide="ignore", invalid="ignore"):
        derived = np.column_stack(_derive(defaultdict(lambda: unknown, given)))
    return np.hstack([values, np.where(np.isfinite(derived), derived, np.nan)], dtype=np.float32)


def _derive(of: Mapping[str, np.ndarray]) -> list[np.ndarray]:
    diagnoses = np.array([of[name] for name in FEEDS["diagnoses"]])
    activities = np.array([of[name] for name in _DAILY_ACTIVITIES])
    return [
        _egfr(of["creatinine"], of["age"], of["sex"] > 0),
        of["bun"] / of["creatinine"],
        of["sbp"] - of["dbp"],  # Pulse pressure.
        of["pulse"] / of["sbp"],  # Shock index.
        of["sodium"] - of["chloride"],
        of["ast"] / of["platelets"],
        of["hemoglobin"] / of["rdw"],
        of["neutrophil_pct"] / of["lymphocyte_pct"],
        of["neutrophil_pct"] * of["wbc"],
        of["lymphocyte_pct"] * of["wbc"],
        100 - of["neutrophil_pct"] - of["lymphocyte_pct"],  # Mostly monocytes.
        of["total_protein"] - of["albumin"],  # Globulin.
        of["sodium"] - of["chloride"] - of["bicarbonate"],  # Anion gap.
        of["ast"] / of["alt"],
        of["calcium"] + 0.8 * (4 - of["albumin"]),
        of["waist"] / of["bmi"] ** (2 / 3) / np.sqrt(of["height"]),  # A body shape index.
        np.floor(of["smoking_status"] / 2),  # Smokes now.
        np.where(np.isnan(diagnoses).all(axis=0), np.nan, np.nansum(diagnoses, axis=0)),
        np.nansum(activities, axis=0) / np.isfinite(activities).sum(axis=0),
    ]


def _egfr(creatinine: np.ndarray, age: np.ndarray, male: np.ndarray) -> np.ndarray:
    """CKD-EPI 2021, in mL/min/1.73 m²."""
    ratio = creatinine / np.where(male, 0.9, 0.7)
    power = np.where(ratio > 1, -1.2, np.where(male, -0.302, -0.241))
    return 142 * ratio**power * 0.9938**age * np.where(male, 1, 1.012)
