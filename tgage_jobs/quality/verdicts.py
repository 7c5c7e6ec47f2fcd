"""Decides which facilities publish."""

import json
from collections import defaultdict

import pandas as pd

from tgage_jobs.quality.baselines import baselines_of
from tgage_jobs.quality.census_profile import census_profile
from tgage_jobs.quality.freshness_profile import freshness_profile
from tgage_jobs.quality.measure_profile import measure_profile
from tgage_jobs.quality.score_checks import score_profile, withhold_unsound
from tgage_jobs.quality.suites import Failure, Suites
from tgage_jobs.warehouse.published import Published
from tgage_jobs.warehouse.tonight import Tonight

_MOST_REASONS = 3


class Verdicts:
    """Gathers what each facility of a shard is held for."""

    def __init__(self, suites: Suites, tonight: Tonight, published: Published) -> None:
        self._suites = suites
        self._tonight = tonight
        self._published = published
        self._next_baselines = baselines_of(tonight)
        self._holds: dict[str, list[Failure]] = defaultdict(list)

    def check_input(self) -> None:
        tonight, before = self._tonight, self._published
        self._judge("mirror/census", census_profile(tonight, before.baselines))
        self._judge("mirror/freshness", freshness_profile(tonight))
        self._judge(
            "features/measures", measure_profile(tonight, before.baselines, before.measures)
        )

    def check_scores(self, scores: pd.DataFrame) -> pd.DataFrame:
        """Returns the scores, with a reason in place of each that failed."""
        scores = withhold_unsound(self._suites, scores)
        profile = score_profile(self._tonight.residents, scores, self._published.scores)
        self._judge("scores/facilities", profile)
        return scores

    def frame(self) -> pd.DataFrame:
        holds = [self._holds.get(facility_id, []) for facility_id in self._next_baselines]
        return pd.DataFrame(
            {
                "held_reason": [_summary(failures) for failures in holds],
                "census_is_sound": [not any(f.spoils_census for f in each) for each in holds],
                "baseline": [json.dumps(baseline) for baseline in self._next_baselines.values()],
            },
            index=pd.Index(self._next_baselines, name="facility_id"),
        )

    def _judge(self, suite: str, profile: pd.DataFrame) -> None:
        for failure in self._suites.failures(suite, profile):
            facility_id, *subject = failure.row if profile.index.nlevels > 1 else [failure.row]
            finding = " ".join([failure.check, *subject])
            if failure.kind != "change":
                self._next_baselines[facility_id]["waived"].append(finding)
            baseline = self._published.baselines.get(facility_id)
            # With no night to compare with, the state that a facility is found in is its usual one.
            is_waived = finding in baseline["waived"] if baseline else failure.kind == "state"
            if not is_waived:
                self._holds[facility_id].append(failure)


def _summary(failures: list[Failure]) -> str | None:
    messages = [failure.message for failure in failures[:_MOST_REASONS]]
    if len(failures) > _MOST_REASONS:
        messages.append(f"and {len(failures) - _MOST_REASONS} more")
    return "; ".join(messages) or None
