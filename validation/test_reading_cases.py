import csv

import pandas as pd
import pytest

from tests.warehouse.test_readings import read


def test_every_case_gives_its_value_or_goes_to_quarantine(mirror, shared):
    with (shared / "cases/readings.csv").open(encoding="utf-8") as file:
        cases = list(csv.DictReader(file))
    found = read(mirror, [(case["code"], case["value"], case["unit"] or None) for case in cases])
    assert cases
    for case, (_, row) in zip(cases, found.iterrows(), strict=True):
        if case["expected"] == "rejected":
            assert pd.isna(row[case["measure"]]), case
            assert pd.notna(row.reason), case
        else:
            assert row[case["measure"]] == pytest.approx(float(case["expected"]), abs=0.01), case
