from datetime import UTC, date, datetime, timedelta, timezone

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tgage_jobs.feeds.date_spelling import DateSpellingError, order_shown_by, parse_moment

DAYS = {
    "%Y-%m-%d": None,
    "%Y/%m/%d": None,
    "%Y%m%d": None,
    "%d-%b-%Y": None,
    "%d%b%Y": None,
    "%d %B %Y": None,
    "%A, %B %d, %Y": None,
    "%b. %d %Y": None,
    "%d/%m/%Y": "dmy",
    "%d.%m.%Y": "dmy",
    "%d-%m-%Y": "dmy",
    "%m/%d/%Y": "mdy",
}
TIMES = [" %H:%M:%S", "T%H:%M:%S.000", " %I:%M:%S %p", ", %I:%M:%S%p"]
moments = st.datetimes(datetime(1850, 1, 1), datetime(2199, 12, 31)).map(
    lambda moment: moment.replace(microsecond=0)
)


@given(moments, st.sampled_from(list(DAYS)), st.sampled_from(TIMES))
def test_every_spelling_gives_back_its_moment(moment, day, time):
    assert parse_moment(moment.strftime(day + time), DAYS[day]) == moment
    assert parse_moment(moment.strftime(day).upper(), DAYS[day]).date() == moment.date()


@given(moments, st.sampled_from(["%d/%m/%Y", "%m/%d/%Y"]))
def test_an_order_is_never_guessed(moment, spelling):
    text = moment.strftime(spelling)
    if moment.day <= 12 and moment.day != moment.month:
        with pytest.raises(DateSpellingError, match="--date-order"):
            parse_moment(text, order_shown_by([text]))
    else:
        assert parse_moment(text, order_shown_by([text])).date() == moment.date()


@given(st.text() | st.from_regex(r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}( \d\d:\d\d(\+\d{1,4}|pm)?)?"))
def test_any_text_is_a_date_or_a_clear_refusal(text):
    try:
        assert 1850 <= parse_moment(text, "dmy").year < 2200
    except DateSpellingError as error:
        assert ". " in str(error)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2024-03-05T14:30:00Z", datetime(2024, 3, 5, 14, 30, tzinfo=UTC)),
        ("2024-03-05 14:30 -0530", datetime(2024, 3, 5, 20, tzinfo=UTC)),
        ("202403051430+01", datetime(2024, 3, 5, 14, 30, tzinfo=timezone(timedelta(hours=1)))),
        ("3/5/24 12:10 AM", datetime(2024, 3, 5, 0, 10)),
        ("5-Mar-98", datetime(1998, 3, 5)),
        ("Sept 1st, 2020", datetime(2020, 9, 1)),
    ],
)
def test_zones_short_years_and_ordinals(text, expected):
    assert parse_moment(text, "mdy") == expected


@pytest.mark.parametrize(
    "text",
    [
        "45356",  # A spreadsheet's day number: programs count from different days.
        "24-03-05",  # The year could be at either end.
        "2024-03-1",  # Cut short.
        "2024-03",
        "2023-02-29",
        "0001-01-01",
        "2024-03-05 14:30 CST",  # Chicago, Havana or Shanghai.
        "unknown",
    ],
)
def test_what_is_not_surely_one_date_is_refused(text):
    with pytest.raises(DateSpellingError):
        parse_moment(text, "dmy")


def test_a_birth_year_needs_its_century():
    assert parse_moment("25/03/1940", "dmy", is_birth=True).date() == date(1940, 3, 25)
    with pytest.raises(DateSpellingError, match="four-digit"):
        parse_moment("25/03/40", "dmy", is_birth=True)
