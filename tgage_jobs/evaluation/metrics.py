"""How well a score ranks residents by time to death. A higher score means an earlier death."""

import numpy as np
import pandas as pd

from tgage_jobs.clocks.censoring import still_followed


def concordance(time: np.ndarray, died: np.ndarray, score: np.ndarray) -> float:
    """Harrell's C, in O(n log n). Tied scores count a half; NaN if no pair can be compared."""
    concordant, pairs = _concordant_pairs(time, died, score)
    return concordant / pairs if pairs else np.nan


def concordance_within_sex(rows: pd.DataFrame, score: np.ndarray) -> float:
    """Harrell's C over pairs of the same sex, so that knowing sex earns nothing."""
    time, died = rows["time"].to_numpy(float), rows["died"].to_numpy(bool)
    men = rows["sex"].to_numpy() == "M"
    concordant, pairs = np.sum(
        [_concordant_pairs(time[sex], died[sex], score[sex]) for sex in (men, ~men)], axis=0
    )
    return float(concordant / pairs) if pairs else np.nan


def concordance_at_equal_age(rows: pd.DataFrame, score: np.ndarray) -> float:
    """Harrell's C over pairs of the same sex and five-year age band."""
    time, died = rows["time"].to_numpy(float), rows["died"].to_numpy(bool)
    stratum = rows["age"].to_numpy(float) // 5 * 2 + (rows["sex"].to_numpy() == "M")
    members = [stratum == each for each in np.unique(stratum)]
    concordant, pairs = np.sum(
        [_concordant_pairs(time[own], died[own], score[own]) for own in members], axis=0
    )
    return float(concordant / pairs) if pairs else np.nan


def ipcw_auc(time: np.ndarray, died: np.ndarray, score: np.ndarray, horizon: float) -> float:
    """The chance that someone dead by the horizon outscores someone alive after it (Uno 2007).

    A death weighs 1 / G(time), with G estimated on these same rows. NaN without both kinds.
    """
    _refuse_missing(score)
    cases, controls = died & (time <= horizon), np.sort(score[time > horizon])
    if not (cases.any() and len(controls)):
        return np.nan
    below = np.searchsorted(controls, score[cases], side="left")
    not_above = np.searchsorted(controls, score[cases], side="right")
    weights = 1 / still_followed(time, died, time[cases])
    return float(np.average(below + not_above, weights=weights) / (2 * len(controls)))


def _refuse_missing(score: np.ndarray) -> None:
    if np.isnan(score).any():
        raise ValueError("A missing score would rank as the highest. Leave such rows out.")


def _concordant_pairs(time: np.ndarray, died: np.ndarray, score: np.ndarray) -> tuple[float, int]:
    _refuse_missing(score)
    # Longest lived first, where a censoring outlives a death of the same day.
    key = -2 * np.unique(time, return_inverse=True)[1] + died
    order = np.argsort(key)
    ranks = np.unique(score, return_inverse=True)[1][order]
    deaths = np.flatnonzero(died[order])
    outlived_by = np.searchsorted(key[order], key[order][deaths])
    lower, equal = _count_in_prefixes(ranks, outlived_by, ranks[deaths])
    return lower + equal / 2, int(outlived_by.sum())


def _count_in_prefixes(ranks: np.ndarray, ends: np.ndarray, limits: np.ndarray) -> tuple[int, int]:
    """Summed over i: how many of `ranks[:ends[i]]` are below `limits[i]`, and how many equal it.

    A wavelet matrix: the ranks are partitioned one bit at a time, from the highest, and each query
    keeps the slice that still agrees with its limit.
    """
    bounds, lower = np.stack([np.zeros_like(ends), ends]), 0
    for bit in reversed(range(int(ranks.max(initial=0)).bit_length())):
        clear, limit_set = ranks & (1 << bit) == 0, limits & (1 << bit) != 0
        clear_before = np.append(0, clear.cumsum())[bounds]
        lower += int((clear_before[1] - clear_before[0]) @ limit_set)
        bounds = np.where(limit_set, clear.sum() + bounds - clear_before, clear_before)
        ranks = np.concatenate([ranks[clear], ranks[~clear]])
    return lower, int((bounds[1] - bounds[0]).sum())
