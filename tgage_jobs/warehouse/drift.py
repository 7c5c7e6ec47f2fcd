"""What drift reads and writes."""

import io
from collections.abc import Mapping
from datetime import date
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.json
from psycopg.types.json import Jsonb

from tgage_jobs.catalogue import MEASURES
from tgage_jobs.resources import read_sql
from tgage_jobs.warehouse.connections import Connection
from tgage_jobs.warehouse.frames import copy_frame, read_frame
from tgage_jobs.warehouse.mirror import Mirror
from tgage_jobs.warehouse.runs import Run

_RESIDENTS_A_FETCH = 20_000
_FORECASTS_KEPT_DAYS = 3 * 365
# Thousands of deaths, which is plenty, for a read of the mirror that does not grow.
_MOST_FORECASTS = 20_000
_MEASURES_ONLY = pyarrow.json.ParseOptions(
    pa.schema(dict.fromkeys(MEASURES, pa.float64())), unexpected_field_behavior="ignore"
)


def is_due(connection: Connection, night: Run) -> bool:
    [(due,)] = connection.execute(read_sql("drift/is_due"), vars(night)).fetchall()
    return due


def save_references(
    connection: Connection, refit_id: int, source: str, summaries: Mapping[str, dict[str, Any]]
) -> None:
    connection.execute(
        "INSERT INTO tgage_store.drift_reference"
        " SELECT %s, key, %s, value FROM jsonb_each(%s) ON CONFLICT DO NOTHING",
        [refit_id, source, Jsonb(summaries)],
    )


def references(connection: Connection, refit_id: int) -> list[tuple[str, str, dict[str, Any]]]:
    """Each measure, with its source and its summary."""
    return connection.execute(
        "SELECT measure, source, summary FROM tgage_store.drift_reference"
        " WHERE run_id = %s AND measure = ANY(%s) ORDER BY measure",
        [refit_id, list(MEASURES)],
    ).fetchall()


def refit_of(connection: Connection, model_id: int) -> int:
    query = "SELECT run_id FROM tgage_store.model WHERE model_id = %s"
    [(run_id,)] = connection.execute(query, [model_id]).fetchall()
    return run_id


def published_census(connection: Connection) -> pd.DataFrame:
    """Those of known age and sex, with their measures. `resident_id` only numbers them."""
    parts = []
    with connection.cursor("census") as cursor:
        cursor.execute(read_sql("drift/census"))
        while rows := cursor.fetchmany(_RESIDENTS_A_FETCH):
            part = pd.DataFrame(rows, columns=["facility_id", "sex", "age", "measures"])
            lines = io.BytesIO("\n".join(part.pop("measures")).encode())
            measures = pyarrow.json.read_json(lines, parse_options=_MEASURES_ONLY).to_pandas()
            parts.append(part.join(measures))
    return (
        pd.concat(parts, ignore_index=True).reset_index(names="resident_id")
        if parts
        else pd.DataFrame()
    )


def keep_forecasts(connection: Connection, run: Run) -> None:
    parameters = vars(run) | {"kept_days": _FORECASTS_KEPT_DAYS}
    connection.execute(read_sql("drift/keep_forecasts"), parameters)


def forecasts(connection: Connection, before: date) -> pd.DataFrame:
    parameters = {"as_of": before, "most": _MOST_FORECASTS}
    return read_frame(connection, read_sql("drift/forecasts"), parameters)


def with_outcomes(mirror: Mirror, forecasts: pd.DataFrame) -> pd.DataFrame:
    """Adds `time` and `died`, by the rule that ends follow-up in training."""
    outcomes = mirror.query(
        "cohort",
        using={"occasion": "forecast"},
        resident_ids=forecasts.resident_id.tolist(),
        index_dates=forecasts.index_date.dt.date.tolist(),
        min_age=mirror.settings.min_age,
        deaths_complete_through=mirror.settings.deaths_complete_through,
    )
    followed = outcomes.loc[outcomes.obstacle.isna(), ["resident_id", "index_date", "time", "died"]]
    return forecasts.merge(followed)


def take_turn(connection: Connection) -> None:
    """Wait for another night's drift until the transaction ends. Readers do not wait."""
    connection.execute("LOCK TABLE tgage_store.drift IN EXCLUSIVE MODE")


def replace(connection: Connection, as_of: date, rows: pd.DataFrame) -> None:
    """Unless a later night has written its own."""
    take_turn(connection)
    if connection.execute(
        "SELECT 1 FROM tgage_store.drift WHERE as_of > %s LIMIT 1", [as_of]
    ).fetchone():
        return
    connection.execute("DELETE FROM tgage_store.drift")
    if len(rows):
        connection.execute(
            "CREATE TEMPORARY TABLE new_drift (LIKE tgage_store.drift) ON COMMIT DROP"
        )
        copy_frame(connection, "new_drift", rows.assign(as_of=as_of))
        connection.execute("INSERT INTO tgage_store.drift SELECT * FROM new_drift")
