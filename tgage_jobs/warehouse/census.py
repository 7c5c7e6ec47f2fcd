"""Who is in residence."""

from collections.abc import Sequence

import pandas as pd

from tgage_jobs.warehouse.mirror import Mirror


def facilities(mirror: Mirror) -> pd.DataFrame:
    return mirror.query("facility_size", facility_ids=None).set_index("facility_id")


def in_residence(mirror: Mirror, facility_ids: Sequence[str] | None = None) -> pd.DataFrame:
    """One row a resident, in id order, on the mirror's date."""
    wanted = None if facility_ids is None else list(facility_ids)
    candidates = mirror.query("open_encounter", facility_ids=wanted)
    residents = mirror.query(
        "residence",
        using={"occasion": "tonight"},
        resident_ids=candidates.resident_id.unique().tolist(),
        min_age=mirror.settings.min_age,
    )
    if wanted is not None:
        residents = residents[residents.facility_id.isin(wanted)]
    return residents.sort_values("resident_id", ignore_index=True)


def vanished(mirror: Mirror, residents: pd.DataFrame) -> pd.DataFrame:
    """Those (`facility_id`, `resident_id`) of whose stay the mirror no longer has any record."""
    recorded = mirror.query("recorded_encounter", resident_ids=residents.resident_id.tolist())
    both = residents.merge(recorded, how="left", on=list(recorded.columns), indicator=True)
    return both[both["_merge"] == "left_only"]
