"""How far each acceleration has risen since an earlier day, under today's model and age."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tgage_jobs.catalogue.inputs import FEEDS, INPUTS, TRENDS
from tgage_jobs.clocks.registry import SLOW_BACKBONES
from tgage_jobs.clocks.risk_clock import reasons
from tgage_jobs.explaining.explainer import ExplainedClock
from tgage_jobs.explaining.noise import noise_in_change
from tgage_jobs.explaining.wording import in_words

WINDOWS = (30, 90)
LEAST_RISE = 2.0  # Years.
LEAST_RISE_IF_NOISE_UNKNOWN = 8.0
DEVIATIONS = 2.5  # Noise alone passes this 0.6% of the time, in each of the two windows.
_SETTLING_DAYS = 30  # Diagnoses and drugs entered this soon after admission are not new.
_SCREEN = 0.75  # The clock itself judges whoever the curves put this near their bar.


@dataclass(frozen=True)
class Earlier:
    """All inputs but the trends, as of `days` ago. See `noise_in_change` for `steadied`."""

    days: int
    inputs: pd.DataFrame
    steadied: pd.DataFrame


def rises(
    clock: ExplainedClock, residents: pd.DataFrame, dates: pd.DataFrame, earlier: Earlier
) -> pd.DataFrame:
    """Those who got worse, with the `rise` in years and the measures that `moved`."""
    then, now, is_new = _like_for_like(clock.inputs, residents, dates, earlier)
    is_judged = is_new.any(axis=1) & pd.isna(reasons(now, clock.inputs))
    then, now, is_new = then[is_judged], now[is_judged], is_new[is_judged]
    if clock.explainer is None:
        rise = _rise(clock, then, now)
        return pd.DataFrame({"rise": rise, "moved": None})[rise >= LEAST_RISE_IF_NOISE_UNKNOWN]

    curves = clock.explainer.curves
    steadied = earlier.steadied.loc[now.index]
    noise = np.maximum(*(noise_in_change(curves, rows, is_new, steadied) for rows in (then, now)))
    bar = pd.Series(np.maximum(LEAST_RISE, DEVIATIONS * noise), now.index)
    before, after = curves.terms(then), curves.terms(now)
    gains = (curves.gains(then, before) + curves.gains(now, after)) / 2
    moves = pd.DataFrame((after - before) * gains, now.index, list(clock.inputs))
    rise = moves.sum(axis=1).round(2)
    if clock.backbone_name not in SLOW_BACKBONES:
        is_near = rise >= _SCREEN * bar
        rise = _rise(clock, then[is_near], now[is_near])
    rise = rise[rise >= bar[rise.index]]
    moved = in_words(*(frame.loc[rise.index] for frame in (moves, then, now)))
    return pd.DataFrame({"rise": rise, "moved": moved})


def _like_for_like(
    inputs: tuple[str, ...], residents: pd.DataFrame, dates: pd.DataFrame, earlier: Earlier
) -> tuple[pd.DataFrame, pd.DataFrame, np.ndarray]:
    """Both days' rows, which differ only where something was recorded between them.

    A median, a trend or a count also moves when an old entry expires, which is no news.
    """
    names = list(inputs)
    now = residents[names].to_numpy(float)
    day = (residents.index_date - pd.Timedelta(days=earlier.days)).to_numpy()
    then = _with_trends(earlier.inputs, residents, dates.weight > day)[names].to_numpy(float)
    is_new = dates.reindex(columns=names).astype("datetime64[s]").to_numpy() > day[:, None]
    panels = np.array([INPUTS[name].panel for name in names])
    has_settled = residents.admitted_on.to_numpy() + np.timedelta64(_SETTLING_DAYS, "D") <= day
    is_entered = np.where(panels == "transfers", now > then, now != then) & has_settled[:, None]
    is_known = ~np.isnan(now) & ~np.isnan(then)
    is_new = np.where(np.isin(panels, list(FEEDS)), is_entered, is_new) & is_known
    now = np.where(is_known, now, np.nan)
    who = residents[["age", "sex"]]
    return (
        who.join(pd.DataFrame(np.where(is_new, then, now), residents.index, names)),
        who.join(pd.DataFrame(now, residents.index, names)),
        is_new,
    )


def _with_trends(earlier: pd.DataFrame, now: pd.DataFrame, reweighed: pd.Series) -> pd.DataFrame:
    """Each trend as it would be tonight, had its measure stayed at the earlier value.

    The trend of the earlier day would differ also because its starting point has moved since.
    """
    then = earlier.loc[now.index]
    bmi = (now.bmi * then.weight / now.weight).where(reweighed).fillna(then.bmi)
    trends = {}
    for trend, measure in TRENDS.items():
        if INPUTS[trend].unit == "%":
            ratio = then[measure] / now[measure]
            if measure == "weight":
                ratio = ratio.fillna(bmi / now.bmi)
            undone = (100 + now[trend]) * ratio - 100
        else:
            undone = now[trend] + then[measure] - now[measure]
        # A loss that is undone leaves no trend, and not a gain.
        trends[trend] = undone.mask(undone * now[trend] < 0, 0)
    return then.assign(bmi=bmi, **trends)


def _rise(clock: ExplainedClock, then: pd.DataFrame, now: pd.DataFrame) -> pd.Series:
    if now.empty:
        return pd.Series(index=now.index, dtype=float)
    return (clock.score(now).age_acceleration - clock.score(then).age_acceleration).round(2)
