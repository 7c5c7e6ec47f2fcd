"""The observation relation: when readings are taken, and how staff write them down."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from tgage_jobs.catalogue import MEASURES
from tgage_jobs.feeds.synthetic.columns import choices, ids
from tgage_jobs.feeds.synthetic.hazards import HealthLaw
from tgage_jobs.feeds.synthetic.parameters import Operator
from tgage_jobs.feeds.synthetic.physiology import TRAITS, Bodies

# Of the stays that have labs, the share that get each panel.
LAB_PANELS = {
    "hematology": 0.9,
    "chemistry": 0.9,
    "differential": 0.4,
    "inflammation": 0.2,
    "glycemia": 0.25,
    "lipids": 0.25,
}
REVIEW_EVERY_DAYS = 330  # Labs and assessments are renewed before they are a year old.
ONE_DECIMAL = "bmi weight hemoglobin hematocrit rdw mch mchc wbc potassium calcium total_protein"
DECIMALS = dict.fromkeys([*ONE_DECIMAL.split(), "albumin", "bilirubin", "crp", "hba1c"], 1) | {
    "creatinine": 2,
    "rbc": 2,
}
TEXTS = {"refused": 3, "see note": 2, "pending": 1, "out of building": 1}


def observation_table(
    operator: Operator, stays: pd.DataFrame, rng: np.random.Generator, first_number: int
) -> pa.Table:
    bodies = Bodies(stays["resident"], HealthLaw(operator.declining), rng)
    readings = pa.concat_tables(
        [*_vitals(operator, stays, bodies, rng), *_reviews(operator, stays, bodies, rng)]
    )
    readings = _spoiled(readings.sort_by("observed_at").combine_chunks(), operator.dirty, rng)
    numbers = first_number + np.arange(len(readings))
    return readings.add_column(0, "observation_id", ids("O", numbers, width=9))


def _vitals(
    operator: Operator, stays: pd.DataFrame, bodies: Bodies, rng: np.random.Generator
) -> Iterator[pa.Table]:
    """Half of the facilities chart by LOINC in metric units, and half by name in US units."""
    for by_name in (False, True):
        theirs = stays[stays["facility"] % 2 == by_name]
        visits = _visits(theirs, theirs["start"], operator.vitals_every_days, rng)
        values = bodies.read(visits, ("pulse", "sbp", "dbp", "bmi", "height"))
        on_admission = (visits["day"] == visits["start"]).to_numpy()
        height = values.pop("height")[on_admission]
        if not by_name:
            yield _coded(visits[on_admission], "height", height)
            yield from (_coded(visits, name, value) for name, value in values.items())
            continue
        pressures = pc.binary_join_element_wise(_text(values["sbp"]), _text(values["dbp"]), "/")
        yield _rows(visits[on_admission], "Height", _text(height / 2.54), "in")
        yield _rows(visits, "Pulse", _text(values["pulse"]), "bpm")
        yield _rows(visits, "BP", pressures, "mmHg")
        yield _rows(visits, "Weight", _text(values["weight"] / 0.45359237, 1), "lbs")


def _reviews(
    operator: Operator, stays: pd.DataFrame, bodies: Bodies, rng: np.random.Generator
) -> Iterator[pa.Table]:
    """Labs and assessments: in the first fortnight, and then about yearly."""
    stays = stays.assign(first_review=stays["start"] + rng.integers(0, 14, len(stays)))
    with_labs = stays[rng.random(len(stays)) < operator.with_labs]
    reviewed = {"assessment": stays} | {
        panel: with_labs[rng.random(len(with_labs)) < share] for panel, share in LAB_PANELS.items()
    }
    for panel, theirs in reviewed.items():
        visits = _visits(theirs, theirs["first_review"], REVIEW_EVERY_DAYS, rng)
        names = tuple(name for name in TRAITS if MEASURES[name].panel == panel)
        for name, value in bodies.read(visits, names).items():
            yield _coded(visits, name, value)


def _visits(
    stays: pd.DataFrame, first: pd.Series, every: int, rng: np.random.Generator
) -> pd.DataFrame:
    counts = np.ceil((stays["start"] + stays["days"] - first) / every).clip(lower=0).astype(int)
    visits = stays.assign(day=first).loc[stays.index.repeat(counts)]
    day = visits["day"] + every * visits.groupby(level=0).cumcount().to_numpy()
    minute = rng.integers(7 * 60, 20 * 60, len(visits))
    return visits.assign(day=day, second=(day * 86_400 + minute * 60).astype(np.int64))


def _text(values: np.ndarray, decimals: int = 0) -> pa.Array:
    return pa.array(values.round(decimals)).cast(pa.string())


def _coded(visits: pd.DataFrame, name: str, values: np.ndarray) -> pa.Table:
    measure = MEASURES[name]
    code = measure.codes[0] if measure.codes else name
    return _rows(visits, code, _text(values, DECIMALS.get(name, 0)), measure.unit or None)


def _rows(visits: pd.DataFrame, code: str, values: pa.Array, unit: str | None) -> pa.Table:
    return pa.table(
        {
            "resident_id": ids("R", visits["resident"]),
            "code": pa.repeat(code, len(visits)),
            "value": values,
            "unit": pa.repeat(pa.scalar(unit, pa.string()), len(visits)),
            "observed_at": pa.array(visits["second"].to_numpy(), pa.timestamp("s")),
        }
    )


def _spoiled(readings: pa.Table, share: float, rng: np.random.Generator) -> pa.Table:
    """Spoil a share of the rows, in equal parts by each of four faults."""
    count, value = len(readings), readings["value"]
    fault = np.where(rng.random(count) < share, rng.integers(0, 4, count), -1)
    struck_out, is_text, lost_point, odd_unit = (pa.array(fault == kind) for kind in range(4))
    tenfold = pc.if_else(
        pc.match_substring(value, "."),
        pc.replace_substring(value, ".", ""),
        pc.binary_join_element_wise(value, "0", ""),
    )
    value = pc.if_else(lost_point, tenfold, value)
    value = pc.if_else(is_text, choices(TEXTS, count, rng), value)
    # A struck-out row holds the slip that it was struck out for.
    value = pc.if_else(struck_out, pc.utf8_reverse(value), value)
    return pa.table(
        {name: readings[name] for name in readings.column_names}
        | {
            "value": value,
            "unit": pc.if_else(odd_unit, "arb", readings["unit"]),
            "status": pc.if_else(struck_out, "entered-in-error", "final"),
        }
    )
