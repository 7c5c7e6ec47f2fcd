"""`make airflow`: the compose file's system without Docker, until Ctrl-C."""

import os
import signal
import sys
import time
from contextlib import ExitStack, suppress

from filelock import FileLock, Timeout

from deploy.local_stack import LocalStack
from tgage_jobs.errors import TGAgeError
from tgage_jobs.feeds.synthetic import Operator
from tgage_jobs.jobs.demo import load_synthetic
from tgage_jobs.jobs.sources import origin_of_records
from tgage_jobs.settings import load_settings
from tgage_jobs.terminal.messages import show_messages
from tgage_jobs.warehouse.cluster import PrivateCluster
from tgage_jobs.warehouse.servers import Warehouse

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def run(cleanup: ExitStack) -> None:
    settings = load_settings()
    warehouse = Warehouse(settings)
    settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
    try:
        cleanup.enter_context(FileLock(settings.home / "airflow.lock", timeout=0))
    except Timeout:
        raise TGAgeError(f"Airflow is already running for {settings.home}.") from None
    if not settings.database_url and not (settings.home / "postgres/postmaster.pid").exists():
        cleanup.callback(PrivateCluster(settings.home).stop)

    overrides = {name: value for name, value in os.environ.items() if name.startswith("AIRFLOW__")}
    overrides["TGAGE_DATABASE_URL"] = warehouse.results_url
    port = int(os.environ.get("AIRFLOW_PORT") or 8080)
    stack = LocalStack(settings.home / "airflow", port, overrides)
    cleanup.callback(stack.stop)
    load_demo_if_empty(warehouse)
    print("Starting Airflow. The first start takes a minute or so.", flush=True)
    stack.start(["worker", "gpu-worker"])
    print(
        f"Airflow:  {stack.url}\nLogin:    admin\nPassword: {stack.password}\n"
        f"Logs:     {stack.folder}\nPress Ctrl-C to stop.",
        flush=True,
    )
    while True:
        time.sleep(1)
        stack.check()


def load_demo_if_empty(warehouse: Warehouse) -> None:
    """Only into the private cluster. Real records that are loaded later replace the demo's."""
    settings = warehouse.settings
    if settings.database_url:
        return
    with warehouse.results("look at the mirror") as connection:
        origin = origin_of_records(warehouse, connection)
    if origin is None:
        load_synthetic(warehouse, Operator(as_of=settings.run_date(None)))


def main() -> None:
    show_messages()
    for number in _STOP_SIGNALS:
        signal.signal(number, signal.default_int_handler)
    with ExitStack() as cleanup:
        try:
            with suppress(KeyboardInterrupt):
                run(cleanup)
        except TGAgeError as error:
            sys.exit(str(error))
        finally:
            # A second Ctrl-C would leave services behind.
            for number in _STOP_SIGNALS:
                signal.signal(number, lambda *_: None)
    print("\nStopped.")


if __name__ == "__main__":
    main()
