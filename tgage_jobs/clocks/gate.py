"""Reasons to keep a refit from replacing the active model."""

from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import bdtr

from tgage_jobs.clocks.censoring import years_to_calendar_end
from tgage_jobs.errors import TGAgeError

C_INDEX_TOLERANCE = 0.01
CALIBRATED = (0.8, 1.25)

RECENT_MONTHS = (3, 6, 12, 24, 48, 96)
YEARS_SINCE_ADMISSION = (0, 1 / 12, 0.25, 0.5, 1, 2, 4, 8, 12, np.inf)
STOPPED = 0.5
ORDINARY_DRIFT = 0.8
FALSE_ALARM = 0.001


def objections(evidence: dict[str, Any]) -> list[str]:
    """One sentence for each test that a candidate's evidence fails. With none, promote it."""
    found = []
    c_index, lead = evidence["c_index"], evidence["lead_over_age"]
    if at_equal_age := evidence.get("c_index_at_equal_age"):
        if not at_equal_age["low"] > 0.5:
            found.append(
                "It does not clearly rank residents of the same age: among them its held-out "
                f"C-index is {_interval(at_equal_age, 3)}."
            )
    elif not (lead["low"] > 0 and c_index["low"] > 0.5):
        found.append(
            f"It does not clearly lead both age alone and chance: its held-out C-index is "
            f"{_interval(c_index, 3)}, and its lead over age is {_interval(lead, 3)}."
        )
    active = evidence["active"]
    if active and active["c_index_of_candidate"] < active["c_index"] - C_INDEX_TOLERANCE:
        found.append(
            f"Its held-out C-index, {active['c_index_of_candidate']:.3f}, is more than "
            f"{C_INDEX_TOLERANCE} below the active model's {active['c_index']:.3f}."
        )
    ratio = evidence["observed_over_expected"]
    if ratio and (ratio["high"] < CALIBRATED[0] or ratio["low"] > CALIBRATED[1]):
        found.append(
            f"Its risks are off: held-out deaths were {_interval(ratio, 2)} times those expected, "
            f"wholly outside {CALIBRATED[0]} to {CALIBRATED[1]}."
        )
    return found


def _interval(figure: dict[str, float], digits: int) -> str:
    estimate, low, high = (f"{figure[key]:.{digits}f}" for key in ("estimate", "low", "high"))
    return f"{estimate} ({low} to {high})"


def refuse_stopped_deaths(encounters: pd.DataFrame) -> None:
    """Raise if deaths in some recent period are, beyond chance, under half the earlier rate.

    Rates are compared within sex, age and time since admission (Mantel-Haenszel), so neither a
    change in who is admitted nor a pause in admissions looks like a stopped feed.
    """
    if encounters.empty:
        return
    # A later stay's follow-up repeats the first one's, and would count a death twice.
    stays = encounters.sort_values("index_date").drop_duplicates("resident_id")
    time, died = stays["time"].to_numpy(float), stays["died"].to_numpy(bool)
    to_end = years_to_calendar_end(stays)
    group = pd.factorize(stays["age"] // 5 * 2 + (stays["sex"] == "M"), use_na_sentinel=False)[0]
    all_deaths, all_years = _tabulate(group, time, died)
    for months in RECENT_MONTHS:
        cut = to_end - months / 12
        old_deaths, old_years = _tabulate(group, np.minimum(time, cut), died & (time <= cut))
        new_deaths, new_years = all_deaths - old_deaths, all_years - old_years
        both = (old_years > 0) & (new_years > 1e-9)
        deaths, recent = all_deaths[both], new_deaths[both]
        share = new_years[both] / all_years[both]
        if not recent @ (1 - share) < STOPPED * ((deaths - recent) @ share):
            continue
        due = deaths @ (ORDINARY_DRIFT * share / (ORDINARY_DRIFT * share + 1 - share))
        if bdtr(recent.sum(), int(deaths.sum()), due / deaths.sum()) < FALSE_ALARM:
            ratio = recent @ (1 - share) / ((deaths - recent) @ share)
            raise TGAgeError(
                f"The death feed seems to have stopped: the last {months} months of follow-up have "
                f"{new_deaths.sum():,.0f} deaths, {ratio:.0%} of the earlier rate. Restore "
                "resident.death_date, or set TGAGE_DEATHS_COMPLETE_THROUGH to the last day on "
                "which it was complete."
            )


def _tabulate(
    group: np.ndarray, time: np.ndarray, died: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Deaths and years lived, by time since admission and group."""
    bands = list(pairwise(YEARS_SINCE_ADMISSION))
    deaths = [np.bincount(group, died & (start < time) & (time <= stop)) for start, stop in bands]
    years = [np.bincount(group, time.clip(start, stop) - start) for start, stop in bands]
    return np.array(deaths), np.array(years)
