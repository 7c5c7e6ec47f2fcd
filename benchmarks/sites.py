"""Synthetic operators in Postgres, a cluster each, kept between runs since loading is slow."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from dataclasses import dataclass
from datetime import date, timedelta
from pathlib import Path
from typing import Any

import psutil

from benchmarks.measuring import Cost, in_new_process
from tgage_jobs.feeds.mirror_store import mirror_origin
from tgage_jobs.feeds.synthetic import Operator
from tgage_jobs.settings import load_settings
from tgage_jobs.warehouse.cluster import PrivateCluster
from tgage_jobs.warehouse.servers import Warehouse

FOLDER = Path(os.environ.get("BENCH_DIR", "~/.cache/tgage-bench")).expanduser()
TODAY = date(2025, 6, 30)
YESTERDAY = TODAY - timedelta(days=1)


@dataclass(frozen=True)
class Timing:
    """`load` is the machine's load average over the last minute."""

    HEADER = ("Wall s", "Python CPU s", "Postgres CPU s", "Peak GB", "Load")

    cost: Cost
    postgres_seconds: float
    load: float

    @property
    def cpu_seconds(self) -> float:
        return self.cost.cpu_seconds + self.postgres_seconds

    def cells(self) -> list[str]:
        seconds = (self.cost.seconds, self.cost.cpu_seconds, self.postgres_seconds)
        return [*map("{:.1f}".format, seconds), f"{self.cost.peak_gb:.2f}", f"{self.load:.1f}"]


@dataclass(frozen=True)
class Site:
    name: str
    operator: Operator

    @property
    def home(self) -> Path:
        return FOLDER / self.name

    @property
    def warehouse(self) -> Warehouse:
        """Never a database that the environment names, since benchmarks drop and delete."""
        return Warehouse(load_settings(home=self.home, database_url=None, mirror_url=None))

    @contextmanager
    def running(self) -> Iterator[Warehouse]:
        from tgage_jobs.jobs.demo import load_synthetic

        warehouse = self.warehouse
        try:
            with warehouse.results("find the mirror") as connection:
                is_loaded = mirror_origin(connection, warehouse.settings.mirror_schema)
            if not is_loaded:
                load_synthetic(warehouse, self.operator)
            yield warehouse
        finally:
            PrivateCluster(warehouse.settings.home).stop()

    def measure(self, work: Callable[..., Any], *arguments: Any) -> Timing:
        """The cluster must be running."""
        server = psutil.Process(int((self.home / "postgres/postmaster.pid").read_text().split()[0]))
        before = _cpu_of_ended_backends(server)
        cost = in_new_process(work, *arguments)
        return Timing(cost, _cpu_of_ended_backends(server) - before, os.getloadavg()[0])

    def tgage(self, *arguments: object, **settings: str) -> Timing:
        """A command as typed, start-up included."""
        return self.measure(
            _command, list(map(str, arguments)), settings | {"home": str(self.home)}
        )


def _cpu_of_ended_backends(server: psutil.Process) -> float:
    times = server.cpu_times()
    return times.children_user + times.children_system


def _command(arguments: list[str], settings: dict[str, str]) -> None:
    from tgage_jobs.cli import app

    for name in [name for name in os.environ if name.startswith("TGAGE_")]:
        del os.environ[name]
    os.environ.update({f"TGAGE_{name.upper()}": value for name, value in settings.items()})
    with Path(os.devnull).open("w") as nowhere, redirect_stdout(nowhere):
        if status := app(arguments, standalone_mode=False):
            sys.exit(status)


def chain(name: str, share: float) -> Site:
    """A share of the paper's source, with about as many observations a stay."""
    return Site(
        name,
        Operator(
            as_of=TODAY,
            residents=round(1_175_000 * share),
            facilities=round(26_618 * share),
            vitals_every_days=130,
            with_labs=0.15,
        ),
    )


NATIONAL = chain("national", 1)
TENTH = chain("tenth", 0.1)
