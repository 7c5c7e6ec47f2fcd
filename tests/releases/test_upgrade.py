"""What a release stored opens whole in this version, and its models give the same scores."""

import gzip
from pathlib import Path

import psycopg
import pytest
from pandas.testing import assert_frame_equal

from tests.checkpoints import tiny_checkpoint
from tests.releases.residents import LAST_NIGHT, admit_residents
from tests.stories import Site
from tgage_jobs.jobs.score import score

DUMPS = sorted(Path(__file__).parent.glob("*.sql.gz"))
SCORES = """
    SELECT resident_id, clock, model_id, biological_age, biological_age_low, risk_3y
    FROM tgage.clock_scores ORDER BY resident_id, clock
"""


def test_a_release_has_been_dumped():
    assert DUMPS


@pytest.mark.parametrize("dump", DUMPS, ids=lambda path: path.name)
def test_a_release_is_upgraded_and_scores_with_its_stored_models(dump, database_url, tmp_path):
    with psycopg.connect(database_url) as connection:
        connection.execute(gzip.decompress(dump.read_bytes()))
    site = Site(database_url)
    site.settings["tabpfn_weights"] = str(tiny_checkpoint(tmp_path))
    with site.connection:
        views = site.rows("SELECT viewname FROM pg_views WHERE schemaname = 'tgage'").viewname
        before = {
            name: site.rows(f"SELECT * FROM tgage.{name} AS v ORDER BY v::text") for name in views
        }
        published = site.rows(SCORES)

        site.warehouse.migrate()
        del before["schema_version"]
        for name, rows in before.items():
            query = (
                f"SELECT * FROM (SELECT {', '.join(rows)} FROM tgage.{name}) AS v ORDER BY v::text"
            )
            assert site.rows(query).equals(rows), name

        admit_residents(site)
        site.execute("DELETE FROM tgage_store.score")
        assert score(site.warehouse, LAST_NIGHT).status == "succeeded"
        again = site.rows(SCORES)

    assert set(published.clock) >= {"tgage", "tgage_plus", "phenoage", "age_gap"}
    # Another processor may round the last digit the other way.
    assert_frame_equal(again, published, atol=0.011, rtol=0)
