"""The night: start it, plan its shards, score each, finish it."""

from collections import Counter
from collections.abc import Sequence
from datetime import date
from functools import partial
from typing import NamedTuple

import pandas as pd

from tgage_jobs.clocks.scoring import score_census
from tgage_jobs.errors import TGAgeError
from tgage_jobs.explaining.changes import Earlier
from tgage_jobs.explaining.night import ExplainedNight
from tgage_jobs.jobs.drift import check_drift
from tgage_jobs.jobs.lifecycle import StoredClocks, recording_failure, start_run
from tgage_jobs.progress import track
from tgage_jobs.quality.baselines import census_of
from tgage_jobs.quality.suites import Suites
from tgage_jobs.quality.verdicts import Verdicts
from tgage_jobs.quality.whole_mirror import check_mirror
from tgage_jobs.warehouse import (
    census,
    earlier,
    explanations,
    facilities,
    published,
    publishing,
    runs,
    shards,
    tonight,
)
from tgage_jobs.warehouse.connections import retrying_conflicts
from tgage_jobs.warehouse.mirror import Mirror, read_mirror
from tgage_jobs.warehouse.read_ahead import read_ahead
from tgage_jobs.warehouse.runs import Run
from tgage_jobs.warehouse.servers import Warehouse
from tgage_jobs.warehouse.tonight import Tonight

_MOST_HELD_NAMED = 10


class _Shard(NamedTuple):
    number: int
    before: published.Published
    found: Tonight
    earlier_days: list[Earlier]


def score(warehouse: Warehouse, as_of: date | None = None, only: Sequence[str] = ()) -> Run:
    """A whole night in this process, for every facility or `only` some."""
    run = start_night(warehouse, as_of, only)
    with recording_failure(warehouse, run):
        clocks = StoredClocks(warehouse)
        numbers = plan_shards(warehouse, run, only)
        with read_ahead(partial(_read_shard, warehouse, run), numbers) as found:
            for shard in track(found, "Scoring", len(numbers)):
                _score_and_publish(warehouse, run, shard, clocks)
    return finish_night(warehouse, run)


def start_night(warehouse: Warehouse, as_of: date | None, only: Sequence[str] = ()) -> Run:
    return start_run(warehouse, "score", as_of, whole_operator=not only)


def plan_shards(warehouse: Warehouse, run: Run, only: Sequence[str] = ()) -> list[int]:
    """Check the mirror as a whole, and divide its facilities."""

    def checked_facilities(mirror: Mirror) -> pd.DataFrame:
        check_mirror(mirror)
        return census.facilities(mirror)

    listed = read_mirror(warehouse, run.as_of, "check the mirror", checked_facilities)
    if not listed.open_stays.any():
        raise TGAgeError(
            f"Nobody is in residence on {run.as_of}. Check the encounter feed, or give --as-of."
        )
    with warehouse.results("plan the night") as connection:
        facilities.register(connection, listed.reset_index().to_dict("list"))
        explanations.register_labels(connection)
        # A facility that has dropped out of the mirror is checked too, and so held.
        sizes = dict.fromkeys(facilities.known_ids(connection), 0) | listed.open_stays.to_dict()
        if unknown := [facility_id for facility_id in only if facility_id not in sizes]:
            raise TGAgeError(f"The mirror has no facility {', '.join(unknown)}.")
        wanted = {facility_id: sizes[facility_id] for facility_id in only or sizes}
        divided = shards.divide(wanted, warehouse.settings.max_shards)
        shards.save(connection, run.run_id, divided)
    return list(range(len(divided)))


def score_shard(warehouse: Warehouse, run: Run, shard_number: int, clocks: StoredClocks) -> None:
    """Safe to repeat: it reads everything afresh and publishes in one transaction."""
    _score_and_publish(warehouse, run, _read_shard(warehouse, run, shard_number), clocks)


def _read_shard(warehouse: Warehouse, run: Run, shard_number: int) -> _Shard:
    with warehouse.results("read the last night") as connection:
        facility_ids = shards.facility_ids(connection, run.run_id, shard_number)
        # A backfill precedes what is published, so there is nothing to compare it with.
        before = published.read(connection, [] if run.backfill else facility_ids)

    def extract(mirror: Mirror) -> tuple[Tonight, list[Earlier]]:
        found = tonight.extract(mirror, facility_ids, census_of(before.baselines))
        return found, [] if run.backfill else earlier.extract(mirror, found)

    found, earlier_days = read_mirror(warehouse, run.as_of, "extract the features", extract)
    return _Shard(shard_number, before, found, earlier_days)


def _score_and_publish(warehouse: Warehouse, run: Run, shard: _Shard, clocks: StoredClocks) -> None:
    shard_number, before, found, earlier_days = shard
    verdicts = Verdicts(Suites(warehouse.settings.expectations_dir), found, before)
    verdicts.check_input()
    loaded = {name: clocks.load(name, model_id) for name, model_id in run.models.items()}
    scored = {
        name: score_census(found.residents, loaded[name], model_id, before.scores)
        for name, model_id in run.models.items()
    }
    scores = verdicts.check_scores(pd.concat([s for s, _ in scored.values()], ignore_index=True))
    explained = ExplainedNight(loaded, found.residents, found.latest, scores)
    listed = None if run.backfill else explained.watchlist(run.primary_clock, earlier_days)

    night = publishing.Night(
        verdicts.frame(), found.residents, explained.scores(), found.quarantine
    )
    counts = night.counts(run.primary_clock) | {"computed": sum(n for _, n in scored.values())}

    def publish() -> None:
        with warehouse.results("publish the scores") as connection:
            outcome = publishing.publish(connection, run, night)
            if listed is not None:
                explanations.publish(connection, run, explained.drivers, listed)
            outcome.counts.update(counts)
            shards.record(connection, run.run_id, shard_number, outcome)

    retrying_conflicts(publish)


def finish_night(warehouse: Warehouse, run: Run) -> Run:
    check_drift(warehouse, run)
    with warehouse.results("finish the night") as connection:
        outcomes = shards.outcomes(connection, run.run_id)
        counts: Counter[str] = Counter()
        held: dict[str, str] = {}
        for outcome in filter(None, outcomes):
            counts.update(outcome.counts)
            held |= outcome.held
        runs.add_counts(connection, run.run_id, {**counts, "facilities_held": len(held)})
        if missing := outcomes.count(None):
            message = f"{missing} of {len(outcomes)} shards did not publish."
            return runs.finish(connection, run.run_id, "failed", message)
        if held:
            return runs.finish(connection, run.run_id, "held", _held_message(held))
        return runs.finish(connection, run.run_id, "succeeded")


def _held_message(held: dict[str, str]) -> str:
    lines = [f"Facility {name} is held: {held[name]}." for name in sorted(held)[:_MOST_HELD_NAMED]]
    if len(held) > _MOST_HELD_NAMED:
        lines.append(f"So are {len(held) - _MOST_HELD_NAMED} more: see tgage.facilities.")
    lines.append(
        "Mend the feed and score again. If the change is real, first run: "
        'tgage accept --facility F --reason "…"'
    )
    return "\n".join(lines)
