"""The diagnosis, medication and transfer relations."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from tgage_jobs.clocks.interface import DAYS_PER_YEAR
from tgage_jobs.feeds.synthetic.columns import choices, dates, ids
from tgage_jobs.feeds.synthetic.hazards import HealthLaw
from tgage_jobs.feeds.synthetic.parameters import Operator


class Condition(NamedTuple):
    icd10: str
    prevalence: float  # At 76, in middling health.
    per_ill_health: float  # In log odds, as is the next.
    per_decade: float
    drug_class: str = ""


CONDITIONS = (
    Condition("I10", 0.55, 0.0, 0.3, "antihypertensive"),
    Condition("E78.5", 0.35, 0.0, 0.1, "lipid_lowering"),
    Condition("E11.9", 0.22, 0.25, 0.0, "antidiabetic"),
    Condition("I50.9", 0.10, 0.7, 0.3),
    Condition("I48.91", 0.14, 0.35, 0.4),
    Condition("N18.9", 0.12, 0.6, 0.3),
    Condition("J44.9", 0.12, 0.45, 0.1),
    Condition("F03.90", 0.28, 0.35, 0.5),
    Condition("D64.9", 0.12, 0.5, 0.1),
    Condition("C34.90", 0.02, 0.7, 0.1),
    Condition("M19.90", 0.28, 0.0, 0.3),
    Condition("E03.9", 0.18, 0.0, 0.1),
)
TRANSFER_KINDS = {"hospital": 0.45, "emergency": 0.4, "internal": 0.15}
MOST_TRANSFERS_A_YEAR = 2.0


def draw_diagnoses(
    operator: Operator, stays: pd.DataFrame, rng: np.random.Generator
) -> pd.DataFrame:
    """Most are recorded on first admission, and the rest during that stay."""
    first = stays.drop_duplicates("resident")
    ill_health = HealthLaw(operator.declining).ill_health(first, first["start"].to_numpy())
    decades = ((first["start"] - first["born"]) / DAYS_PER_YEAR - 76) / 10
    found = []
    for condition in CONDITIONS:
        shift = condition.per_ill_health * ill_health + condition.per_decade * decades
        odds = condition.prevalence / (1 - condition.prevalence) * np.exp(shift)
        delay = rng.integers(1, 1000, len(first)) * (rng.random(len(first)) < 0.2)
        recorded = (rng.random(len(first)) < odds / (1 + odds)) & (delay < first["days"])
        rows = first[["resident"]].assign(
            day=first["start"] + delay,
            days_left=first["days"] - delay,
            icd10=condition.icd10,
            drug_class=condition.drug_class,
        )
        found.append(rows[recorded])
    return pd.concat(found).sort_values("resident", kind="stable")


def diagnosis_table(diagnoses: pd.DataFrame) -> pa.Table:
    return pa.table(
        {
            "resident_id": ids("R", diagnoses["resident"]),
            "icd10": pa.array(diagnoses["icd10"], pa.string()),
            "recorded_on": dates(diagnoses["day"]),
        }
    )


def medication_table(diagnoses: pd.DataFrame, rng: np.random.Generator) -> pa.Table:
    treated = diagnoses[(diagnoses["drug_class"] != "") & (rng.random(len(diagnoses)) < 0.8)]
    course = np.ceil(rng.exponential(5 * DAYS_PER_YEAR, len(treated)))
    return pa.table(
        {
            "resident_id": ids("R", treated["resident"]),
            "drug_class": pa.array(treated["drug_class"], pa.string()),
            "started_on": dates(treated["day"]),
            "stopped_on": dates(treated["day"] + course, where=course < treated["days_left"]),
        }
    )


def transfer_table(operator: Operator, stays: pd.DataFrame, rng: np.random.Generator) -> pa.Table:
    """A Poisson process whose rate follows the hazard multiplier, drawn by thinning."""
    chances = rng.poisson(MOST_TRANSFERS_A_YEAR * stays["days"] / DAYS_PER_YEAR)
    rows = stays.loc[stays.index.repeat(chances)]
    rows = rows.assign(day=rows["start"] + np.floor(rng.random(len(rows)) * rows["days"]))
    rate = 0.2 + 0.35 * HealthLaw(operator.declining).multiplier(rows, rows["day"].to_numpy())
    rows = rows[rng.random(len(rows)) < rate / MOST_TRANSFERS_A_YEAR]
    rows = rows.drop_duplicates(["resident", "day"])
    return pa.table(
        {
            "resident_id": ids("R", rows["resident"]),
            "kind": choices(TRANSFER_KINDS, len(rows), rng),
            "transferred_on": dates(rows["day"]),
        }
    )
