"""No text in an observation can fail a night, from the extract to the published views."""

from datetime import date

from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from tests.warehouse.test_readings import CODES, TEXT, UNITS
from tgage_jobs.jobs.score import score

HUGE = 200_000
AWKWARD = [
    ("K", "9" * HUGE, "mmol/L", None),
    ("K", "4" + " " * HUGE + "L", "{" * HUGE, "x" * HUGE),
    ("(" * HUGE, "4", "per" * HUGE, None),
    ("wbc", "0." + "0" * 27 + "1e-99", "/uL", None),
    ("wbc", "9" * 30 + "e99", None, None),
    ("BP", "/", "%s", "%(as_of)s"),
    ("height", "5'", "\\u0000", "\\."),
    ("K", '\\.\n"', "{0}", "\r\n"),
]


@settings(max_examples=6, suppress_health_check=list(HealthCheck))
@given(st.lists(st.tuples(CODES, TEXT, UNITS, TEXT), min_size=60, max_size=80))
@example(AWKWARD)
def test_a_night_accounts_for_everyone_whatever_was_typed(site, readings):
    site.execute("TRUNCATE ehr.resident, ehr.encounter, ehr.observation")
    names = site.wing("elm", 4)
    for number, (code, value, unit, status) in enumerate(readings):
        site.observe(names[number % 4], code, value, unit, on="2024-02-02", status=status)
    # A facility with this much rubbish may be held. That is a verdict, and not a failure.
    assert score(site.warehouse, date(2024, 3, 1)).status in ("succeeded", "held")
    assert sorted([*site.view("current_scores").index, *site.view("unscored").index]) == names
