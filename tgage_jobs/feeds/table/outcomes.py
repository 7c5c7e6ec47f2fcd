"""Deaths and the end of follow-up, from dates or from a time and an event."""

import re

import pandas as pd

from tgage_jobs.clocks.interface import DAYS_PER_YEAR
from tgage_jobs.errors import TGAgeError
from tgage_jobs.feeds.table.visits import Visits

_DAYS = {"years": DAYS_PER_YEAR, "months": DAYS_PER_YEAR / 12, "weeks": 7, "days": 1}
_LONGEST_YEARS = 60
_DIED = {"1", "1.0", "1,0", "yes", "y", "true", "dead", "died", "death", "deceased", "expired"}
_LIVED = {"0", "0.0", "0,0", "no", "n", "false", "alive", "living", "censored", "survived"}
_LEFT = {"discharged", "moved out", "left", "transferred", "inactive", "former"}
_NOMINAL_YEAR = 2000


def settle_outcome_columns(visits: Visits) -> None:
    """Some headers mean an outcome only beside others, or when their cells say so."""
    fields, left = visits.layout.fields, visits.layout.left
    words = set(visits.text("event").dropna().str.casefold())
    if not visits.has("death_date") and any(re.search(r"\d[-/. ]\w+[-/., ]+\d", w) for w in words):
        fields["death_date"] = fields.pop("event")
    is_time_of_day = visits.text("time").str.contains(":").any()
    if visits.has("time") and (is_time_of_day or not visits.has("event")):
        left.append(repr(fields.pop("time").header))
    # A status such as "Active" or "In hospital".
    if visits.has("event") and not (visits.has("time") or words & (_DIED | _LIVED | _LEFT)):
        left.append(repr(fields.pop("event").header))


def start_of_undated_rows(visits: Visits) -> pd.Series | None:
    """Where a table has outcomes and no dates, its rows cannot be taken to be today's."""
    if visits.has("date") or visits.options.as_of:
        return None
    has_births = visits.text("birth_date").notna().any()
    if visits.has("time") and visits.has("admitted_on"):
        return visits.days("admitted_on")
    if visits.has("time") and not has_births:
        # The same on every load, so that a second one changes nothing.
        longest = _days_followed(visits).fillna(0).max() / DAYS_PER_YEAR
        year = _NOMINAL_YEAR if longest < 25 else _NOMINAL_YEAR - _LONGEST_YEARS
        return pd.Series(pd.Timestamp(year, 1, 1), visits.index)
    ends = ("time", "death_date", "followed_until")
    if ended := [name for name in ends if visits.text(name).notna().any()]:
        raise TGAgeError(
            f"{visits.grid.path.name} has outcomes in {visits.header(ended[0])}, and does not say "
            'when its measures were taken. Give --column "HEADER=date", or --as-of DATE.'
        )
    return None


def read_outcomes(visits: Visits, day: pd.Series) -> dict[str, pd.Series]:
    """`death_date` and `followed_until`, where the table says anything of them."""
    ends = {name: visits.days(name) for name in ("death_date", "followed_until")}
    if visits.has("event"):
        ends = _with_events(visits, day, ends["death_date"], ends["followed_until"])
    if visits.has("death_date"):
        is_early = ends["death_date"] < day
        visits.fault(is_early & visits.has("date"), "death_date", "is before the row's date")
    says_so = {"death_date": "event", "followed_until": "time"}
    return {
        name: days for name, days in ends.items() if any(map(visits.has, (name, says_so[name])))
    }


def check_leavers(visits: Visits) -> None:
    """Someone who has left would otherwise be scored every night, as still in residence."""
    if visits.has("event") and not visits.has("time"):
        has_left = visits.text("event").str.casefold().isin(_LEFT)
        is_undated = visits.text("discharged_on").isna()
        visits.fault(has_left & is_undated, "event", "tells of a discharge, and no date says when")


def _with_events(
    visits: Visits, day: pd.Series, death: pd.Series, until: pd.Series
) -> dict[str, pd.Series]:
    words = visits.text("event").str.casefold()
    died, lived = words.isin(_DIED), words.isin(_LIVED)
    if visits.has("time") or words.str.fullmatch(r"\d").any():
        legend = f'--column "{visits.header("event")}=event (1=alive, 2=dead)"'
        visits.fault(
            words.notna() & ~died & ~lived,
            "event",
            f"is not 1 or 0, yes or no, dead or alive. Say what its codes mean, as in {legend}",
        )
    if visits.has("time"):
        end = day + pd.to_timedelta(_days_followed(visits).round().clip(lower=1), "D").dt.as_unit(
            "s"
        )
        visits.fault(end > pd.Timestamp(visits.today), "time", "ends in the future. Check its unit")
        visits.fault(end.notna() & words.isna(), "event", "is empty beside a time")
        visits.fault(end.isna() & lived & until.isna(), "time", "is empty beside an event")
        until = until.fillna(end)
    death = death.fillna(until.where(died))
    visits.fault(died & death.isna(), "event", "tells of a death, and no date or time says when")
    return {"death_date": death, "followed_until": until}


def _days_followed(visits: Visits) -> pd.Series:
    column = visits.layout.fields["time"]
    if column.meaning.unit not in _DAYS:
        raise TGAgeError(
            f"In {visits.grid.path.name}, {column.header} may be in days, months or years. "
            f'Say which, as in --column "{column.header}=time (years)".'
        )
    days = _DAYS[column.meaning.unit]
    return visits.numbers("time", _LONGEST_YEARS * DAYS_PER_YEAR / days) * days
