"""The rival backbones of the paper's Table V. Each gives the risk of death by each horizon."""

from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module

import numpy as np
import pandas as pd
import torch

from tgage_jobs.clocks.holdout import sample_residents
from tgage_jobs.clocks.interface import HORIZONS
from tgage_jobs.evaluation.baselines.pcage import fit_cox
from tgage_jobs.evaluation.baselines.standard_scores import StandardScores
from tgage_jobs.evaluation.discrimination import coarse_outcomes

Risks = Callable[[np.ndarray], np.ndarray]
Fit = Callable[[np.ndarray, pd.DataFrame, int], Risks]

_TRAINING_ROWS = 20_000
_LEAST_RISK = 1e-6
_EPOCHS, _PATIENCE = 1_000, 40


@dataclass(frozen=True, eq=False)
class RivalBackbone:
    """A model on age, sex and the measures, and the same on age and sex alone."""

    name: str
    inputs: Callable[[pd.DataFrame], np.ndarray]
    full: Risks
    reference: Risks

    def risks(self, rows: pd.DataFrame) -> np.ndarray:
        return self.full(self.inputs(rows)).clip(_LEAST_RISK, 1 - _LEAST_RISK)

    def reference_risks(self, rows: pd.DataFrame) -> np.ndarray:
        return self.reference(self.inputs(rows)[:, :2]).clip(_LEAST_RISK, 1 - _LEAST_RISK)


def fit_rival(name: str, training: pd.DataFrame, seed: int) -> RivalBackbone:
    training = sample_residents(training, _TRAINING_ROWS, seed)
    standard, mean_age = StandardScores(training), training["age"].mean()

    def inputs(rows: pd.DataFrame) -> np.ndarray:
        return np.column_stack([(rows["age"] - mean_age) / 10, standard.with_sex(rows)])

    fit, given = RIVALS[name], inputs(training)
    return RivalBackbone(
        name, inputs, fit(given, training, seed), fit(given[:, :2], training, seed)
    )


def _cox(inputs: np.ndarray, rows: pd.DataFrame, seed: int) -> Risks:
    slopes = fit_cox(inputs, rows).params_.to_numpy()
    return _with_baseline(lambda given: given @ slopes, inputs, rows)


def _deepsurv(inputs: np.ndarray, rows: pd.DataFrame, seed: int) -> Risks:
    """Katzman 2018: a network under Cox's likelihood, stopped early on a fifth of the residents."""
    rows = rows.reset_index(drop=True)
    watched = sample_residents(rows, len(rows) // 5, seed)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        network = torch.nn.Sequential(
            torch.nn.Linear(inputs.shape[1], 32),
            torch.nn.SELU(),
            torch.nn.Dropout(0.2),
            torch.nn.Linear(32, 32),
            torch.nn.SELU(),
            torch.nn.Linear(32, 1, bias=False),
            torch.nn.Flatten(0),
        ).double()
        training_loss, watched_loss = (
            _cox_loss(network, inputs[part.index], part)
            for part in (rows.drop(watched.index), watched)
        )
        optimiser = torch.optim.Adam(network.parameters(), lr=3e-3, weight_decay=1e-3)
        lowest, best_epoch, best = np.inf, 0, network.state_dict()
        for epoch in range(_EPOCHS):
            network.train()
            optimiser.zero_grad()
            training_loss().backward()
            optimiser.step()
            network.eval()
            if (loss := watched_loss().item()) < lowest:
                lowest, best_epoch = loss, epoch
                best = {name: weight.clone() for name, weight in network.state_dict().items()}
            elif epoch - best_epoch > _PATIENCE:
                break
    network.load_state_dict(best)
    network.requires_grad_(False)
    return _with_baseline(lambda given: network(torch.tensor(given)).numpy(), inputs, rows)


def _cox_loss(
    network: torch.nn.Module, inputs: np.ndarray, rows: pd.DataFrame
) -> Callable[[], torch.Tensor]:
    order, last_at_risk = _risk_sets(rows)
    given, died = torch.tensor(inputs[order]), torch.tensor(rows["died"].to_numpy(bool)[order])

    def loss() -> torch.Tensor:
        log_hazards = network(given)
        return (log_hazards.logcumsumexp(0)[last_at_risk] - log_hazards)[died].mean()

    return loss


def _risk_sets(rows: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The order from the longest followed, and in it the last row at risk at each row's time."""
    reversed_time = -rows["time"].to_numpy(float)
    order = np.argsort(reversed_time, kind="stable")
    return order, np.searchsorted(reversed_time[order], reversed_time[order], side="right") - 1


def _with_baseline(log_hazard: Risks, inputs: np.ndarray, rows: pd.DataFrame) -> Risks:
    """Breslow's cumulative hazard, which turns a log hazard into risks."""
    order, last_at_risk = _risk_sets(rows)
    at_risk = np.exp(log_hazard(inputs))[order].cumsum()[last_at_risk]
    steps, time = rows["died"].to_numpy(float)[order] / at_risk, rows["time"].to_numpy()[order]
    baseline = np.array([steps[time <= years].sum() for years in HORIZONS])
    return lambda given: -np.expm1(-np.outer(np.exp(log_hazard(given)), baseline))


def _survival_forest(inputs: np.ndarray, rows: pd.DataFrame, seed: int) -> Risks:
    # scikit-survival is under the GPL, and so is optional.
    ensemble = import_module("sksurv.ensemble")
    # Every node stores a curve, with a point for each distinct time. Quarters end on the horizons.
    outcomes = coarse_outcomes(rows, years=0.25)
    # On age and sex alone, small leaves would make the reference risk jump from month to month.
    leaf = 25 if inputs.shape[1] > 2 else max(25, len(rows) // 20)
    forest = ensemble.RandomSurvivalForest(200, min_samples_leaf=leaf, random_state=seed)
    forest.fit(inputs, outcomes[["died", "time"]].to_records(index=False))
    at = np.searchsorted(forest.unique_times_, HORIZONS, side="right") - 1
    return lambda given: 1 - forest.predict_survival_function(given, return_array=True)[:, at]


RIVALS: dict[str, Fit] = {
    "cox": _cox,
    "deepsurv": _deepsurv,
    "random_survival_forest": _survival_forest,
}
