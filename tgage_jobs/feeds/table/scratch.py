"""Each row's features, read by the night's own queries from a mirror of temporary tables."""

from collections.abc import Iterator
from contextlib import contextmanager

import pandas as pd

from tgage_jobs.feeds.batches import ROUNDED_ID
from tgage_jobs.feeds.table import outcomes
from tgage_jobs.feeds.table.people import differing, read_people
from tgage_jobs.feeds.table.relations import store_frames
from tgage_jobs.feeds.table.visits import Fault, Visits
from tgage_jobs.progress import track
from tgage_jobs.warehouse.connections import connect, reported_as
from tgage_jobs.warehouse.features import with_inputs
from tgage_jobs.warehouse.mirror import Mirror
from tgage_jobs.warehouse.reading_tallies import rejected_rows
from tgage_jobs.warehouse.readings import summarise
from tgage_jobs.warehouse.servers import Warehouse

_ROWS_A_BATCH = 10_000


def read_features(warehouse: Warehouse, visits: Visits) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The features of each row with no fault; and `at`, `header` and `reason` of unusable cells."""
    people = _people(visits)
    sound = people.drop(list(visits.faults))
    frames = _as_mirror(visits, sound)
    with _scratch_mirror(warehouse, visits, frames) as mirror:
        starts = track(range(0, len(sound) or 1, _ROWS_A_BATCH), "Reading")
        parts = [_read(mirror, sound[at : at + _ROWS_A_BATCH]) for at in starts]
    features, rejected = (pd.concat(frames) for frames in zip(*parts, strict=True))
    cells = frames["observation"].observation_id.reset_index().merge(rejected)
    # Only a row's own cells are reported with it.
    own = cells[cells["at"] == cells.subject]
    headers = [column.header for column in visits.layout.measures]
    columns = sorted(zip(own["at"], own.observation_id, own.reason, strict=True))
    unused = [(at, headers[int(cell.partition(":")[2])], reason) for at, cell, reason in columns]
    return features, pd.DataFrame(unused, columns=["at", "header", "reason"])


def _people(visits: Visits) -> pd.DataFrame:
    """With `history`: rows that share one are visits of one resident."""
    outcomes.settle_outcome_columns(visits)
    for at in visits.remarks():
        visits.faults[at] = Fault("the row", "is not about a resident")
    has_births = visits.text("birth_date").notna().any()
    people = read_people(visits, outcomes.start_of_undated_rows(visits) if has_births else None)
    undated = people.day.isna()
    for at in people.index[undated & (people.birth_is_exact | visits.text("age").isna())]:
        visits.faults.setdefault(at, Fault("the row", "has no date. Add one, or give --as-of"))

    ids = people.resident_id
    is_doubtful = differing(people).any(axis=1) | ids.str.fullmatch(ROUNDED_ID, na=True)
    is_alone = (
        undated
        | ids.isin(ids[is_doubtful])
        | ids.isna()
        | people.duplicated(["resident_id", "day"], keep=False)
    )
    rows = people.index.to_series()
    history = rows.groupby(ids.where(~is_alone)).transform("first").fillna(rows).astype(int)
    day = people.day.fillna(pd.Timestamp(visits.as_of))
    return people.assign(history=history.astype(str), day=day)


def _as_mirror(visits: Visits, people: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """Each row is a resident, admitted on its date, so that it has an age of its own."""
    rows = people.assign(resident_id=people.index.astype(str), facility_id="table")
    stays = rows.assign(encounter_id=rows.resident_id, admitted_on=rows.day)
    cells = visits.readings().dropna(subset="value").join(people, on="at", how="inner")
    cells = cells.assign(
        observation_id=cells["at"].astype(str) + ":" + cells.column.astype(str).str.zfill(4),
        resident_id=cells.history,
        observed_at=cells.day,
    ).set_index("at")
    return {
        "facility": pd.DataFrame({"facility_id": ["table"], "name": "table"}),
        "resident": rows[["resident_id", "birth_date", "sex"]],
        "encounter": stays[["encounter_id", "resident_id", "facility_id", "admitted_on"]],
        "observation": cells[
            ["observation_id", "resident_id", "code", "value", "unit", "observed_at"]
        ],
    }


@contextmanager
def _scratch_mirror(
    warehouse: Warehouse, visits: Visits, frames: dict[str, pd.DataFrame]
) -> Iterator[Mirror]:
    """No other session can see temporary tables, and they go with this one, however it ends."""
    server = "the results database (TGAGE_DATABASE_URL)"
    with reported_as("read the table"), connect(warehouse.results_url, server) as connection:
        connection.execute("CREATE TEMPORARY TABLE first (); DROP TABLE first")
        [(schema,)] = connection.execute("SELECT pg_my_temp_schema()::regnamespace::text")
        store_frames(connection, schema, visits, frames)
        connection.commit()
        scratch = {"mirror_schema": schema, "mirror_sql": None}
        settings = warehouse.settings.model_copy(update=scratch)
        yield Mirror(connection, settings, warehouse.catalogue, visits.today)


def _read(mirror: Mirror, people: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    residents = mirror.query(
        "residence",
        using={"occasion": "landmark"},
        resident_ids=people.index.astype(str).tolist(),
        landmark_days=0,
        anniversaries=0,
        min_age=mirror.settings.min_age,
    )
    residents.index = pd.Index(residents.resident_id.to_numpy(int))
    subjects = residents.assign(resident_id=people.history)
    [rejected] = summarise(mirror, subjects, rejected_rows, window_days=1)
    features = with_inputs(mirror, subjects).assign(resident_id=residents.resident_id)
    return features, rejected[["subject", "observation_id", "reason"]]
