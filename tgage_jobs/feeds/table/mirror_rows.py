"""A table's rows as the mirror's, fitted to what the mirror holds already."""

from dataclasses import dataclass

import pandas as pd

from tgage_jobs.errors import TGAgeError
from tgage_jobs.feeds.load_report import rows
from tgage_jobs.feeds.table import outcomes
from tgage_jobs.feeds.table.people import differing, read_people
from tgage_jobs.feeds.table.stays import stays
from tgage_jobs.feeds.table.stored import ID_PREFIX, Stored
from tgage_jobs.feeds.table.visits import Fault, Visits

_DEFAULT_FACILITY = "main"
_WITHDRAWN = "entered-in-error"


@dataclass(frozen=True)
class Records:
    """`people` has a row for each of the table's, in the order of their dates."""

    people: pd.DataFrame
    notes: list[str]


def read_records(visits: Visits, facility: str | None, id_prefix: str) -> Records:
    """Refuses the table at its first faulty row."""
    if not (visits.has("resident_id") or visits.has("display_name") or visits.has("last_name")):
        raise TGAgeError(
            f"{visits.grid.path.name} has no column of ids or names, so a later load could not "
            'tell who is who. Add one, or give --column "HEADER=id".'
        )
    outcomes.settle_outcome_columns(visits)
    notes = [*visits.layout.lines(), *visits.layout.unit_warning()]
    notes += _leave(visits, visits.remarks(), "about no resident")
    ids = visits.resident_ids()
    notes += _leave(visits, ids.index[ids.isna()], "with no id")
    if visits.index.empty:
        raise TGAgeError(f"{visits.grid.path.name} has no row with an id.")

    people = read_people(visits, outcomes.start_of_undated_rows(visits))
    people = people.assign(**outcomes.read_outcomes(visits, people.day))
    for name in filter(visits.has, ("admitted_on", "discharged_on")):
        people[name] = visits.days(name)
    for name in filter(visits.has, ("race", "room", "facility_id")):
        people[name] = visits.text(name)
    if facility:
        people["facility_id"] = visits.text("facility_id").fillna(facility)
    if visits.names().notna().any():
        people["display_name"] = visits.names()
    outcomes.check_leavers(visits)
    _check_agreement(visits, people)
    if visits.faults:
        raise visits.refusal(*min(visits.faults.items()))

    for name in people.columns.intersection(["resident_id", "facility_id"]):
        people[name] = people[name].map(lambda text: id_prefix + text, na_action="ignore")
    if not visits.has("date"):
        first, last = people.day.min().date(), people.day.max().date()
        when = first if first == last else "the day of admission"
        notes.append(f"The table has no column of dates, so new readings are dated {when}.")
    elif len(undated := people.index[people.day.isna()]):
        notes.append(
            f"Left the readings of {rows(len(undated))} with no date (first at row "
            f"{visits.grid.row_number(undated[0])}). --as-of would give them one."
        )
    return Records(people.sort_values("day", kind="stable"), notes)


def mirror_frames(
    visits: Visits, people: pd.DataFrame, stored: Stored, id_prefix: str
) -> dict[str, pd.DataFrame]:
    encounters = stays(people, stored.encounters, pd.Timestamp(visits.as_of))
    encounters["facility_id"] = encounters.facility_id.fillna(id_prefix + _DEFAULT_FACILITY)
    # A facility that the mirror knows keeps its name.
    facility_ids = encounters.facility_id.drop_duplicates()
    names = facility_ids.map(stored.facilities.set_index("facility_id").name)
    return {
        "facility": pd.DataFrame(
            {"facility_id": facility_ids, "name": names.where(names.notna(), facility_ids)}
        ),
        "resident": _residents(people, stored.residents),
        "encounter": encounters,
        "observation": _observations(visits, people, stored.observations),
    }


def _leave(visits: Visits, positions: pd.Index, why: str) -> list[str]:
    if positions.empty:
        return []
    visits.leave(positions)
    return [
        f"Left {rows(len(positions))} {why} (first at row {visits.grid.row_number(positions[0])})."
    ]


