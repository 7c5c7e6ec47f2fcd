"""How one written reading becomes a value, or is refused."""

from datetime import date

import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tgage_jobs.catalogue import MEASURES
from tgage_jobs.warehouse import census
from tgage_jobs.warehouse.features import with_measures
from tgage_jobs.warehouse.mirror import read_mirror
from tgage_jobs.warehouse.reading_tallies import rejected_rows
from tgage_jobs.warehouse.readings import summarise

IMPOSSIBLE = "not possible in a living person"
NO_NUMBER = "not a number"
NO_UNIT = "no unit, and the value is possible in more than one"

CASES = [
    # code, value, unit, measure, what it is read as
    ("718-7", "131", "g/L", "hemoglobin", 13.1),
    ("718-7", "8", "mmol/l", "hemoglobin", 12.888),
    ("Hgb", "11,4", "GM/DL", "hemoglobin", 11.4),
    ("718-7", "8.7 (L)", "g/dL", "hemoglobin", 8.7),
    ("718-7", "17.9H*", "g/dL", "hemoglobin", 17.9),
    ("718-7", "12.1 g/dL", None, "hemoglobin", 12.1),
    ("718-7", "12.1 g/L", "g/dL", "hemoglobin", "the value names another unit than its row does"),
    ("718-7", "12.1", None, "hemoglobin", NO_UNIT),
    ("718-7", "12.1", "furlongs", "hemoglobin", "unknown unit"),
    ("4544-3", "0.41", "L/L", "hematocrit", 41),
    ("22664-7", "5", "mmol/L", "bun", 14.005),
    ("2160-0", "100", "µmol/L", "creatinine", 1.1312),
    ("1988-5", "0.5", "mg/dL", "crp", 5),
    ("788-0", "38.5", "fL", "rdw", "unknown unit"),
    ("2885-2", "68", "g/dL", "total_protein", IMPOSSIBLE),
    ("K", "38", "mmol/L", "potassium", IMPOSSIBLE),
    ("K", "QNS", "mmol/L", "potassium", NO_NUMBER),
    ("Pulse", "0", "bpm", "pulse", IMPOSSIBLE),
    ("wbc", "7.1", "x10E3/uL", "wbc", 7.1),
    ("wbc", "7100", "cells/µL", "wbc", 7.1),
    ("wbc", "7.1", "thou/cu mm", "wbc", 7.1),
    ("wbc", "7.1", "10^9/L", "wbc", 7.1),
    ("wbc", "7.1", "×10³/μL", "wbc", 7.1),
    ("wbc", "7.1E3", "/uL", "wbc", 7.1),
    ("rbc", "4.2", "M/mcL", "rbc", 4.2),
    ("Plt", "198,000", "/mm3", "platelets", 198),
    ("Plt", "1 250", "K/uL", "platelets", 1250),
    ("Plt", "1.250,5", "K/uL", "platelets", 1250.5),
    ("Plt", "1 250,5", "K/uL", "platelets", 1250.5),
    ("creatinine", "0,950", "mg/dL", "creatinine", 0.95),
    ("ast", "1,234", "IU/L", "ast", "the comma may be a decimal point or part the thousands"),
    ("bilirubin", "< 0.3", "mg/dL", "bilirubin", 0.3),
    ("glucose", ">=600", "mg/dL", "glucose", 600),
    ("glucose", "6.1", None, "glucose", IMPOSSIBLE),
    ("glucose", "180", None, "glucose", 180),
    ("hba1c", "53", "mmol/mol", "hba1c", 7.00044),
    ("Na", "\t141 ", "mEq/L", "sodium", 141),
    ("Na", "141.", None, "sodium", 141),
    ("K", "-4.1", "mmol/L", "potassium", NO_NUMBER),
    ("K", "3.5-5.1", "mmol/L", "potassium", NO_NUMBER),
    ("K", "4.1.2", "mmol/L", "potassium", NO_NUMBER),
    ("K", "4.1 hemolyzed", "mmol/L", "potassium", NO_NUMBER),
    ("K", "NaN", "mmol/L", "potassium", NO_NUMBER),
    ("K", "٤", "mmol/L", "potassium", NO_NUMBER),
    ("K", "9" * 400, "mmol/L", "potassium", NO_NUMBER),
    ("K", "4.1" + " " * 400, "mmol/L", "potassium", 4.1),
    ("K", "4.1" + " " * 400 + "hemolyzed", "mmol/L", "potassium", NO_NUMBER),
    ("K", "4e400", "mmol/L", "potassium", NO_NUMBER),
    ("K", "", "mmol/L", "potassium", NO_NUMBER),
    ("K", None, "mmol/L", "potassium", NO_NUMBER),
    ("HEART RATE", "68", "beats per minute", "pulse", 68),
    ("Blood Pressure", "141 / 82", "mm Hg", "sbp", 141),
    ("BP", "141/82", None, "dbp", 82),
    ("8480-6", "141/82", "mmHg", "sbp", 141),
    ("BP", "82/141", "mmHg", "dbp", NO_NUMBER),
    ("BP", "141", "mmHg", "dbp", NO_NUMBER),
    ("BP", "141/82/70", "mmHg", "sbp", NO_NUMBER),
    ("pulse", "141/82", None, "pulse", NO_NUMBER),
    ("Weight", "150 lbs", None, "weight", 68.038856),
    ("Weight", "150", None, "weight", NO_UNIT),
    ("Height", "5'5\"", None, "height", 165.1),
    ("Height", "1.65", "m", "height", 165),
    ("fev1", "2.1 L", None, "fev1", 2.1),
]


