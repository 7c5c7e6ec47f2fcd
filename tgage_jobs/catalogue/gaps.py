"""What the catalogue does not know of a site's spellings, and a site file to start from."""

import json
from dataclasses import dataclass

import pandas as pd

from tgage_jobs.catalogue.measures import Catalogue
from tgage_jobs.catalogue.rules import is_struck_out
from tgage_jobs.catalogue.spelling import unit_key


@dataclass(frozen=True)
class Gaps:
    """Each has `readings`, and the commonest first."""

    codes: pd.DataFrame  # code, and its commonest unit
    units: pd.DataFrame  # measure, unit
    statuses: pd.DataFrame  # status, is_used


def find_gaps(catalogue: Catalogue, spellings: pd.DataFrame) -> Gaps:
    """`spellings` has `code`, `unit`, `status` and `readings`."""
    measures = {
        code: [match.measure.name for match in catalogue.matches(code)]
        for code in spellings.code.unique()
    }
    named = spellings.assign(measure=[measures[code] for code in spellings.code]).explode("measure")
    unknown, known = named[named.measure.isna()], named[named.measure.notna()]
    usual_units = _counted(unknown, "code", "unit").drop_duplicates("code")[["code", "unit"]]
    units = _counted(known, "measure", "unit")
    is_unknown = [
        unit_key(unit) not in {"", *catalogue.measures[name].conversions()}
        for name, unit in zip(units.measure, units.unit, strict=True)
    ]
    statuses = _counted(spellings[spellings.status != ""], "status")
    return Gaps(
        _counted(unknown, "code").merge(usual_units),
        units.loc[is_unknown],
        statuses.assign(is_used=[not is_struck_out(status) for status in statuses.status]),
    )


def site_file_draft(catalogue: Catalogue, gaps: Gaps, most_units: int) -> list[str]:
    """Lines of TOML, with capitals where only the site can say: a guess could be wrong."""
    lines = []
    for name, units in gaps.units[:most_units].groupby("measure", sort=False).unit:
        pairs = ", ".join(f"{_quoted(unit)} = FACTOR" for unit in units)
        own_unit = catalogue.measures[name].unit or "its own scale"
        lines += [f"[{name}]", f"units = {{ {pairs} }}  # value x FACTOR is in {own_unit}"]
    if len(gaps.codes):
        lines += ["[MEASURE]", f"codes = [{_quoted(gaps.codes.code.iloc[0])}]"]
    return lines


def _counted(spellings: pd.DataFrame, *by: str) -> pd.DataFrame:
    counts = spellings.groupby(list(by), as_index=False).readings.sum()
    return counts.sort_values("readings", ascending=False, kind="stable", ignore_index=True)


def _quoted(text: str) -> str:
    return json.dumps(text[:200], ensure_ascii=not text.isprintable())
