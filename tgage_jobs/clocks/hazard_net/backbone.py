"""Networks and trees on all the inputs, and networks on age and sex alone, from the same rows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import torch

from tgage_jobs.clocks.censoring import HORIZON, count_deaths, refuse_short_follow_up
from tgage_jobs.clocks.hazard_net.derived import with_derived
from tgage_jobs.clocks.hazard_net.encoding import Encoder, raw_values, with_dropout
from tgage_jobs.clocks.hazard_net.network import (
    INTERVALS,
    Features,
    Weights,
    exposures,
    log_hazards,
    mean_of_members,
)
from tgage_jobs.clocks.hazard_net.spread import corrected, fit_spread
from tgage_jobs.clocks.hazard_net.training import Outcomes, train
from tgage_jobs.clocks.hazard_net.trees import Trees, grow
from tgage_jobs.clocks.interface import HORIZONS, Runtime, Stored

TREES_SHARE = 0.25
# All but the networks' training uses a sample, which is large enough to settle what it fits.
SAMPLED_ROWS = 100_000
ROWS_A_CHUNK = 512


@dataclass(frozen=True, eq=False)
class HazardNet:
    encoder: Encoder
    full: Weights
    reference: Weights
    trees: Trees
    spread: np.ndarray
    name = "hazard_net"

    def risks(self, rows: pd.DataFrame) -> np.ndarray:
        usual, excess = self.blend(raw_values(rows, self.encoder.inputs))
        return _risks(usual * np.exp(corrected(excess, self.spread))[:, None])

    def reference_risks(self, rows: pd.DataFrame) -> np.ndarray:
        return _risks(_reference_hazards(self.reference, self.encoder, raw_values(rows, ())))

    def blend(
        self, values: np.ndarray, folds: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each row's hazards as they would be with no excess, and its uncorrected excess."""

        def predict(chunk: slice) -> np.ndarray:
            table = with_derived(values[chunk], self.encoder.inputs)
            of_networks = log_hazards(self.full, self.encoder.encode(table)).numpy()
            outputs = np.dstack([of_networks, self.trees.predict(table)])
            return mean_of_members(outputs, None if folds is None else folds[chunk])

        outputs = _in_chunks(predict, len(values))
        hazards, of_trees = np.exp(outputs[:, :INTERVALS]), outputs[:, INTERVALS]
        reference = _reference_hazards(self.reference, self.encoder, values)
        ratio = _cumulative(hazards)[:, -1] / _cumulative(reference)[:, -1]
        return hazards / ratio[:, None], (1 - TREES_SHARE) * np.log(ratio) + TREES_SHARE * of_trees

    def stored(self) -> Stored:
        encoder = self.encoder
        parts = {
            "full": self.full,
            "reference": self.reference,
            "trees": self.trees._asdict(),
            "encoder": {"columns": encoder.columns, "scaling": encoder.scaling},
        }
        arrays = {
            f"{part}.{name}": np.asarray(array)
            for part, named in parts.items()
            for name, array in named.items()
        }
        spec = {"inputs": list(encoder.inputs), "typical_age": encoder.typical_age}
        return Stored(spec, arrays | {"spread": self.spread})


def fit(cohort: pd.DataFrame, inputs: Sequence[str], seed: int, runtime: Runtime) -> HazardNet:
    refuse_short_follow_up(cohort)
    rng = np.random.default_rng(seed)
    values, outcomes = raw_values(cohort, inputs), Outcomes.of(cohort, rng)
    sample = rng.permutation(len(cohort))[:SAMPLED_ROWS]
    sampled, folds = values[sample], outcomes.fold[sample]
    lived, ended = outcomes.by_interval(sample)
    encoder = Encoder.fit(sampled, inputs)

    def partly_hidden(rows: np.ndarray) -> np.ndarray:
        return with_derived(with_dropout(values[rows], inputs, rng), inputs)

    full = train(lambda rows: encoder.encode(partly_hidden(rows)), outcomes, rng, runtime)
    reference = train(lambda rows: _age_and_sex(encoder, values[rows]), outcomes, rng, runtime)
    # Each interval expects its own deaths, whatever noise the last steps left.
    due = (_reference_hazards(reference, encoder, sampled) * lived).sum(axis=0)
    reference["baseline"] += torch.tensor(np.log((ended.sum(axis=0) + 1) / (due + 1)))

    expected = (_reference_hazards(reference, encoder, sampled) * lived).sum(axis=1)
    table = _in_chunks(lambda chunk: partly_hidden(sample[chunk]), len(sample))
    trees = grow(table, expected, outcomes.died[sample], folds, seed)

    uncorrected = HazardNet(encoder, full, reference, trees, spread=np.empty(0))
    ends = cohort[["resident_id", "time", "died"]].iloc[sample]
    return replace(uncorrected, spread=_fit_spread(*uncorrected.blend(sampled, folds), ends))


def load(stored: Stored, runtime: Runtime) -> HazardNet:
    """Scoring runs on the CPU whatever the runtime offers, so every worker gives the same score."""
    full, reference, trees, encoding = map(
        stored.arrays_of, ("full", "reference", "trees", "encoder")
    )
    return HazardNet(
        Encoder(tuple(stored.spec["inputs"]), stored.spec["typical_age"], **encoding),
        {name: torch.tensor(array) for name, array in full.items()},
        {name: torch.tensor(array) for name, array in reference.items()},
        Trees(**trees),
        stored.arrays["spread"],
    )


def _fit_spread(usual: np.ndarray, excess: np.ndarray, ends: pd.DataFrame) -> np.ndarray:
    ends = ends.assign(died=ends["died"] & (ends["time"] <= HORIZON))
    lived = exposures(ends["time"].to_numpy(float).clip(max=HORIZON))
    rows_per_death = max(ends["died"].sum(), 1) / max(count_deaths(ends), 1)
    expected = (usual * lived).sum(axis=1)
    return fit_spread(excess, expected, ends["died"].to_numpy(float), rows_per_death)


def _age_and_sex(encoder: Encoder, values: np.ndarray) -> Features:
    return encoder.age_and_sex(values), np.empty((len(values), 0))


def _reference_hazards(weights: Weights, encoder: Encoder, values: np.ndarray) -> np.ndarray:
    """Ages are in whole months, so few pairs of age and sex are distinct."""
    position, distinct = pd.factorize(values[:, 0] + 1j * values[:, 1])
    pairs = np.column_stack([distinct.real, distinct.imag])
    return log_hazards(weights, _age_and_sex(encoder, pairs)).mean(0).exp().numpy()[position]


def _in_chunks(compute: Callable[[slice], np.ndarray], size: int) -> np.ndarray:
    """Small enough to stay in the processor's cache."""
    starts = range(0, size or 1, ROWS_A_CHUNK)
    return np.concatenate([compute(slice(at, at + ROWS_A_CHUNK)) for at in starts])


def _cumulative(hazards: np.ndarray) -> np.ndarray:
    return hazards @ exposures(np.array(HORIZONS)).T


def _risks(hazards: np.ndarray) -> np.ndarray:
    return -np.expm1(-_cumulative(hazards))