def read(mirror, readings):
    """The measures and the reason for quarantine of one resident for each reading."""
    mirror.execute("TRUNCATE ehr.resident, ehr.encounter, ehr.observation")
    for number, (code, value, unit, *_) in enumerate(readings):
        mirror.resident(f"{number:03}")
        mirror.observe(f"{number:03}", code, value, unit)

    def extract(snapshot):
        residents = census.in_residence(snapshot)
        [rejected] = summarise(snapshot, residents, rejected_rows)
        return with_measures(snapshot, residents).join(rejected.set_index("subject").reason)

    return read_mirror(mirror.warehouse, date(2024, 3, 1), "read", extract)


def test_readings_as_labs_and_nurses_write_them(mirror):
    found = read(mirror, CASES)
    outcomes = [
        (*case[:4], row.reason if pd.isna(row[case[3]]) else row[case[3]])
        for case, (_, row) in zip(CASES, found.iterrows(), strict=True)
    ]
    assert outcomes == CASES


FRAGMENTS = st.lists(st.sampled_from([*"0123456789.,/<>=e-+ '\"%\\\n", "L", "lbs", "≤", "٣"]))
TEXT = st.one_of(
    st.none(),
    st.text(st.characters(exclude_characters="\0", exclude_categories=["Cs"])),
    FRAGMENTS.map("".join),
)
CODES = st.one_of(st.sampled_from(["BP", "height", "weight", "wbc", "crp", "adl_eat"]), TEXT)
UNITS = st.one_of(st.sampled_from([None, "mmHg", "in", "/uL", "mg/L"]), TEXT)
reusing_the_database = settings(max_examples=25, suppress_health_check=list(HealthCheck))


@reusing_the_database
@given(st.lists(st.tuples(CODES, TEXT, UNITS), min_size=20, max_size=40))
def test_no_text_aborts_the_query_or_gives_an_impossible_value(mirror, readings):
    found = read(mirror, readings)
    assert len(found) == len(readings)
    for name, measure in MEASURES.items():
        assert found[name].dropna().between(*measure.possible).all()


@st.composite
def value_in_some_unit(draw):
    measure = draw(st.sampled_from([m for m in MEASURES.values() if m.units]))
    unit, rule = draw(st.sampled_from(list(measure.units.items())))
    factor, shift = rule if isinstance(rule, tuple) else (rule, 0)
    lowest, highest = measure.possible
    value = lowest + draw(st.floats(0.01, 0.99)) * (highest - lowest)
    written = f"{(value - shift) / factor:.7f}".replace(".", draw(st.sampled_from(".,")))
    return measure.name, written, draw(st.sampled_from([unit, unit.upper(), f" {unit}"])), value


@reusing_the_database
@given(st.lists(value_in_some_unit(), min_size=10, max_size=20))
def test_a_value_survives_any_known_unit_and_decimal_mark(mirror, readings):
    found = read(mirror, readings)
    for number, (name, *_, value) in enumerate(readings):
        assert found.loc[number, name] == pytest.approx(value, abs=1e-4)
