"""Scores each row of a spreadsheet, and writes it back with the scores."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from tgage_jobs.clocks.interface import Clock
from tgage_jobs.clocks.scoring import score_census
from tgage_jobs.errors import TGAgeError
from tgage_jobs.feeds.table.options import TableOptions
from tgage_jobs.feeds.table.saving import check_destination, save_grid
from tgage_jobs.feeds.table.score_columns import placed
from tgage_jobs.feeds.table.scratch import read_features
from tgage_jobs.feeds.table.visits import Visits
from tgage_jobs.jobs.lifecycle import StoredClocks
from tgage_jobs.jobs.operate import find_model, list_models
from tgage_jobs.jobs.starter import packaged_clock
from tgage_jobs.quality.score_checks import withhold_unsound
from tgage_jobs.quality.suites import Suites
from tgage_jobs.warehouse.servers import Warehouse


@dataclass(frozen=True)
class ScoredTable:
    """`scores` and `unused` give each row's position in the table."""

    scores: pd.DataFrame
    unused: pd.DataFrame
    notes: list[str]
    model_label: str
    model_record: dict[str, Any]


def score_table(
    warehouse: Warehouse,
    path: Path,
    out: Path,
    options: TableOptions,
    model: str = "starter",
    clock: str | None = None,
) -> ScoredTable:
    """`model` is "starter", "active" or a model's id."""
    settings = warehouse.settings
    check_destination(path, out)
    visits = Visits(path, settings, options)
    features, unused = read_features(warehouse, visits)
    scorer, label, record = _choose_model(warehouse, model, clock)

    scores, _ = score_census(features, scorer, 0, published=features[["resident_id"]][:0])
    scores = withhold_unsound(Suites(settings.expectations_dir), scores).reindex(visits.index)
    for at, fault in visits.faults.items():
        scores.loc[at, "reason"] = f"{fault.subject} {fault.predicate}"
    is_scored = scores.reason.isna()
    scores.loc[~is_scored, "basis"] = None
    if "starter" in record:
        is_within = scores.chronological_age.between(*record["starter"]["ages"], inclusive="left")
        scores["beyond_training"] = (~is_within).where(is_scored)
    scores["not_used"] = (unused.header + ": " + unused.reason).groupby(unused["at"]).agg("; ".join)
    scores["model"] = pd.Series(label, visits.index).where(is_scored)
    save_grid(visits.grid, placed(visits.grid, scores), out)

    notes = visits.layout.lines()
    if len(unused):
        notes += visits.layout.unit_warning()
    if visits.has("birth_date") and not (visits.has("date") or visits.has("time")):
        notes.append(f"The table has no column of dates, so ages are as of {visits.as_of}.")
    return ScoredTable(scores, unused, notes, label, record)


def _choose_model(
    warehouse: Warehouse, name: str, clock: str | None
) -> tuple[Clock, str, dict[str, Any]]:
    """The clock, what to call it, and its record."""
    settings = warehouse.settings
    wanted = clock or settings.primary_clock
    if name == "starter":
        scorer, record = packaged_clock(wanted, settings)
        return scorer, f"{wanted} starter" if "starter" in record else wanted, record
    if name == "active":
        active = [m for m in list_models(warehouse) if (m.clock, m.status) == (wanted, "active")]
        if not active:
            raise TGAgeError(f"There is no {wanted} model yet. Leave out --model for the starter.")
        [model] = active
    else:
        model = find_model(warehouse, int(name))
        if clock and clock != model.clock:
            raise TGAgeError(f"Model {name} is of the clock {model.clock}, not {clock}.")
    marks = {
        "starter": model.starter,
        "fitted on the demo's synthetic data": model.synthetic,
        "did not pass the gate": model.status in ("refused", "candidate"),
    }
    label = f"{model.clock} model {model.model_id}"
    label += "".join(f" ({mark})" for mark, applies in marks.items() if applies)
    return StoredClocks(warehouse).load(model.clock, model.model_id), label, model.record
