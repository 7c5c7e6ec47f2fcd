"""LMAge: a row is written as a sentence, and age is regressed on a text encoder's embedding."""

import os
from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tgage_jobs.catalogue import MEASURES, PAPER_MEASURES
from tgage_jobs.errors import WeightsUnavailableError
from tgage_jobs.evaluation.baselines.standard_scores import complete_rows
from tgage_jobs.progress import track

_TRAINING_ROWS = 3_000
_BATCH = 32


class LMAge:
    """The encoder is frozen and runs on this machine. Folds share its embeddings, in memory."""

    def __init__(self, encoder: str, device: str) -> None:
        self._name = encoder
        self._device = None if device == "auto" else device
        self._embeddings: dict[str, np.ndarray] = {}

    def fit(self, training: pd.DataFrame, seed: int) -> Callable[[pd.DataFrame], np.ndarray]:
        rows = complete_rows(training, _TRAINING_ROWS, seed)
        model = make_pipeline(StandardScaler(), RidgeCV(np.logspace(-1, 5, 13)))
        model.fit(self._embed(rows), rows["age"])
        # A sentence that lacked a measure would be unlike any in training, and get a wild age.
        means = rows[list(PAPER_MEASURES)].mean()
        return lambda rows: model.predict(self._embed(rows.fillna(means)))

    def _embed(self, rows: pd.DataFrame) -> np.ndarray:
        texts = sentences(rows)
        new = sorted(set(texts) - self._embeddings.keys(), key=lambda text: (len(text), text))
        for at in track(range(0, len(new), _BATCH), "Encoding sentences"):
            batch = new[at : at + _BATCH]
            vectors = self._encoder.encode(batch, show_progress_bar=False)
            self._embeddings.update(zip(batch, vectors, strict=True))
        return np.array([self._embeddings[text] for text in texts], float)

    @cached_property
    def _encoder(self) -> Any:
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        from sentence_transformers import SentenceTransformer

        try:
            return SentenceTransformer(self._name, device=self._device)
        except (OSError, ValueError):
            raise WeightsUnavailableError(
                f"Cannot load the text encoder {self._name}. Set TGAGE_LMAGE_ENCODER to a folder "
                "that holds one, or to a model on the Hugging Face hub that this machine can reach."
            ) from None


def sentences(rows: pd.DataFrame) -> list[str]:
    """Sex and each measure, to three figures. Units would only repeat themselves."""
    labels = [MEASURES[name].label for name in PAPER_MEASURES]
    return [
        f"A {'man' if sex == 'M' else 'woman'} with "
        + ", ".join(
            f"{label} {float(f'{value:.3g}'):g}"
            for label, value in zip(labels, values, strict=True)
        )
        for sex, values in zip(rows["sex"], rows[list(PAPER_MEASURES)].to_numpy(), strict=True)
    ]
