"""AHRQ's Clinical Classifications Software for ICD-10-CM, version 2019.1 (public domain).

ccs.csv holds it by prefix. The longest prefix of a code decides, which reproduces AHRQ's table, and
gives a newer or shorter code the category of most of its kin.
"""

import csv
from functools import cache
from pathlib import Path


def ccs_category(code: str) -> list[str]:
    """The name of the category, if any, of a code in upper case and without the dot."""
    known = _categories()
    return [known[code[:end]] for end in range(len(code), 2, -1) if code[:end] in known][:1]


@cache
def _categories() -> dict[str, str]:
    with Path(__file__).with_suffix(".csv").open(encoding="utf-8") as file:
        return {
            prefix: row["category"]
            for row in csv.DictReader(file)
            for prefix in row["icd10_prefixes"].split()
        }
