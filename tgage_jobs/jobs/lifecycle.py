"""What nights and refits share: starting a run, recording its failure, loading its models."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import date
from pathlib import Path

from tgage_jobs.clocks.interface import Runtime
from tgage_jobs.errors import TGAgeError
from tgage_jobs.explaining.explainer import ExplainedClock, load_explained
from tgage_jobs.jobs.sources import origin_of_records, require_usual_mirror
from tgage_jobs.settings import Settings
from tgage_jobs.warehouse import models, runs
from tgage_jobs.warehouse.demo_results import forget_demo_results, has_real_results
from tgage_jobs.warehouse.runs import Run
from tgage_jobs.warehouse.servers import Warehouse


class NoModelError(TGAgeError):
    """A night cannot start, because the primary clock has never been fitted."""


def start_run(
    warehouse: Warehouse,
    kind: runs.Kind,
    as_of: date | None,
    whole_operator: bool = True,
) -> Run:
    settings = warehouse.settings
    as_of = settings.run_date(as_of)
    with warehouse.results("start the run") as connection:
        require_usual_mirror(warehouse, connection)
        synthetic = origin_of_records(warehouse, connection) == "synthetic"
        if not synthetic:
            forget_demo_results(connection)
        elif has_real_results(connection):
            raise TGAgeError(
                "The mirror holds the demo's synthetic residents, and the results are real. "
                "Set TGAGE_MIRROR_URL and TGAGE_MIRROR_SCHEMA to the real mirror."
            )
        run = runs.start(
            connection,
            kind,
            as_of,
            primary_clock=settings.primary_clock,
            synthetic=synthetic,
            remote_mirror=warehouse.mirror_is_remote,
            whole_operator=whole_operator,
        )
        if kind == "score" and run.primary_clock not in run.models:
            raise NoModelError(f"There is no {run.primary_clock} model yet. Run: tgage refit")
        return run


@contextmanager
def recording_failure(warehouse: Warehouse, run: Run) -> Iterator[None]:
    try:
        yield
    except BaseException as error:
        # The database itself may be what failed.
        with suppress(TGAgeError), warehouse.results("record the failure") as connection:
            runs.finish(connection, run.run_id, "failed", safe_message(error))
        raise


def safe_message(error: BaseException) -> str:
    """Only our own messages are known to quote no resident."""
    return str(error) if isinstance(error, TGAgeError) else f"Stopped by {type(error).__name__}."


def runtime(settings: Settings) -> Runtime:
    return Runtime(
        settings.device, cache_dir(settings), settings.tabpfn_weights, settings.tabpfn_estimators
    )


def cache_dir(settings: Settings) -> Path:
    return settings.home / "cache"


class StoredClocks:
    """Loads each model once for the shards that one process scores."""

    def __init__(self, warehouse: Warehouse) -> None:
        self._warehouse = warehouse
        self._loaded: dict[int, ExplainedClock] = {}

    def load(self, name: str, model_id: int) -> ExplainedClock:
        if model_id not in self._loaded:
            with self._warehouse.results("read the model") as connection:
                stored = models.read(connection, model_id)
            self._loaded[model_id] = load_explained(name, stored, runtime(self._warehouse.settings))
        return self._loaded[model_id]
