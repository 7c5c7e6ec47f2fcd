"""Writes a shard's night in one transaction, touching only the rows that changed."""

import json
from dataclasses import dataclass

import numpy as np
import pandas as pd

from tgage_jobs.catalogue import MEASURES
from tgage_jobs.resources import read_sql
from tgage_jobs.warehouse.connections import Connection
from tgage_jobs.warehouse.frames import copy_frame
from tgage_jobs.warehouse.runs import Run
from tgage_jobs.warehouse.shards import Outcome

_RESIDENCE_COLUMNS = [
    "resident_id",
    "facility_id",
    "encounter_id",
    "admitted_on",
    "display_name",
    "room",
    "hospice_from",
]


@dataclass(frozen=True)
class Night:
    """`verdicts` has each facility's `held_reason`, `census_is_sound` and `baseline`."""

    verdicts: pd.DataFrame
    residents: pd.DataFrame
    scores: pd.DataFrame
    quarantine: pd.DataFrame

    def passed(self) -> pd.Series:
        """For each resident, whether the facility passed its checks."""
        return self.residents.facility_id.map(self.verdicts.held_reason).isna()

    def passing_scores(self) -> pd.DataFrame:
        return self.scores[self.scores.resident_id.isin(self.residents.resident_id[self.passed()])]

    def counts(self, primary_clock: str) -> dict[str, int]:
        scores = self.passing_scores()
        reasons = scores.reason[scores.clock == primary_clock]
        return {
            "facilities": len(self.verdicts),
            "in_residence": len(self.residents),
            "scored": int(reasons.isna().sum()),
            "unscored": int(reasons.notna().sum()),
            "in_held_facilities": len(self.residents) - len(reasons),
            "quarantined": len(self.quarantine),
        }


def publish(connection: Connection, run: Run, night: Night) -> Outcome:
    def execute(name: str) -> int:
        return connection.execute(read_sql(f"publish/{name}"), vars(run)).rowcount

    _stage(connection, run, night)
    execute("lock")
    counts = {}
    if not run.backfill:
        counts["facilities_skipped"] = execute("skip_superseded")
        execute("remove_leavers")
        execute("write_residence")
        execute("remove_changed_scores")
        counts["scores_written"] = execute("write_scores")
        execute("write_quarantine")
        execute("write_facility")
    counts["history_rows"] = execute("write_history")
    held = connection.execute(
        "SELECT facility_id, held_reason FROM new_facility WHERE held_reason IS NOT NULL"
    )
    return Outcome(counts, dict(held.fetchall()))


def _stage(connection: Connection, run: Run, night: Night) -> None:
    sound = night.verdicts.index[night.verdicts.census_is_sound]
    residence = night.residents[_RESIDENCE_COLUMNS].assign(
        measures=_measures_as_json(night.residents).where(night.passed())
    )
    fingerprints = pd.util.hash_pandas_object(night.quarantine, index=False).astype("int64")
    staged = {
        "new_facility": night.verdicts.reset_index(),
        "new_residence": residence[residence.facility_id.isin(sound)],
        "new_score": night.passing_scores(),
        "new_quarantine": night.quarantine.assign(
            first_seen_on=run.as_of, fingerprint=fingerprints
        ),
    }
    connection.execute(read_sql("publish/stage"))
    for table, frame in staged.items():
        copy_frame(connection, table, frame)
    connection.execute(f"ANALYZE {', '.join(staged)}")


def _measures_as_json(residents: pd.DataFrame) -> pd.Series:
    names = np.array(list(MEASURES))
    values = residents[list(MEASURES)].to_numpy()
    texts = [
        json.dumps(dict(zip(names[known].tolist(), row[known].tolist(), strict=True)))
        for row, known in zip(values, ~np.isnan(values), strict=True)
    ]
    return pd.Series(texts, index=residents.index, dtype=object)
