"""Makes a synthetic operator, fits its clocks and scores a night."""

import logging
from datetime import date
from pathlib import Path
from tempfile import TemporaryDirectory

from tgage_jobs.errors import TGAgeError
from tgage_jobs.feeds.date_columns import DateRules
from tgage_jobs.feeds.mirror_files import load_mirror
from tgage_jobs.feeds.mirror_store import drop_synthetic_mirror, mirror_origin
from tgage_jobs.feeds.synthetic import Operator, write_mirror
from tgage_jobs.jobs.refit import refit
from tgage_jobs.jobs.score import score
from tgage_jobs.warehouse.connections import Connection
from tgage_jobs.warehouse.demo_results import forget_demo_results, has_real_results
from tgage_jobs.warehouse.runs import Run
from tgage_jobs.warehouse.servers import Warehouse

log = logging.getLogger(__name__)


def demo(warehouse: Warehouse) -> Run:
    """Returns the night, or the refit if the gate refused it."""
    operator = Operator(as_of=warehouse.settings.run_date(None))
    load_synthetic(warehouse, operator)
    fitted = _brief_refit(warehouse, operator.as_of)
    return score(warehouse, operator.as_of) if fitted.status == "succeeded" else fitted


def _brief_refit(warehouse: Warehouse, as_of: date) -> Run:
    """TabPFN competes for the paper's clock alone, and lightly: in full it is slow on a CPU."""
    light = Warehouse(warehouse.settings.model_copy(update={"tabpfn_estimators": 2}))
    return refit(light, as_of, backbone={"tgage_plus": "hazard_net"})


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
    settings = warehouse.settings
    origin = mirror_origin(connection, settings.mirror_schema)
    if settings.mirror_url or origin not in (None, "synthetic") or has_real_results(connection):
        raise TGAgeError(
            "This TGAge is set up for real records, and the demo will not mix its own with them.\n"
            "Run it apart: TGAGE_HOME=~/tgage-demo TGAGE_DATABASE_URL= TGAGE_MIRROR_URL= tgage demo"
        )
