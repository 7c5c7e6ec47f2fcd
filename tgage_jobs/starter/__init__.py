"""The packaged starter models: for each clock, its weights and its record. See docs/starter.md."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from tgage_jobs.clocks.interface import Stored
from tgage_jobs.errors import TGAgeError

DIRECTORY = Path(__file__).parent
MOST_BYTES = 1_000_000


@dataclass(frozen=True)
class Starter:
    """`record["starter"]["ages"]` is the first age of its training, and the first beyond it."""

    clock: str
    stored: Stored
    record: dict[str, Any]


def read(clock: str, directory: Path = DIRECTORY) -> Starter:
    if not (directory / f"{clock}.json").exists():
        raise TGAgeError(f"The {clock} clock has no starter model. Fit one with `tgage refit`.")
    described = json.loads((directory / f"{clock}.json").read_text("utf-8"))
    arrays = safetensors.numpy.load_file(directory / f"{clock}.safetensors")
    widened = {name: array.astype(described["dtypes"][name]) for name, array in arrays.items()}
    return Starter(clock, Stored(described["spec"], widened), described["record"])


def write(starter: Starter, directory: Path) -> None:
    arrays = starter.stored.arrays
    described = {
        "record": starter.record,
        "spec": starter.stored.spec,
        "dtypes": {name: array.dtype.name for name, array in arrays.items()},
    }
    text = json.dumps(described, indent=1, allow_nan=False) + "\n"
    # Single precision halves the size, and is what the networks are trained in.
    weights = safetensors.numpy.save(
        {
            name: np.array(array, np.float32 if array.dtype == float else array.dtype, order="C")
            for name, array in arrays.items()
        }
    )
    if (size := len(text) + len(weights)) >= MOST_BYTES:
        raise TGAgeError(
            f"The {starter.clock} starter takes {size:,} bytes, and the limit is {MOST_BYTES:,}."
        )
    directory.mkdir(parents=True, exist_ok=True)
    (directory / f"{starter.clock}.safetensors").write_bytes(weights)
    (directory / f"{starter.clock}.json").write_text(text, "utf-8")
