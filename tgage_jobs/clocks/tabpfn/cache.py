"""Keeps encoded contexts on a worker's disk. Any fault here costs a rebuild and nothing else.

A file is torch's uncompressed archive, which maps into memory at once, followed by its CRC-32.
It is a pickle and holds residents' rows, so only a folder that is ours alone is used.
"""

import hashlib
import logging
import os
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import torch

from tgage_jobs.atomic import replacing

Built = TypeVar("Built")

LIBRARIES = ("tabpfn", "torch", "numpy", "scipy", "pandas", "scikit-learn")
CHECKSUM_BYTES = 4
BLOCK_BYTES = 1 << 20

log = logging.getLogger(__name__)


def cached(cache_dir: Path | None, identity: str, device: str, build: Callable[[], Built]) -> Built:
    """What `build` returns. `identity` must cover all that it reads, but for the libraries."""
    if cache_dir is None:
        return build()
    key = repr((identity, device, sys.version_info[:2], [version(name) for name in LIBRARIES]))
    path = cache_dir / "tabpfn" / f"{hashlib.sha256(key.encode()).hexdigest()}.pt"
    with suppress(Exception):  # Unpickling can raise anything.
        return _read(path)
    built = build()
    try:
        _write(path, built)
    except (OSError, RuntimeError) as error:  # torch reports a full disk as a RuntimeError.
        log.warning("Cannot cache TabPFN's context, so each run will encode it again: %s", error)
    return built


def _read(path: Path) -> Any:
    _require_private(path.parent)
    size = path.stat().st_size - CHECKSUM_BYTES
    with path.open("rb") as file:
        if _checksum(file, size) != file.read():
            raise ValueError("The cache is damaged.")
    with suppress(OSError):
        os.utime(path)
    return torch.load(path, mmap=True, weights_only=False)


def _write(path: Path, built: object) -> None:
    path.parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.parent.mkdir(mode=0o700, exist_ok=True)
    _require_private(path.parent)
    with replacing(path) as partial:
        torch.save(built, partial)
        with partial.open("r+b") as file:
            file.write(_checksum(file, partial.stat().st_size))


def _require_private(folder: Path) -> None:
    status = folder.stat()
    if status.st_uid != os.geteuid() or status.st_mode & 0o077:
        raise PermissionError(f"{folder} must belong to this user and have mode 700.")


def _checksum(file: BinaryIO, size: int) -> bytes:
    """Of the next `size` bytes."""
    crc = 0
    for start in range(0, size, BLOCK_BYTES):
        crc = zlib.crc32(file.read(min(BLOCK_BYTES, size - start)), crc)
    return crc.to_bytes(CHECKSUM_BYTES)
