"""Makes a synthetic operator, fits its clocks, scores some months and writes the report."""

import logging
from datetime import date, timedelta
from pathlib import Path
from tempfile import TemporaryDirectory

from tgage_jobs.errors import TGAgeError
from tgage_jobs.feeds.date_columns import DateRules
from tgage_jobs.feeds.mirror_files import load_mirror
from tgage_jobs.feeds.mirror_store import drop_synthetic_mirror
from tgage_jobs.feeds.synthetic import Operator, write_mirror
from tgage_jobs.jobs.refit import refit
from tgage_jobs.jobs.report import report
from tgage_jobs.jobs.score import score
from tgage_jobs.jobs.sources import origin_of_records
from tgage_jobs.progress import track
from tgage_jobs.warehouse.connections import Connection
from tgage_jobs.warehouse.demo_results import forget_demo_results, has_real_results
from tgage_jobs.warehouse.runs import Run
from tgage_jobs.warehouse.servers import Warehouse

log = logging.getLogger(__name__)

_LAST_WEEK = timedelta(days=7)
_EARLIER_MONTHS = [timedelta(days=30 * months) for months in range(1, 6)]


def demo(warehouse: Warehouse) -> Run:
    """Returns the night, or the refit if the gate refused it."""
    operator = Operator(as_of=warehouse.settings.run_date(None))
    load_synthetic(warehouse, operator)
    # With all eight of TabPFN's estimators, a CPU would need many minutes.
    brief = Warehouse(warehouse.settings.model_copy(update={"tabpfn_estimators": 1}))
    fitted = refit(brief, operator.as_of)
    if fitted.status != "succeeded":
        return fitted
    night = score_with_history(warehouse, operator.as_of)
    report(warehouse, report_folder(warehouse))
    return night


def report_folder(warehouse: Warehouse) -> Path:
    return warehouse.settings.home / "demo-report"


def score_with_history(warehouse: Warehouse, as_of: date) -> Run:
    log.info("Scoring tonight, last week and the %d months before.", len(_EARLIER_MONTHS))
    # With no night before it, everyone on tonight's watchlist would be new.
    score(warehouse, as_of - _LAST_WEEK)
    night = score(warehouse, as_of)
    # As backfills, which are quicker, and cannot be held for what a month changes.
    for earlier in track(_EARLIER_MONTHS, "Scoring earlier months"):
        score(warehouse, as_of - earlier)
    return night


def load_synthetic(warehouse: Warehouse, operator: Operator) -> None:
    """Replaces an earlier demo, and nothing else."""
    settings = warehouse.settings
    warehouse.migrate()
    with warehouse.results("load the demo") as connection, TemporaryDirectory() as directory:
        _refuse_real_data(warehouse, connection)
        log.info(
            "Making a synthetic operator: %s residents over %g years, none of them real.",
            f"{operator.residents:,}",
            operator.years,
        )
        write_mirror(operator, Path(directory))
        drop_synthetic_mirror(connection, settings.mirror_schema)
        forget_demo_results(connection)
        load_mirror(
            connection,
            settings.mirror_schema,
            Path(directory),
            DateRules(settings.timezone),
            synthetic=True,
        )


def _refuse_real_data(warehouse: Warehouse, connection: Connection) -> None:
    origin = origin_of_records(warehouse, connection)
    if origin not in (None, "synthetic") or has_real_results(connection):
        raise TGAgeError(
            "This TGAge is set up for real records, and the demo will not mix its own with them.\n"
            "Run it apart: TGAGE_HOME=~/tgage-demo TGAGE_DATABASE_URL= TGAGE_MIRROR_URL= "
            "TGAGE_MIRROR_SQL= tgage demo"
        )
