"""Says which measures moved, in the terms that staff chart them in."""

import numpy as np
import pandas as pd

from tgage_jobs.catalogue import MEASURES
from tgage_jobs.catalogue.inputs import INPUTS, TRENDS, YES_OR_NO

_LEAST_YEARS = 0.25
_MOST_NAMED = 5


def in_words(moves: pd.DataFrame, then: pd.DataFrame, now: pd.DataFrame) -> pd.Series:
    """`moves` has the years by which each input raised each resident's score."""
    # A trend is told as its measure, and BMI as weight where there is one.
    moves = moves.T.groupby(lambda name: TRENDS.get(name, name), sort=False).sum().T
    if {"bmi", "weight"} <= set(moves) & set(now):
        body, weighed = moves.bmi + moves.weight, now.weight.notna() & (now.weight != then.weight)
        moves = moves.assign(weight=body.where(weighed, 0), bmi=body.mask(weighed, 0))
    names = [name for name in moves if name in now]
    rows = zip(*(frame[names].to_numpy() for frame in (moves, then, now)), strict=True)
    return pd.Series([_sentence(names, *row) for row in rows], moves.index, dtype=object)


def _sentence(names: list[str], moves: np.ndarray, then: np.ndarray, now: np.ndarray) -> str:
    largest = np.argsort(-moves.round(6), kind="stable")[:_MOST_NAMED]
    named = [largest[0], *(at for at in largest[1:] if moves[at] >= _LEAST_YEARS)]
    return "; ".join(_change(names[at], then[at], now[at]) for at in named)


def _change(name: str, then: float, now: float) -> str:
    label, unit = INPUTS[name].label, INPUTS[name].unit
    if unit == YES_OR_NO:
        return f"{label}: {'new' if now else 'no longer'}"
    if name in MEASURES:
        # An assessment has a scale and no unit. UCUM writes mmHg as mm[Hg].
        unit = MEASURES[name].unit.replace("[", "").replace("]", "")
    then, now = (round(value, 2 if value < 2 else 1) for value in (then, now))
    return f"{label}: {then:g} to {now:g} {unit}".rstrip()
