"""Where a network trains, or TabPFN runs."""

from tgage_jobs.clocks.interface import Runtime
from tgage_jobs.errors import TGAgeError


def training_device(runtime: Runtime) -> str:
    import torch  # Not sooner: a TabPFN night on which nothing changed never needs it.

    if runtime.device != "cpu" and torch.cuda.is_available():
        return "cuda"
    if runtime.device == "cuda":
        raise TGAgeError("TGAGE_DEVICE is cuda, but torch finds no GPU. Set it to auto or cpu.")
    return "cpu"
