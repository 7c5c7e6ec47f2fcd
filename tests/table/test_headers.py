import pytest
from hypothesis import given
from hypothesis import strategies as st

from tgage_jobs.catalogue import MEASURES, Catalogue
from tgage_jobs.catalogue.spelling import unit_key
from tgage_jobs.feeds.table.headers import HeaderReader
from tgage_jobs.feeds.table.options import TableOptions

read = HeaderReader(Catalogue(), TableOptions()).read


@pytest.mark.parametrize(
    ("header", "measures", "unit"),
    [
        ("Hgb (g/dL)", "hemoglobin", "g/dL"),
        ("HGB, G/L", "hemoglobin", "g/L"),
        ("hgb_g_dl", "hemoglobin", "g/dL"),
        ("Hemoglobin (Hgb)\n[g/dL]", "hemoglobin", "g/dL"),
        ("Hgb (12-16 g/dL)", "hemoglobin", "g/dL"),
        ("Hgb A1c %", "hba1c", "%"),
        ("WeightKg", "weight", "kg"),
        ("Weight in lbs", "weight", "lb"),
        ("Height in", "height", "in"),
        ("Height (ft/in)", "height", ""),
        ("BP (sys/dia)", "sbp dbp", ""),
        ("WBC (x10^3/µL)", "wbc", "10*3/uL"),
        ("Serum sodium level (mEq/L)", "sodium", "meq/L"),
        ("Glucose, fasting (mmol/L)", "fasting_glucose", "mmol/L"),
        ("Urea (mmol/L)", "bun", "mmol/L"),
        ("718-7", "hemoglobin", ""),
    ],
)
def test_a_header_names_its_measure_and_unit(header, measures, unit):
    meaning = read(header)
    assert (meaning.measures, meaning.fault) == (tuple(measures.split()), None)
    assert unit_key(meaning.unit) == unit_key(unit)


@pytest.mark.parametrize(
    "header",
    [
        "Weight change",
        "Weight (3 months ago)",
        "Creatinine (urine)",
        "Creatinine clearance",
        "Hgb (mg/dL)",
        "Hgb date",
        "Ca 125",
        "Pulse ox",
        "Age (months)",
        "Age at death",
        "Date of next visit",
        "Biological age",
    ],
)
def test_a_header_that_only_resembles_one_is_left(header):
    meaning = read(header)
    assert meaning is None or meaning.fault


@given(
    st.sampled_from([(m, unit) for m in MEASURES.values() for unit in (m.unit, *m.units) if unit]),
    st.sampled_from(["{} ({})", "{} [{}]", "{}, {}", " {}\n({}) ", "{}  {}"]),
    st.sampled_from([str, str.upper, str.lower]),
    st.booleans(),
)
def test_every_measure_is_read_in_every_one_of_its_units(pair, layout, case, by_label):
    measure, unit = pair
    meaning = read(case(layout.format(measure.label if by_label else measure.name, unit)))
    conversions = measure.conversions()
    assert meaning.measures == (measure.name,)
    # "Lymphocyte percent" has its unit in its name.
    assert conversions[unit_key(meaning.unit or measure.unit)] == conversions[unit_key(unit)]


@given(st.sampled_from(["Hgb", "Weight", "WBC", "Sex", ""]), st.text(max_size=30))
def test_no_header_gives_a_unit_that_the_night_does_not_know(name, rest):
    meaning = read(f"{name} {rest}")
    if meaning and meaning.measures and meaning.unit:
        assert unit_key(meaning.unit) in MEASURES[meaning.measures[0]].conversions()
