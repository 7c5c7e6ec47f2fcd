"""Finds the checkpoint that a setting or a fitted model names, without importing tabpfn."""

import hashlib
import zipfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from safetensors import SafetensorError, safe_open

from tgage_jobs.atomic import replacing
from tgage_jobs.clocks.tabpfn import hub
from tgage_jobs.errors import WeightsUnavailableError


@dataclass(frozen=True)
class Weights:
    name: str  # "v2", "v3" or an absolute path
    path: Path
    sha256: str

    @property
    def version(self) -> str:
        """By the file's name, as the library tells them apart."""
        return "v3" if "v3" in self.path.name else "v2"


def find(name: str) -> Weights:
    """The weights called `name`: a checkpoint's path, or a release to download on first use."""
    if name in hub.RELEASES:
        path = hub.local_path(name)
    else:
        path = Path(name).expanduser().absolute()
        name = str(path)
    try:
        if name in hub.RELEASES and not path.exists():
            _download(name, path)
        with path.open("rb") as file:
            sha256 = hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        raise WeightsUnavailableError(
            f"Cannot open TabPFN's weights at {path}: {error.strerror}. "
            "Check that path, or set TGAGE_TABPFN_WEIGHTS to a checkpoint file."
        ) from None
    if not _is_whole(path):
        raise unusable(path)
    return Weights(name, path, sha256)


def find_again(name: str, sha256: str, setting: str) -> Weights:
    """The very weights that a model was fitted with. The setting may point at a copy of them."""
    if setting not in hub.RELEASES:
        with suppress(WeightsUnavailableError):
            if (copy := find(setting)).sha256 == sha256:
                return copy
    weights = find(name)
    if weights.sha256 != sha256:
        raise WeightsUnavailableError(
            f"The model was fitted with other TabPFN weights (SHA-256 {sha256[:12]}) than those "
            f"now at {weights.path} ({weights.sha256[:12]}). "
            "Set TGAGE_TABPFN_WEIGHTS to a copy of the original file, or refit."
        )
    return weights


def unusable(path: Path) -> WeightsUnavailableError:
    return WeightsUnavailableError(
        f"{path} is damaged, or is not a TabPFN classifier's checkpoint. "
        "Replace it, or delete it if it was downloaded."
    )


def _download(name: str, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as partial:
        with partial.open("wb") as file:
            hub.download(name, file)
        if not _is_whole(partial):
            raise hub.unavailable(name, "what arrived is not a whole checkpoint")


def _is_whole(path: Path) -> bool:
    """torch saves a zip archive, but does not look at its checksums when it loads one."""
    try:
        if path.suffix == ".safetensors":
            with safe_open(path, framework="numpy"):
                return True
        with zipfile.ZipFile(path) as archive:
            return archive.testzip() is None
    except (SafetensorError, zipfile.BadZipFile, OSError, ValueError, RuntimeError, EOFError):
        return False
