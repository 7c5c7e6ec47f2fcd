"""Queries about subjects. A subject is a row with `resident_id`, `facility_id` and `index_date`."""

from typing import Any

import numpy as np
import pandas as pd

from tgage_jobs.warehouse.mirror import Mirror

WINDOW_DAYS = 365


def subject_parameters(subjects: pd.DataFrame, window_days: int = WINDOW_DAYS) -> dict[str, Any]:
    """What sql/extract/subject.sql asks for. Its groups are the facilities."""
    return {
        "resident_ids": subjects.resident_id.tolist(),
        "index_dates": subjects.index_date.to_numpy("datetime64[D]").tolist(),
        "group_numbers": pd.factorize(subjects.facility_id)[0].tolist(),
        "window_days": window_days,
    }


def query_subjects(mirror: Mirror, name: str, subjects: pd.DataFrame) -> pd.DataFrame:
    """The result names each `subject` by its label in the index of `subjects`."""
    found = mirror.query(name, **subject_parameters(subjects))
    if "subject_number" in found:
        found["subject"] = subjects.index[found.pop("subject_number")]
    if "group_number" in found:
        found["facility_id"] = np.asarray(subjects.facility_id.unique())[found.pop("group_number")]
    return found
