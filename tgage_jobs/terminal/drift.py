"""Drift in `tgage status`: a line when all is quiet, and a line more for each finding."""

from typing import Any

from tgage_jobs.jobs.status import Drift

_LINES = {
    "level": "{measure} is {effect:+.2f} SD from {compared_with}: "
    "a median of {observed:.4g}, against {expected:.4g}",
    "coverage": "{measure} is known for {observed:.0%} of residents, "
    "against {expected:.0%} in {compared_with}",
    "deaths": "{observed:,.0f} deaths where the published risks expected {expected:,.0f}: "
    "a ratio of {effect:.2f} ({effect_low:.2f} to {effect_high:.2f})",
}


def print_drift(drift: Drift) -> None:
    if drift.as_of is None:
        print("Drift: nothing to compare yet")
        return
    drifted = [row for row in drift.operator if row["drifted"]]
    verdict = "found (see tgage.drift)" if drifted or drift.facilities else "none found"
    print(f"Drift on {drift.as_of}: {verdict}")
    for row in drift.operator:
        if row["drifted"] or row["aspect"] == "deaths":
            print(f"  {_line(row)}")
    for measure, count, first in drift.facilities:
        where = f"{count:,} facilities, such as {first}" if count > 1 else f"facility {first}"
        print(f"  {measure} has drifted in {where}")


def _line(row: dict[str, Any]) -> str:
    return _LINES[row["aspect"]].format_map(row) + ("" if row["drifted"] else ", which is no drift")
