"""`tgage evaluate --all` on the NHANES split: the source of docs/evaluation.md's figures."""

import os
from pathlib import Path

import pandas as pd

from tests.terminal import Terminal

OUT = Path(__file__).with_name("results") / "nhanes"
# Read on import, since the fixtures then clear the environment of settings.
WEIGHTS = os.environ.get("TGAGE_TABPFN_WEIGHTS", "v2")
ENCODER = os.environ.get("TGAGE_LMAGE_ENCODER", "sentence-transformers/all-MiniLM-L6-v2")


def test_every_row_of_the_paper_is_computed(nhanes_url):
    tgage = Terminal(
        database_url=nhanes_url,
        min_age=60,
        landmark_days=0,
        tabpfn_weights=WEIGHTS,
        lmage_encoder=ENCODER,
    )
    print(tgage("evaluate", "--test-from", "2007-01-01", "--complete-only", "--all", "--out", OUT))

    rows = pd.concat(pd.read_csv(OUT / name) for name in ("discrimination.csv", "ablation.csv"))
    missing = rows[rows.auc_3y.isna()]
    assert missing.note.str.contains("TabPFN's .*weights").all(), missing[["model", "note"]]