def _check_agreement(visits: Visits, people: pd.DataFrame) -> None:
    for name, differs in differing(people).items():
        if visits.has(name):
            visits.fault(differs, name, "differs from an earlier row of the same id. Mend one")
    if "death_date" in people:
        # Times that were rounded, and counted from each visit, end a few days apart.
        slack = pd.Timedelta(days=40 if visits.has("time") else 0)
        first = people.groupby("resident_id").death_date.transform("first")
        for at in people.index[(people.death_date - first).abs() > slack]:
            fault = Fault("the death", "is on another day than in an earlier row of the same id")
            visits.faults.setdefault(at, fault)


def _residents(people: pd.DataFrame, stored: pd.DataFrame) -> pd.DataFrame:
    rules = {
        "at": "first",
        "birth_date": "first",
        "birth_is_exact": "any",
        "sex": "first",
        "race": "last",
        "display_name": "last",
        "death_date": "first",
        "followed_until": "max",
    }
    people = people.assign(at=people.index)
    residents = people.groupby("resident_id").agg({c: rules[c] for c in rules if c in people})
    # A birth date worked out from an age gives way to a stored one that fits the age.
    known = stored.set_index("resident_id").birth_date.reindex(residents.index)
    fits = (known - residents.birth_date).dt.days.abs() <= 366
    residents["birth_date"] = residents.birth_date.mask(fits & ~residents.birth_is_exact, known)
    if "followed_until" in residents and "death_date" in residents:
        residents["followed_until"] = residents[["followed_until", "death_date"]].max(axis=1)
    return residents.drop(columns="birth_is_exact").reset_index().set_index("at")


def _observations(visits: Visits, people: pd.DataFrame, stored: pd.DataFrame) -> pd.DataFrame:
    """A cell's id is its resident, date and measure, so that the same cell again corrects it."""
    cells = visits.readings().join(people[["resident_id", "day"]], on="at").dropna(subset="day")
    measures = ["/".join(column.meaning.measures) for column in visits.layout.measures]
    when = cells.day.astype(str) if visits.has("date") else "undated"
    what = cells.column.map(dict(enumerate(measures)))
    cells["observation_id"] = ID_PREFIX + cells.resident_id + ":" + when + ":" + what
    written = cells.dropna(subset="value").drop_duplicates(["observation_id", "value", "unit"])
    _refuse_second_values(visits, written)

    written = written.rename(columns={"day": "observed_at"}).assign(status=None)
    stored = stored.set_index("observation_id")
    if not (visits.has("date") or visits.options.as_of):
        # An old result that is still on the sheet must not pass for today's.
        before = stored.reindex(written.observation_id).set_axis(written.index)
        written["observed_at"] = written.observed_at.mask(
            (_unformatted(before.value) == _unformatted(written.value))
            & (written.observed_at == pd.Timestamp(visits.today)),
            before.observed_at,
        )
    emptied = cells[~cells.observation_id.isin(written.observation_id)]
    withdrawn = emptied[["at", "observation_id"]].drop_duplicates("observation_id")
    withdrawn = withdrawn.join(stored, on="observation_id", how="inner").assign(status=_WITHDRAWN)
    columns = ["at", "observation_id", *stored.columns, "status"]
    both = pd.concat([written[columns], *([withdrawn[columns]] if len(withdrawn) else [])])
    return both.set_index("at")


def _unformatted(values: pd.Series) -> pd.Series:
    """Saving a sheet again may turn 12.0 into 12, or 11.2 into 11,2."""
    texts = values.astype("string").fillna("").str.replace(",", ".")
    return texts.str.replace(r"(\.\d*?)0+\b", r"\1", regex=True).str.removesuffix(".")


def _refuse_second_values(visits: Visits, written: pd.DataFrame) -> None:
    written = written.sort_values("at", kind="stable")
    if len(again := written[written.observation_id.duplicated()]):
        second = again.iloc[0]
        first = written["at"][written.observation_id == second.observation_id].iloc[0]
        same = "id and date" if visits.has("date") else "id"
        mend = "Keep the right one" + ("" if visits.has("date") else ", or add a Date column")
        raise visits.refusal(
            second["at"],
            Fault(
                visits.layout.measures[second.column].header,
                f"differs from row {visits.grid.row_number(first)}, of the same {same}. {mend}",
            ),
        )
