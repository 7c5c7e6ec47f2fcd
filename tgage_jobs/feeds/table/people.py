"""Whom each row is about, and when: what loading and scoring both need."""

import re

import pandas as pd

from tgage_jobs.errors import TGAgeError
from tgage_jobs.feeds.table.visits import Visits

_OLDEST = 116
# An age in whole years may be nearly a year short, and a list of them a year old.
_TOLERANCE_DAYS = 731


def read_people(visits: Visits, undated_on: pd.Series | None = None) -> pd.DataFrame:
    """`resident_id`, `sex`, `day`, `birth_date`, and `birth_is_exact` unless it comes from an age.

    `undated_on` dates the rows where the table has no column of dates.
    """
    ids = visits.resident_ids()
    day = visits.days("date")
    if not visits.has("date"):
        day = day.fillna(pd.Timestamp(visits.as_of) if undated_on is None else undated_on)
    elif visits.options.as_of:
        day = day.fillna(pd.Timestamp(visits.as_of))
    if visits.has("date"):
        visits.fault(day > pd.Timestamp(visits.today), "date", "is in the future")

    # People write a resident's particulars on the first of their rows only.
    sex, born = (_filled(values, ids) for values in (_sexes(visits), visits.days("birth_date")))
    faults_before = dict(visits.faults)
    age = visits.numbers("age", _OLDEST)
    for at in visits.faults.keys() - faults_before.keys():
        if pd.notna(born[at]):  # "90+" does no harm beside a birth date.
            del visits.faults[at]
    estimate = born_before(day.fillna(pd.Timestamp(visits.as_of)), age)
    if visits.has("age") and visits.has("date"):
        estimates = estimate.where(born.isna() & day.notna())
        visits.fault(
            (estimates - estimates.groupby(ids).transform("first")).dt.days.abs() > _TOLERANCE_DAYS,
            "age",
            "does not fit an earlier row of the same id. Give each row the age on its date",
        )
    if visits.has("age"):
        visits.fault(
            (estimate - born).dt.days.abs() > _TOLERANCE_DAYS,
            "age",
            "does not fit the birth date. Mend one, or date the row with a Date column or --as-of",
        )
    return pd.DataFrame(
        {
            "resident_id": ids,
            "sex": sex,
            "day": day,
            "birth_date": born.fillna(_filled(estimate, ids)),
            "birth_is_exact": born.notna(),
        }
    )


def differing(people: pd.DataFrame) -> pd.DataFrame:
    """For `sex` and `birth_date`, whether the row differs from its resident's first."""
    # However it is spelled: the night decides what a spelling means.
    initial = people.sex.str.casefold().str.extract(r"(\w)", expand=False).replace("w", "f")
    born = people.birth_date.where(people.birth_is_exact)
    return pd.DataFrame(
        {
            name: values.notna() & (values != values.groupby(people.resident_id).transform("first"))
            for name, values in (("sex", initial), ("birth_date", born))
        }
    )


def _filled(values: pd.Series, ids: pd.Series) -> pd.Series:
    firsts = values.groupby(ids).first()
    return values.where(values.notna(), firsts.reindex(ids).set_axis(ids.index))


def _sexes(visits: Visits) -> pd.Series:
    sexes = visits.text("sex")
    codes = sexes.dropna().unique()
    if len(codes) and all(re.fullmatch(r"\d([.,]0)?", code) for code in codes):
        header = visits.header("sex")
        raise TGAgeError(
            f"In {visits.grid.path.name}, {header} holds numbers, and 1 is a man in some systems "
            f'and a woman in others. Say which, as in --column "{header}=sex (1=M, 2=F)".'
        )
    return sexes


def born_before(day: pd.Series, age: pd.Series) -> pd.Series:
    """The birth date that gives this age on this day, in the whole months that a night counts."""
    months = ((age * 12 + 0.05) // 1).dropna().astype(int)
    days = day[months.index]
    month = days.to_numpy("datetime64[M]") - months.to_numpy("timedelta64[M]")
    within = (days.dt.day.clip(upper=28) - 1).to_numpy("timedelta64[D]")
    return pd.Series(month + within, months.index, "datetime64[s]").reindex(day.index)
