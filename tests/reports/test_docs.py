"""docs/views.md names every view, and its questions have answers."""

import re
from pathlib import Path

from tgage_jobs.warehouse.guards import VIEWS

PAGE = (Path(__file__).parents[2] / "docs/views.md").read_text("utf-8")
QUERIES = re.findall(r"```sql\n(.*?)```", PAGE, re.DOTALL)


def test_every_view_is_described():
    assert sorted(re.findall(r"^\| `tgage\.(\w+)` \|", PAGE, re.MULTILINE)) == VIEWS


def test_the_ten_questions_have_answers_for_a_reader_of_one_facility(homes, nurse):
    homes.execute(
        """
        UPDATE tgage_store.facility SET held_since = '2024-09-01';
        INSERT INTO tgage_store.quarantine
        VALUES ('elm', 'Steady', 'o1', '2024-08-30', '718-7', 'n/a', NULL, 'why', '2024-09-01', 1)
        """
    )
    assert len(QUERIES) == 11  # And the one that lists the columns.
    for query in QUERIES:
        answer = nurse.rows(query.replace("'F01'", "'elm'").replace("'R00042'", "'Slower'"))
        assert len(answer), query
