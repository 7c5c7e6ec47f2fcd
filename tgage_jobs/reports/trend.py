"""Lays out a resident's scores over time, for a small drawing."""

from dataclasses import dataclass
from datetime import date
from itertools import pairwise

from tgage_jobs.reports.residents import Resident, Row

WIDTH, HEIGHT = 160, 44
_MARGIN = 4
_LEAST_SPAN = 12  # Years. On a scale fitted to it, a wobble would look like a collapse.
_LEAST_DAYS = 30


@dataclass(frozen=True)
class Trend:
    """The lines are SVG paths."""

    since: date
    first: float | None  # The first acceleration, where it may be stated.
    solid: str
    dotted: str  # Between scores that are not alike: another model, stay or basis.
    end: tuple[float, float]
    own_age: float | None  # The height of an acceleration of 0, where it is drawn.


def trend(resident: Resident) -> Trend | None:
    scores = [*resident.earlier_scores, resident.score]
    if not resident.is_thin:
        # Or the first lab results would draw a fall in health that never happened.
        scores = [score for score in scores if score.basis != "vitals_only"]
    if len(scores) < 2:
        return None
    first, last = scores[0], scores[-1]
    years = [score.age_acceleration for score in scores]
    span = max(max(years) - min(years), _LEAST_SPAN)
    top = (max(years) + min(years) + span) / 2
    days = max((last.as_of - first.as_of).days, _LEAST_DAYS)

    def height(acceleration: float) -> float:
        return round(_MARGIN + (top - acceleration) / span * (HEIGHT - 2 * _MARGIN), 1)

    def place(score: Row) -> tuple[float, float]:
        back = (last.as_of - score.as_of).days / days * (WIDTH - 2 * _MARGIN)
        return round(WIDTH - _MARGIN - back, 1), height(score.age_acceleration)

    lines = {True: "", False: ""}
    for before, after in pairwise(scores):
        is_alike = _kind(before) == _kind(after)
        lines[is_alike] += "M{:g} {:g}L{:g} {:g}".format(*place(before), *place(after))
    return Trend(
        since=first.as_of,
        first=None if resident.is_thin else first.age_acceleration,
        solid=lines[True],
        dotted=lines[False],
        end=place(last),
        own_age=height(0) if top - span <= 0 <= top and not resident.is_thin else None,
    )


def _kind(score: Row) -> tuple[object, ...]:
    return score.model_id, score.encounter_id, score.basis
