"""The compose file's services as processes on this machine, reachable from this machine only."""

import os
import shutil
import socket
import subprocess
import sys
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

import httpx
import psutil
from dotenv import dotenv_values

from deploy.compose_file import ROOT, read_service
from deploy.env_file import add_missing_secrets
from tgage_jobs.errors import TGAgeError
from tgage_jobs.warehouse.cluster import PrivateCluster

_START_SECONDS = 300
_STOP_SECONDS = 20


class LocalStack:
    """Keeps Airflow's database, secrets and logs in `folder`. `overrides` outrank the file."""

    def __init__(self, folder: Path, port: int, overrides: Mapping[str, str]) -> None:
        self.folder = folder
        self.url = f"http://127.0.0.1:{port}"
        self._port = port
        self._overrides = overrides
        self._redis_port = free_port()
        self._cluster = PrivateCluster(folder)
        self._processes: dict[str, subprocess.Popen[bytes]] = {}
        (folder / "services").mkdir(parents=True, exist_ok=True)
        folder.chmod(0o700)
        add_missing_secrets(folder / ".env")
        self._secrets = {k: v for k, v in dotenv_values(folder / ".env").items() if v}
        self.password = self._secrets["AIRFLOW_ADMIN_PASSWORD"]

    def start(self, workers: Iterable[str]) -> None:
        self._check_machine()
        self.database_url = self._cluster.start()
        self.start_service("redis")
        if self.start_service("init").wait():
            raise self._stopped("init")
        del self._processes["init"]
        for name in ("api-server", "dag-processor", "scheduler"):
            self.start_service(name)
        self._wait_for_api_server()
        for name in workers:
            self.start_service(name)

    def start_service(self, name: str) -> subprocess.Popen[bytes]:
        command = read_service(name, self._variables).command
        if name == "redis":
            command += ["--bind", "127.0.0.1", "--port", str(self._redis_port)]
        if name.endswith("worker"):
            # In a container each has a host name and a folder of its own.
            pid_file = self.folder / "services" / f"{name}.pid"
            pid_file.unlink(missing_ok=True)
            command += ["--celery-hostname", name, "--pid", str(pid_file)]
        with self.log(name).open("wb") as log:
            self._processes[name] = subprocess.Popen(
                command,
                env=self.environment(name),
                cwd=self.folder / "services",
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        return self._processes[name]

    def environment(self, name: str) -> dict[str, str]:
        """The service's own, with this machine's addresses and what the Dockerfile sets."""
        in_file = read_service(name, self._variables).environment
        local = {
            key: value.replace("@redis:6379", f"@127.0.0.1:{self._redis_port}").replace(
                "http://api-server:8080", self.url
            )
            for key, value in in_file.items()
        }
        database = self.database_url.replace("postgresql:", "postgresql+psycopg:")
        return {
            **self._variables,
            **local,
            "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
            "AIRFLOW_HOME": str(self.folder),
            "AIRFLOW__API__HOST": "127.0.0.1",
            "AIRFLOW__API__PORT": str(self._port),
            "AIRFLOW__CORE__DAGS_FOLDER": str(ROOT / "dags"),
            "AIRFLOW__DATABASE__SQL_ALCHEMY_CONN": database,
            **self._overrides,
        }

    def log(self, name: str) -> Path:
        return self.folder / "services" / f"{name}.log"

    def check(self) -> None:
        for name, process in self._processes.items():
            if process.poll() is not None:
                raise self._stopped(name)

    def stop_services(self, *names: str, seconds: float = _STOP_SECONDS) -> None:
        """Ask, wait up to `seconds`, and then kill, as Docker does."""
        stopping = [self._processes.pop(name) for name in names if name in self._processes]
        # A task starts a session of its own, so a signal to its worker's group would miss it.
        members = [member for process in stopping for member in _family(process)]
        if seconds:
            for process in stopping:
                process.terminate()
            psutil.wait_procs(members, seconds)
        for member in members:
            with suppress(psutil.NoSuchProcess):
                member.kill()
        for process in stopping:
            process.wait()

    def stop(self) -> None:
        # Workers first: a task that is ending still reports to the API server.
        self.stop_services("worker", "gpu-worker")
        self.stop_services("init", "scheduler", "dag-processor", "api-server")
        self.stop_services("redis")
        self._cluster.stop()

    @property
    def _variables(self) -> dict[str, str]:
        return {**os.environ, **self._secrets, **self._overrides}

    def _check_machine(self) -> None:
        if not shutil.which("redis-server"):
            raise TGAgeError("Redis is not installed. Install it: apt-get install redis-server")
        try:
            socket.create_server(("127.0.0.1", self._port)).close()
        except OSError:
            raise TGAgeError(f"Port {self._port} is taken. Set AIRFLOW_PORT to another.") from None

    def _wait_for_api_server(self) -> None:
        deadline = time.monotonic() + _START_SECONDS
        while time.monotonic() < deadline:
            self.check()
            with suppress(httpx.TransportError):
                if httpx.get(f"{self.url}/api/v2/monitor/health", trust_env=False).is_success:
                    return
            time.sleep(0.5)
        raise TGAgeError(f"Airflow's API server does not answer. See {self.log('api-server')}.")

    def _stopped(self, name: str) -> TGAgeError:
        return TGAgeError(f"The service {name} stopped. See {self.log(name)}.")


def _family(process: subprocess.Popen[bytes]) -> list[psutil.Process]:
    if process.poll() is not None:
        return []
    parent = psutil.Process(process.pid)
    return [parent, *parent.children(recursive=True)]


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]
