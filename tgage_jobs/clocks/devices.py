"""Where a network trains."""

import torch

from tgage_jobs.clocks.interface import Runtime
from tgage_jobs.errors import TGAgeError


def training_device(runtime: Runtime) -> str:
    if runtime.device != "cpu" and torch.cuda.is_available():
        return "cuda"
    if runtime.device == "cuda":
        raise TGAgeError("TGAGE_DEVICE is cuda, but torch finds no GPU. Set it to auto or cpu.")
    return "cpu"
