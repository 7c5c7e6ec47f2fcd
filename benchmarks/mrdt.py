"""MRDT on 700,000 stays, against a plain lifelines fit for each sex."""

import math
import time

import pandas as pd
from lifelines import CoxPHFitter

from benchmarks.measuring import print_table
from tests.clocks.simulation import simulate
from tgage_jobs.clocks.mrdt import fit_mrdt


def plain_lifelines(stays: pd.DataFrame) -> dict[str, float]:
    return {
        sex: math.log(2) / CoxPHFitter().fit(rows, "time", "died").params_["age"]
        for sex, rows in stays[["age", "time", "died"]].groupby(stays["sex"])
    }


def compare(size: int) -> list[str]:
    stays = simulate(size, leaving=0.2)[["resident_id", "sex", "age", "time", "died"]]
    seconds, answers = [], []
    for fit in (plain_lifelines, fit_mrdt):
        started = time.process_time()
        answers.append(pd.Series(fit(stays)))
        seconds.append(time.process_time() - started)
    apart = (answers[0] - answers[1]).abs().max()
    plain, ours = seconds
    return [f"{size:,}", f"{plain:.1f}", f"{ours:.2f}", f"{plain / ours:.0f}×", f"{apart:.4f}"]


if __name__ == "__main__":
    header = ["Stays", "lifelines, CPU s", "TGAge, CPU s", "Ratio", "Years apart"]
    print_table(header, map(compare, (20_000, 700_000)))
