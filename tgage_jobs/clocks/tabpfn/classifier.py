"""The library's classifier, set up as in the paper. Importing this module takes seconds."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from tabpfn import TabPFNClassifier
from tabpfn.model_loading import load_model

from tgage_jobs.clocks.interface import HORIZONS
from tgage_jobs.clocks.tabpfn.weights import unusable
from tgage_jobs.progress import step, track

MIN_PROBABILITY = 1e-6
CELLS_A_CHUNK = 6_500
OPTIONS: dict[str, Any] = {
    "softmax_temperature": 1.0,
    "fit_mode": "fit_with_cache",
    "categorical_features_indices": [1],  # sex
    # The defaults, 16-bit arithmetic and an 8-bit cache, move scores.
    "inference_precision": torch.float32,
    "kv_cache_precision": "auto",
    # The fingerprint hashes a row's preprocessed values, whose last bits vary with the batch.
    "inference_config": {"FINGERPRINT_FEATURE": False},
    # We cap the context ourselves, and one that was fitted on a GPU must score on a CPU.
    "ignore_pretraining_limits": True,
}


def encode(
    context: np.ndarray,
    labels: np.ndarray,
    checkpoint: Path,
    seed: int,
    estimators: int,
    device: str,
) -> TabPFNClassifier:
    """A classifier that has read the context once, and need not again."""
    try:
        load_model(path=checkpoint, estimator_type="classifier")
    except Exception:  # What a foreign file raises depends on what is in it.
        raise unusable(checkpoint) from None
    classifier = TabPFNClassifier(
        model_path=checkpoint, random_state=seed, n_estimators=estimators, device=device, **OPTIONS
    )
    with step(f"TabPFN: encoding {len(context):,} rows"):
        return classifier.fit(context, labels)


def predict_risks(classifier: TabPFNClassifier, inputs: np.ndarray) -> np.ndarray:
    """The probability of death by each horizon."""
    probabilities = np.zeros((len(inputs), len(HORIZONS) + 1))
    size = CELLS_A_CHUNK // inputs.shape[1]
    for start in track(range(0, len(inputs), size), "TabPFN: predicting"):
        chunk = slice(start, start + size)
        probabilities[chunk, classifier.classes_] = classifier.predict_proba(inputs[chunk])
    probabilities = probabilities.clip(MIN_PROBABILITY)
    return (probabilities / probabilities.sum(axis=1, keepdims=True)).cumsum(axis=1)[:, :-1]
