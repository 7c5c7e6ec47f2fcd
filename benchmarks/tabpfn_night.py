"""A night's scoring on a full-size TabPFN, against two stock classifiers as in the paper.

The checkpoint is untrained: it costs what the published one does, and says nothing of accuracy.
Each side imports what it needs in its own process, and pays for that.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from benchmarks.measuring import in_new_process, print_table
from tests.checkpoints import untrained_checkpoint
from tests.clocks.simulation import MRDT, simulate
from tgage_jobs.catalogue import PAPER_MEASURES
from tgage_jobs.clocks.interface import Runtime, Stored
from tgage_jobs.clocks.registry import backbone_module, clock_module, load_clock
from tgage_jobs.clocks.risk_clock import RiskClock
from tgage_jobs.clocks.scoring import score_census

RESIDENTS = 1_440


def stock(checkpoint: Path, stored: Stored, residents: pd.DataFrame) -> np.ndarray:
    import torch
    from tabpfn import TabPFNClassifier

    context, labels = stored.arrays["context"], stored.arrays["labels"]
    inputs = residents[["age", "sex", *PAPER_MEASURES]].assign(sex=residents.sex == "M")
    risks = []
    for width in (inputs.shape[1], 2):
        classifier = TabPFNClassifier(
            model_path=checkpoint,
            n_estimators=8,
            softmax_temperature=1.0,
            categorical_features_indices=[1],
            inference_precision=torch.float32,
            inference_config={"FINGERPRINT_FEATURE": False},
        ).fit(context[:, :width], labels)
        risks.append(classifier.predict_proba(inputs.to_numpy(float)[:, :width])[:, :3].sum(axis=1))
    return np.log2(risks[0] / risks[1]) * residents.sex.map(MRDT).to_numpy()


def refit(runtime: Runtime) -> Stored:
    cohort = people(30_000, seed=0)
    backbone = backbone_module("tabpfn").fit(cohort, PAPER_MEASURES, 0, runtime)
    backbone.risks(cohort[:1])  # A refit's gate leaves the cache behind in this way.
    return RiskClock(clock_module("tgage").RECIPE, backbone, PAPER_MEASURES, MRDT, 1.0).stored()


def night(
    runtime: Runtime, stored: Stored, residents: pd.DataFrame, published: pd.DataFrame
) -> pd.DataFrame:
    return score_census(residents, load_clock("tgage", stored, runtime), 1, published)[0]


def people(count: int, seed: int) -> pd.DataFrame:
    rows, rng = simulate(count, seed), np.random.default_rng([seed, 1])
    unset = [name for name in PAPER_MEASURES if rows[name].isna().all()]
    return rows.assign(obstacle=None, **{name: rng.normal(10, 2, count) for name in unset})


def compare(version: str, folder: Path) -> Iterator[list[str]]:
    checkpoint = untrained_checkpoint(folder, version)
    runtime = Runtime(cache_dir=folder / "cache", tabpfn_weights=str(checkpoint))
    fitted = in_new_process(refit, runtime)
    stored, today = fitted.result, people(RESIDENTS, seed=1)
    today["age"] = today.age.clip(66, 97)  # Beyond the context's ages the two differ by design.
    baseline = in_new_process(stock, checkpoint, stored, today)
    nothing = pd.DataFrame(columns=["resident_id", "clock", "model_id", "input_hash"])
    everyone = in_new_process(night, runtime, stored, today, nothing)
    yesterday = everyone.result.assign(
        input_hash=everyone.result.input_hash + (today.index % 10 == 0)
    )
    tenth = in_new_process(night, runtime, stored, today, yesterday)

    name = f"{version}, {len(stored.arrays['labels']):,} rows"
    for work, cost in {
        "Stock": baseline,
        "Everyone rescored": everyone,
        "10% changed": tenth,
        "Once a refit": fitted,
    }.items():
        ratio = apart = ""
        if isinstance(cost.result, pd.DataFrame):
            ratio = f"{baseline.cpu_seconds / cost.cpu_seconds:.1f}×"
            apart = f"{np.abs(cost.result.age_acceleration - baseline.result).max():.3f}"
        yield [name, work, f"{cost.cpu_seconds:.0f}", ratio, f"{cost.peak_gb:.1f}", apart]


if __name__ == "__main__":
    header = ["Weights, context", "Work", "CPU s", "Ratio", "Peak GB", "Years apart, at most"]
    for version in sys.argv[1:] or ("v3", "v2"):
        with TemporaryDirectory() as folder:
            print_table(header, compare(version, Path(folder)))
