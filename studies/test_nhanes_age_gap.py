"""The age-gap study on NHANES adults: the source of docs/age-gap.md's figures."""

import time
from dataclasses import replace
from datetime import date
from pathlib import Path

import pandas as pd
import torch

from tests.terminal import Terminal
from tgage_jobs.clocks.age_gap.fitting import fit_gaps, split_residents
from tgage_jobs.clocks.age_gap.health import died_of_external_cause
from tgage_jobs.clocks.age_gap.presets import PRESETS, Choices
from tgage_jobs.clocks.holdout import sample_residents
from tgage_jobs.settings import load_settings
from tgage_jobs.warehouse.cohort import extract_cohort
from tgage_jobs.warehouse.servers import Warehouse

OUT = Path(__file__).with_name("results") / "age-gap"
AS_OF = date(2019, 12, 31)


def test_the_gap_follows_health_and_death_in_every_split(nhanes_url):
    tgage = Terminal(database_url=nhanes_url, landmark_days=0)
    print(tgage("evaluate", "--study", "age-gap", "--grid", "--as-of", AS_OF, "--out", OUT))

    by_seed = pd.read_csv(OUT / "by_seed.csv")
    assert by_seed.model.value_counts().to_dict() == dict.fromkeys(
        ["age_gap", "kdm", "ca_cluster", "dnn"], 6
    )
    ours = by_seed[by_seed.model == "age_gap"]
    assert (ours.rises & ours.rises_at_equal_age).all()
    assert (ours.r_with_age.abs() < 0.1).all()
    assert ((ours.hazard_ratio > 1) & (ours.p < 0.01)).all()


def test_the_paper_preset_trains(nhanes_url, monkeypatch):
    """In full on a GPU. A CPU gets four epochs, on a sample and the morbidity set."""
    settings = load_settings(database_url=nhanes_url, landmark_days=0)
    rows = extract_cohort(Warehouse(settings), AS_OF).rows
    rows, choices, device = rows[~died_of_external_cause(rows)], Choices("paper"), "cuda"
    if not torch.cuda.is_available():
        monkeypatch.setitem(PRESETS, "paper", replace(PRESETS["paper"], epochs=4))
        rows, choices, device = (
            sample_residents(rows, 3_000, 0),
            Choices("paper", "morbidity"),
            "cpu",
        )
    training, validation, _ = split_residents(rows, (70, 15, 15), seed=0)
    started = time.process_time()
    record = fit_gaps(training, validation, choices, 0, device).record
    print(record, f"{time.process_time() - started:.0f} s of CPU")
    for each in record.values():
        assert min(each["validation_losses"]) < each["validation_losses"][0]
