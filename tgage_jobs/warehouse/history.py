"""Diagnoses, drugs and transfers as inputs, and where their absence means nothing."""

import re
from typing import NamedTuple

import numpy as np
import pandas as pd

from tgage_jobs.catalogue.inputs import FEEDS, INPUTS
from tgage_jobs.warehouse.diagnoses import diagnosed
from tgage_jobs.warehouse.mirror import Mirror
from tgage_jobs.warehouse.subjects import subject_parameters


class Silence(NamedTuple):
    """Under `share` of a facility's residents have an entry, among `fewest` or more."""

    fewest: int
    share: float


# Far below what even people who live at home show, so that chance seldom gets there.
_SILENCES = {
    "diagnoses": Silence(10, 0.1),
    "medications": Silence(20, 0.05),
    "transfers": Silence(40, 0.02),
}
_SILENCE_DAYS = 365


def history_table(mirror: Mirror, subjects: pd.DataFrame) -> pd.DataFrame:
    """The inputs of `FEEDS` on the subjects' index: NaN until a relation has any row at all."""
    index_dates = subjects.index_date.to_numpy("datetime64[D]")
    asked = subject_parameters(subjects)
    drugs = mirror.query("current_drug", **asked)
    classes = drugs.drug_class.map({name: _drug_input(name) for name in drugs.drug_class.unique()})
    by_position = {
        "diagnoses": diagnosed(_conditions, subjects, mirror).reset_index(drop=True),
        "medications": pd.DataFrame(
            {
                name: np.isin(np.arange(len(subjects)), drugs.subject_number[classes == name])
                for name in FEEDS["medications"]
            }
        ),
        "transfers": mirror.query("transfer_count", **asked).set_index("subject_number"),
    }
    earliest = min(asked["index_dates"], default=mirror.as_of)
    starts = mirror.query("feed_start", earliest=earliest)
    tables = []
    for feed, names in FEEDS.items():
        table = by_position[feed].reindex(index=range(len(subjects)), columns=list(names))
        values = np.nan_to_num(table.to_numpy(np.float32))
        values[~(starts[feed].to_numpy("datetime64[D]") <= index_dates)] = np.nan
        tables.append(pd.DataFrame(values, index=subjects.index, columns=list(names)))
    return pd.concat(tables, axis=1)


def forget_silent_feeds(rows: pd.DataFrame) -> None:
    """Where a feed does not reach a facility, make "none recorded" unknown. It edits `rows`."""
    forget_feeds(rows, unknown_feeds(feed_entries(rows)))


def feed_entries(rows: pd.DataFrame) -> pd.DataFrame:
    """Each row's facility and index date, and for each feed whether it has an entry."""
    entries = {
        feed: np.logical_or.reduce([rows[name].to_numpy() > 0 for name in FEEDS[feed]])
        for feed in _SILENCES
    }
    return rows[["facility_id", "index_date"]].assign(**entries)


def unknown_feeds(entries: pd.DataFrame) -> pd.DataFrame:
    """True for each row of `feed_entries` and feed where having none tells nothing.

    A row is judged with all the facility's rows of the year up to its index date, so give them all.
    """
    days = entries.index_date.to_numpy("datetime64[D]").astype(np.int64)
    # Facilities lie far apart on one line of days.
    moments = pd.factorize(entries.facility_id)[0] * 10**7 + days
    order = np.argsort(moments)
    first, last = (
        np.searchsorted(moments[order], moments - back, side="right") for back in (_SILENCE_DAYS, 0)
    )
    unknown = {}
    for feed, (fewest, share) in _SILENCES.items():
        has_entry = entries[feed].to_numpy()
        so_far = np.append(0, has_entry[order].cumsum())
        is_rare = so_far[last] - so_far[first] < share * (last - first)
        unknown[feed] = (last - first >= fewest) & is_rare & ~has_entry
    return pd.DataFrame(unknown)


def forget_feeds(rows: pd.DataFrame, unknown: pd.DataFrame) -> None:
    for feed, is_unknown in unknown.items():
        if is_unknown.any():
            for name in FEEDS[feed]:
                rows[name] = rows[name].mask(is_unknown.to_numpy())


def entry_counts(rows: pd.DataFrame) -> pd.Series:
    """The number of entries, by `facility_id` and `feed`."""
    entries = pd.DataFrame({feed: rows[list(names)].sum(axis=1) for feed, names in FEEDS.items()})
    return entries.groupby(rows.facility_id).sum().rename_axis(columns="feed").stack()


def _conditions(code: str) -> list[str]:
    return [name for name in FEEDS["diagnoses"] if code.startswith(INPUTS[name].icd10)]


def _drug_input(drug_class: str) -> str:
    """Case, punctuation and a plural do not matter: Anti-diabetics is antidiabetic."""
    return _DRUG_INPUTS.get(_letters(drug_class), "")


def _letters(drug_class: str) -> str:
    return re.sub("[^a-z]", "", drug_class.lower()).removesuffix("s")


_DRUG_INPUTS = {_letters(name.removeprefix("rx_")): name for name in FEEDS["medications"]}
