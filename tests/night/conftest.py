from datetime import date

import pytest

from tgage_jobs.jobs.score import score


@pytest.fixture
def night(site):
    def run(as_of="2024-03-01", only=()):
        return score(site.warehouse, date.fromisoformat(as_of), only)

    return run


@pytest.fixture
def promote_a_copy(site):
    """Makes another model active, without the wait for a refit."""

    def promote():
        site.execute(
            """
            WITH run AS (
                INSERT INTO tgage_store.run
                    (kind, as_of, backfill, whole_operator, synthetic, primary_clock, models)
                VALUES ('refit', '2024-01-01', false, true, false, '', '{}') RETURNING run_id
            ), copy AS (
                INSERT INTO tgage_store.model
                    (run_id, clock, backbone, record, spec, arrays, sha256)
                SELECT run.run_id, clock, backbone, record, spec, arrays, sha256
                FROM run, tgage_store.model JOIN tgage_store.active_model USING (model_id, clock)
                RETURNING model_id
            )
            INSERT INTO tgage_store.promotion (model_id, promoted_by) SELECT model_id, '' FROM copy
            """
        )

    return promote
