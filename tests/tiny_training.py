"""Trains tiny-v3.safetensors on made-up survival tasks: `python -m tests.tiny_training`."""

from dataclasses import asdict

import numpy as np
import torch
from tabpfn.architectures.tabpfn_v3 import TabPFNV3Config, get_architecture
from tabpfn.checkpoint import save_as_safetensors
from tabpfn.inference_config import InferenceConfig
from tabpfn.preprocessing import PreprocessorConfig

from tests.checkpoints import TINY

STEPS = 5000
TASKS_A_STEP = 2
QUERIES = 128
CONFIG = TabPFNV3Config(
    max_num_classes=4,
    num_buckets=100,
    embed_dim=16,
    feature_group_size=1,
    dist_embed_num_blocks=1,
    dist_embed_num_heads=2,
    dist_embed_num_inducing_points=8,
    feat_agg_num_blocks=1,
    feat_agg_num_heads=2,
    feat_agg_num_cls_tokens=2,
    use_rope=False,
    nlayers=1,
    icl_num_heads=1,
    decoder_head_dim=16,
    decoder_num_heads=1,
    softmax_scaling_mlp_hidden_dim=8,
)
# So small a network learns in minutes only if each class keeps its meaning.
INFERENCE = InferenceConfig(
    PREPROCESS_TRANSFORMS=[PreprocessorConfig("none", categorical_name="numeric")],
    CLASS_SHIFT_METHOD=None,
)


def survival_task(rng, rows, columns):
    """Features, labels, and the true class probabilities and log hazard ratio of each row."""
    loadings = rng.normal(size=(2, columns)) * (rng.random((2, columns)) < 0.4) * rng.random()
    latent = rng.normal(size=(rows, columns)) + rng.normal(size=(rows, 2)) @ loadings
    latent /= latent.std(axis=0)
    kind = rng.choice(["normal", "skewed", "binary"], columns, p=[0.65, 0.25, 0.1])
    latent = np.where(kind == "binary", np.sign(latent), latent)
    features = np.where(kind == "skewed", np.exp(0.5 * latent), latent)
    missing = rng.random((rows, 4))[:, rng.integers(4, size=columns)] < 0.7 * rng.random()
    missing &= rng.random(columns) < 0.8
    effects = rng.normal(size=columns) * (rng.random(columns) < rng.uniform(0.2, 0.9))
    effects[rng.integers(columns)] = 2 * rng.normal()
    log_ratio = np.where(missing, 0, latent) @ effects
    log_ratio *= rng.uniform(0.2, 1.3) / log_ratio.std()
    hazard = np.exp(log_ratio + rng.uniform(-3.6, -1.2))
    alive = np.exp(-np.outer(hazard, np.arange(4)))
    labels = (rng.random((rows, 1)) < alive[:, 1:]).sum(axis=1)
    return np.where(missing, np.nan, features), labels, -np.diff(alive, append=0), log_ratio


def new_model():
    model = get_architecture(CONFIG)
    for name, weight in model.named_parameters():
        if name.endswith("base_mlp.0.weight"):
            # Blind to the context's length, so that it behaves on longer ones than it trained on.
            weight.requires_grad_(False).zero_()
        elif name.endswith("base_mlp.2.bias"):
            torch.nn.init.ones_(weight)
        elif name.endswith("inducing_vectors"):
            torch.nn.init.normal_(weight)
        elif weight.ndim == 2 and not weight.any():
            torch.nn.init.normal_(weight, std=0.05)
    return model


class Probes(torch.nn.Module):
    """Extra losses for training only. Without them the network never got past the base rate.

    A column's summary should tell its correlation with death; a cell, that times its value; and a
    row, its true log hazard ratio.
    """

    def __init__(self, model):
        super().__init__()
        self.column = torch.nn.Linear(CONFIG.embed_dim, 1)
        self.cell = torch.nn.Linear(CONFIG.embed_dim, 1)
        self.row = torch.nn.Linear(model.embedding_dim, 1)
        block = model.feature_distribution_embedder.layers[0]
        block.cross_attn_block1.register_forward_hook(
            lambda *call: setattr(self, "columns", call[2])
        )
        block.cross_attn_block2.register_forward_hook(lambda *call: setattr(self, "cells", call[2]))

    def forward(self, features, labels, row_embeddings, log_ratio):
        values = (features - features.nanmean(0)).nan_to_num().flatten(1)
        values = (values / values.std(0)).clamp(-4, 4)
        died = (labels < 3).float().repeat_interleave(features.shape[2], dim=1)
        died = (died - died.mean(0)) / (died.std(0) + 1e-6)
        effect = 5 * (values[: len(died)] * died).mean(0)
        errors = [
            self.column(self.columns).mean((1, 2)) - effect,
            self.cell(self.cells[:, -QUERIES:])[..., 0].T - effect * values[-QUERIES:],
            self.row(row_embeddings)[..., 0] - log_ratio,
        ]
        return [error.square().mean() for error in errors]


def train():
    torch.manual_seed(0)
    torch.set_num_threads(1)
    rng = np.random.default_rng(0)
    model = new_model()
    probes = Probes(model)
    optimizer = torch.optim.Adam([*model.parameters(), *probes.parameters()], betas=(0.9, 0.98))
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, 5e-3, total_steps=STEPS, pct_start=0.05, cycle_momentum=False
    )
    losses = []
    for step in range(STEPS):
        columns = rng.integers(2, min(30, 4 + int(60 * (step / STEPS) ** 2)))
        context = 300 + 30 * columns
        tasks = [survival_task(rng, context + QUERIES, columns) for _ in range(TASKS_A_STEP)]
        features, labels, truth, log_ratio = (
            torch.tensor(np.stack(part, axis=1), dtype=torch.float32)
            for part in zip(*tasks, strict=True)
        )
        output = model(features, labels[:context], only_return_standard_out=False)
        divergence = torch.nn.functional.kl_div(
            output["standard"].log_softmax(-1), truth[context:], reduction="none"
        )
        probed = probes(features, labels[:context], output["test_embeddings"], log_ratio[context:])
        terms = torch.stack([5 * divergence.sum(-1).mean(), *probed])
        optimizer.zero_grad()
        terms.sum().backward()
        torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        optimizer.step()
        schedule.step()
        losses.append(terms.detach())
        if step % 250 == 249:
            print(step + 1, torch.stack(losses[-250:]).mean(0).numpy().round(3), flush=True)
    checkpoint = {
        "state_dict": model.state_dict(),
        "config": asdict(CONFIG),
        "architecture_name": "tabpfn_v3",
        "inference_config": asdict(INFERENCE),
    }
    save_as_safetensors(checkpoint, TINY)


if __name__ == "__main__":
    train()
