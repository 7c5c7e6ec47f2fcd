"""Fits, stores and loads the two risk models. tabpfn is imported only once it has work to do."""

import hashlib
from collections.abc import Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from safetensors.numpy import save

from tgage_jobs.clocks.censoring import HORIZON, MORE_DEATHS, unbiased_context
from tgage_jobs.clocks.devices import training_device
from tgage_jobs.clocks.interface import HORIZONS, Runtime, Stored
from tgage_jobs.clocks.panels import hidden_panels
from tgage_jobs.clocks.tabpfn import weights
from tgage_jobs.clocks.tabpfn.reference import ReferenceTable
from tgage_jobs.errors import TooFewDeathsError

if TYPE_CHECKING:
    from tabpfn import TabPFNClassifier

CONTEXT_CAPS = {"cpu": {"v2": 1_000, "v3": 5_000}, "cuda": {"v2": 10_000, "v3": 10_000}}
MIN_CONTEXT_DEATHS = 20


class TabPFNBackbone:
    name = "tabpfn"

    def __init__(self, stored: Stored, runtime: Runtime) -> None:
        self._stored = stored
        self._runtime = runtime
        self._table = ReferenceTable(stored.arrays["table_ages"], stored.arrays["table_risks"])

    def risks(self, rows: pd.DataFrame) -> np.ndarray:
        if len(rows) == 0:
            return np.empty((0, len(HORIZONS)))
        return self._table.at_any_age(self._predict, _inputs(rows, self._stored.spec["measures"]))

    def reference_risks(self, rows: pd.DataFrame) -> np.ndarray:
        return self._table.at_any_age(self._table.look_up, _inputs(rows, ()))

    def stored(self) -> Stored:
        return self._stored

    def _predict(self, inputs: np.ndarray) -> np.ndarray:
        encoded = self._encoded
        from tgage_jobs.clocks.tabpfn import classifier

        return classifier.predict_risks(encoded, inputs)

    @cached_property
    def _encoded(self) -> "TabPFNClassifier":
        spec, arrays = self._stored.spec, self._stored.arrays
        found = weights.find_again(**spec["weights"], setting=self._runtime.tabpfn_weights)
        from tgage_jobs.clocks.tabpfn import cache, classifier

        device = training_device(self._runtime)
        content = hashlib.sha256(save(arrays)).hexdigest()
        return cache.cached(
            self._runtime.cache_dir,
            repr((content, found.sha256, spec["seed"], spec["estimators"], classifier.OPTIONS)),
            device,
            lambda: classifier.encode(
                arrays["context"],
                arrays["labels"],
                found.path,
                spec["seed"],
                spec["estimators"],
                device,
            ),
        )


def fit(
    cohort: pd.DataFrame, measures: Sequence[str], seed: int, runtime: Runtime
) -> TabPFNBackbone:
    """Choose the context and tabulate the age-and-sex model. The first `risks` encodes the rest."""
    found = weights.find(runtime.tabpfn_weights)
    from tgage_jobs.clocks.tabpfn import classifier

    device = training_device(runtime)
    rows, labels = unbiased_context(cohort, CONTEXT_CAPS[device][found.version], seed)
    if (deaths := int((labels < len(HORIZONS)).sum())) < MIN_CONTEXT_DEATHS:
        raise TooFewDeathsError(
            f"Cannot fit TabPFN: its context of {len(rows):,} rows has {deaths} deaths within "
            f"{HORIZON} years, and {MIN_CONTEXT_DEATHS} are needed. {MORE_DEATHS}"
        )
    context = _inputs(rows, measures)
    rng = np.random.default_rng([seed, 1])  # Not the stream that chose the rows.
    context[:, 2:][hidden_panels(measures, len(rows), rng)] = np.nan
    estimators = runtime.tabpfn_estimators
    age_and_sex = classifier.encode(context[:, :2], labels, found.path, seed, estimators, device)
    table = ReferenceTable.tabulate(context[:, 0], partial(classifier.predict_risks, age_and_sex))
    spec = {
        "measures": list(measures),
        "seed": seed,
        "estimators": estimators,
        "weights": {"name": found.name, "sha256": found.sha256},
        "context_rows": len(rows),
    }
    arrays = {
        "context": context,
        "labels": labels,
        "table_ages": table.ages,
        "table_risks": table.risks,
    }
    return load(Stored(spec, arrays), runtime)


def load(stored: Stored, runtime: Runtime) -> TabPFNBackbone:
    return TabPFNBackbone(stored, runtime)


def _inputs(rows: pd.DataFrame, measures: Sequence[str]) -> np.ndarray:
    columns = rows[["age", "sex", *measures]].assign(sex=rows["sex"] == "M")
    return np.ascontiguousarray(columns.to_numpy(float))
