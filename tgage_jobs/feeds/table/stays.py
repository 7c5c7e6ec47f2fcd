"""The stays that a table's rows speak of."""

from collections import defaultdict
from typing import Any

import pandas as pd

from tgage_jobs.feeds.table.stored import ID_PREFIX


def stays(people: pd.DataFrame, stored: pd.DataFrame, today: pd.Timestamp) -> pd.DataFrame:
    """One for each admission date. With none, a resident has one stay, from their first row."""
    admitted = people.get("admitted_on", pd.Series(pd.NaT, people.index, "datetime64[s]"))
    by_resident = people.resident_id
    rows = people.assign(
        at=people.index,
        admitted_on=admitted.groupby(by_resident).ffill().groupby(by_resident).bfill(),
    )
    rules = {"at": "first", "day": "min", "facility_id": "last", "room": "last"}
    rules["discharged_on"] = "max"
    found = (
        rows.groupby(["resident_id", "admitted_on"], dropna=False)
        .agg({column: rule for column, rule in rules.items() if column in rows})
        .reset_index()
    )
    earlier = defaultdict(list)
    for stay in stored.sort_values("admitted_on").to_dict("records"):
        earlier[stay["resident_id"]].append(stay)
    listed = set(zip(found.resident_id, found.admitted_on, strict=True))
    fitted = [
        _fitted(stay, earlier[stay["resident_id"]], listed, today)
        for stay in found.to_dict("records")
    ]
    return pd.DataFrame(fitted).drop(columns="day").set_index("at")


def _fitted(
    stay: dict[str, Any], earlier: list[dict[str, Any]], listed: set[Any], today: pd.Timestamp
) -> dict[str, Any]:
    """Gives the stay its id: that of the stored stay which it corrects, if there is one."""
    if pd.notna(stay["admitted_on"]):
        same = [old for old in earlier if old["admitted_on"] == stay["admitted_on"]] or [
            old
            for old in earlier
            if old["encounter_id"].startswith(ID_PREFIX)
            and (old["resident_id"], old["admitted_on"]) not in listed
            and _overlap(old, stay)
        ]
    else:
        same = earlier
        stay["admitted_on"] = stay["day"] if pd.notna(stay["day"]) else today
        if pd.notna(stay.get("discharged_on")):
            stay["admitted_on"] = min(stay["admitted_on"], stay["discharged_on"])
        if same:
            stay["admitted_on"] = same[-1]["admitted_on"]

    new_id = f"{ID_PREFIX}{stay['resident_id']}:{stay['admitted_on'].date()}"
    old = same[-1] if same else {"encounter_id": new_id, "facility_id": None}
    if same:
        earlier.remove(old)
    if pd.isna(stay.get("facility_id")):
        stay["facility_id"] = old["facility_id"]
    return stay | {"encounter_id": old["encounter_id"]}


def _overlap(one: dict[str, Any], other: dict[str, Any]) -> bool:
    return not any(
        pd.notna(first.get("discharged_on")) and first["discharged_on"] <= second["admitted_on"]
        for first, second in ((one, other), (other, one))
    )
