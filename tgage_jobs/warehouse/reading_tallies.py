"""What the quarantine, the checks and the studies need of readings, besides their values."""

import pandas as pd

from tgage_jobs.catalogue import MEASURES
from tgage_jobs.warehouse.mirror import Mirror
from tgage_jobs.warehouse.subjects import query_subjects

_LABS = [name for name, measure in MEASURES.items() if measure.is_lab]
_LONGEST_TEXT = 200


def rejected_rows(readings: pd.DataFrame) -> pd.DataFrame:
    """A summary: what cannot be used, and why. A value that holds both pressures is listed once."""
    texts = ["observation_id", "code", "written", "unit", "reason"]
    rows = readings.loc[readings.reason.notna(), ["subject_number", "moment", "days_ago", *texts]]
    rows = rows.astype(dict.fromkeys(texts, object)).sort_values("reason")
    rows = rows.drop_duplicates(rows.columns.drop("reason")).drop(columns="moment")
    for name in ("code", "written", "unit"):
        rows[name] = rows[name].str[:_LONGEST_TEXT]
    return rows.mask(rows == "", None).rename(columns={"written": "value"})


def rejections(readings: pd.DataFrame) -> pd.DataFrame:
    """A summary: the `measure` and `reason` of each unusable reading, unless struck out."""
    rows = readings[readings.reason.notna() & ~readings.is_struck_out]
    return rows[["subject_number", "measure", "reason"]].astype({"reason": object})


def charted_days(readings: pd.DataFrame) -> pd.DataFrame:
    """A summary: how many `days_ago` each subject had labs, and had other readings."""
    days = readings[["subject_number", "days_ago"]].assign(is_lab=readings.measure.isin(_LABS))
    return days.drop_duplicates()


def lab_days(readings: pd.DataFrame) -> pd.DataFrame:
    """A summary: how many days had a lab test that was not struck out."""
    days = charted_days(readings[~readings.is_struck_out])
    return days.groupby("subject_number", as_index=False).agg(lab_days=("is_lab", "sum"))


def counts_by_measure(mirror: Mirror, subjects: pd.DataFrame) -> pd.Series:
    """The number of observations by `facility_id` and `measure`, usable or not."""
    by_code = query_subjects(mirror, "code_count", subjects)
    measures = {
        code: [match.measure.name for match in mirror.catalogue.matches(code)]
        for code in by_code.code.unique()
    }
    by_measure = by_code.assign(measure=by_code.code.map(measures)).explode("measure")
    return by_measure.groupby(["facility_id", "measure"]).readings.sum()
