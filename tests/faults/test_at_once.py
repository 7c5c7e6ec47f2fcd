from pandas.testing import assert_frame_equal

from tests.faults.stages import processes
from tgage_jobs.jobs.operate import list_models
from tgage_jobs.jobs.refit import refit
from tgage_jobs.jobs.score import score

SCORES = "SELECT resident_id, clock, model_id, biological_age FROM tgage.clock_scores ORDER BY 1, 2"


def test_two_nights_and_a_refit_at_once(operator_site, operator):
    site, as_of = operator_site, operator.as_of
    site.settings |= {"seed": 1, "max_shards": 3}
    all_started = processes.Barrier(3)

    def run(job, *arguments):
        all_started.wait()
        assert job(site.warehouse, as_of, *arguments).status == "succeeded"

    jobs = [(score,), (score,), (refit, "tgage", "hazard_net")]
    children = [processes.Process(target=run, args=job) for job in jobs]
    for child in children:
        child.start()
    for child in children:
        child.join()
    assert [child.exitcode for child in children] == [0, 0, 0]

    together = site.rows(SCORES)
    assert together.groupby("clock").model_id.nunique().eq(1).all()
    assert not site.view("score_history").duplicated(["resident_id", "clock", "model_id"]).any()

    score(site.warehouse, as_of)
    afterwards = site.rows(SCORES)
    assert list_models(site.warehouse)[-1].model_id in set(afterwards.model_id)
    site.execute("DELETE FROM tgage_store.score")
    score(site.warehouse, as_of)
    assert site.rows(SCORES).equals(afterwards)
    not_refitted = [
        scores[scores.clock != "tgage"].reset_index(drop=True) for scores in (together, afterwards)
    ]
    assert_frame_equal(*not_refitted, check_exact=True)
