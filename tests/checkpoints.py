"""Checkpoint files that run the real tabpfn library without its published weights.

The untrained ones give true timings; the tiny one learns in context. None says anything about the
accuracy of the published weights.
"""

import shutil
from dataclasses import asdict
from pathlib import Path

TINY = Path(__file__).with_name("tiny-v3.safetensors")


def tiny_checkpoint(directory) -> Path:
    """A copy of the shrunken v3 that `python -m tests.tiny_training` made."""
    return Path(shutil.copy(TINY, directory))


def untrained_checkpoint(directory, version, **sizes) -> Path:
    """Random weights for "v2" or "v3": full size, unless `sizes` overrides the library's config."""
    import torch
    from tabpfn.architectures import ARCHITECTURES

    architecture = ARCHITECTURES[f"tabpfn_{version}"]
    config, _ = architecture.parse_config({"max_num_classes": 10, "num_buckets": 5000} | sizes)
    with torch.random.fork_rng():
        torch.manual_seed(0)
        model = architecture.get_architecture(config)
        # Output layers start at zero, which would hide any effect of the input or the context.
        for weight in model.parameters():
            if weight.ndim == 2 and not weight.any():
                torch.nn.init.normal_(weight, std=0.5 / weight.shape[1] ** 0.5)
    path = Path(directory) / f"untrained-{version}.ckpt"
    torch.save(
        {
            "state_dict": model.state_dict(),
            "config": asdict(config),
            "architecture_name": f"tabpfn_{version}",
        },
        path,
    )
    return path
