"""Runs a piece of work in a new process, and says what it cost there, imports included."""

import multiprocessing
import resource
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Cost:
    result: Any
    seconds: float
    cpu_seconds: float
    peak_gb: float


def in_new_process(work: Callable[..., Any], *arguments: Any) -> Cost:
    started = time.perf_counter()
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        result, cpu_seconds, peak_gb = pool.submit(_measured, work, arguments).result()
        return Cost(result, time.perf_counter() - started, cpu_seconds, peak_gb)


def _measured(work: Callable[..., Any], arguments: tuple[Any, ...]) -> tuple[Any, float, float]:
    result = work(*arguments)
    usage = resource.getrusage(resource.RUSAGE_SELF)
    # ru_maxrss would carry over the parent's peak.
    status = dict(line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines())
    return result, usage.ru_utime + usage.ru_stime, int(status["VmHWM"].split()[0]) / 2**20


def print_table(header: Iterable[str], rows: Iterable[Iterable[object]]) -> None:
    names = list(header)
    for row in (names, ["---"] * len(names)):
        print("|", " | ".join(row), "|")
    for cells in rows:
        print("|", " | ".join(map(str, cells)), "|", flush=True)
