"""Downloads the published weights, giving up within seconds where the hub cannot be reached.

The library's own download retries for minutes, may open a browser, and calls a download counter.
"""

import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from http.client import HTTPException, HTTPResponse
from pathlib import Path
from typing import BinaryIO, NamedTuple, TypeVar
from urllib.request import Request, urlopen

from tgage_jobs.errors import WeightsUnavailableError
from tgage_jobs.progress import step

Result = TypeVar("Result")

SILENCE_SECONDS = 8.0
DOWNLOAD_SECONDS = 900.0


class Release(NamedTuple):
    repository: str
    filename: str
    needs_licence: bool


RELEASES = {
    "v2": Release("TabPFN-v2-clf", "tabpfn-v2-classifier-finetuned-zk73skhh.ckpt", False),
    "v3": Release("tabpfn_3", "tabpfn-v3-classifier-v3_default.ckpt", True),
}


def local_path(name: str) -> Path:
    """Where the library keeps the release too, so that one copy serves both."""
    caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    folder = Path(os.environ.get("TABPFN_MODEL_CACHE_DIR") or caches / "tabpfn")
    return folder.absolute() / RELEASES[name].filename


def unavailable(name: str, reason: object) -> WeightsUnavailableError:
    return WeightsUnavailableError(
        f"Cannot download TabPFN's {name} weights: {reason}. Fetch {_path_on_hub(name)} from "
        f"the Hugging Face hub on another machine, and save it as {local_path(name)}."
    )


def download(name: str, into: BinaryIO) -> None:
    if os.environ.get("HF_HUB_OFFLINE", "").lower() in ("1", "on", "true", "yes"):
        raise unavailable(name, "HF_HUB_OFFLINE is set")
    endpoint = (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")
    try:
        request = Request(f"{endpoint}/{_path_on_hub(name)}")
        if RELEASES[name].needs_licence:
            _require_accepted_licence(name)
            if token := os.environ.get("HF_TOKEN"):
                request.add_unredirected_header("Authorization", f"Bearer {token}")
        with _promptly(lambda: urlopen(request, timeout=SILENCE_SECONDS)) as response:
            _copy(response, into)
    except (OSError, HTTPException, ValueError) as error:
        raise unavailable(name, error) from None


def _path_on_hub(name: str) -> str:
    return f"Prior-Labs/{RELEASES[name].repository}/resolve/main/{RELEASES[name].filename}"


def _require_accepted_licence(name: str) -> None:
    refusal = (
        f"TabPFN's {name} weights are under a non-commercial licence. Accept it at "
        "https://ux.priorlabs.ai and set TABPFN_TOKEN to your key, or use v2's weights."
    )
    if not os.environ.get("TABPFN_TOKEN", "").strip():
        raise WeightsUnavailableError(refusal)
    os.environ["TABPFN_NO_BROWSER"] = "1"
    from tabpfn.browser_auth import ensure_license_accepted
    from tabpfn.errors import TabPFNError

    try:
        _promptly(lambda: ensure_license_accepted(RELEASES[name].repository))
    except TabPFNError as error:
        cause = str(error).strip().partition("\n")[0]
        raise WeightsUnavailableError(f"The licence check failed: {cause} {refusal}") from None


def _promptly(call: Callable[[], Result]) -> Result:
    """A socket's timeout does not cover the name lookup, and starts again for each address."""
    outcome: Future[Result] = Future()

    def run() -> None:
        try:
            outcome.set_result(call())
        except Exception as error:
            outcome.set_exception(error)

    # An executor's thread would hold up the program's exit.
    threading.Thread(target=run, daemon=True).start()
    try:
        return outcome.result(SILENCE_SECONDS)
    except TimeoutError:
        raise TimeoutError(f"no answer in {SILENCE_SECONDS:g} seconds") from None


def _copy(response: HTTPResponse, into: BinaryIO) -> None:
    deadline = time.monotonic() + DOWNLOAD_SECONDS
    with step("Downloading TabPFN's weights"):
        while block := response.read1(1 << 20):
            into.write(block)
            if time.monotonic() > deadline:
                raise TimeoutError(f"not finished after {DOWNLOAD_SECONDS:g} seconds")
