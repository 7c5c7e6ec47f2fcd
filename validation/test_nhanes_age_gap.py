"""age_gap on the TGAge paper's split: trained on admissions before 2007, tested on later ones."""

from datetime import date

from tgage_jobs.clocks.age_gap.adjustment import cox_on_age_and_gap
from tgage_jobs.clocks.interface import Runtime
from tgage_jobs.evaluation.clock_entries import ClockEntries
from tgage_jobs.evaluation.discrimination import summary_figure
from tgage_jobs.evaluation.split import make_folds
from tgage_jobs.settings import load_settings
from tgage_jobs.warehouse.cohort import extract_cohort
from tgage_jobs.warehouse.servers import Warehouse


def test_its_row_in_the_tgage_table_leads_age(nhanes_url):
    settings = load_settings(database_url=nhanes_url, min_age=60, landmark_days=0)
    cohort = extract_cohort(Warehouse(settings), date(2019, 12, 31))
    folds = make_folds(cohort.encounters, cohort.rows, date(2007, 1, 1), True, seed=0)
    entry = ClockEntries(folds, 0, Runtime(), slow_too=True).of("age_gap", None)
    assert entry.results is not None, entry.note

    test = entry.beside(folds[0].test)
    figure, of_age = (summary_figure(test, test[name].to_numpy()) for name in ("score", "age"))
    print(len(test), figure, of_age, test.groupby("sex").age_acceleration.agg(["mean", "std"]))
    assert figure > of_age + 0.03
    for _, own in test.groupby("sex"):
        gap = cox_on_age_and_gap(own, own.age_acceleration).loc["gap"]
        assert gap["coef"] > 0
        assert gap["p"] < 0.01
