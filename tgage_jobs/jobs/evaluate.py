"""Runs a study on the mirror and writes its report. It stores nothing, and changes no model."""

from importlib import import_module
from pathlib import Path

from tgage_jobs.errors import TGAgeError
from tgage_jobs.evaluation.report import Report, prepare_folder, write_report
from tgage_jobs.jobs.studies import DEFAULT_STUDY, STUDIES, Request
from tgage_jobs.progress import step
from tgage_jobs.quality.whole_mirror import check_mirror
from tgage_jobs.warehouse.mirror import read_mirror
from tgage_jobs.warehouse.servers import Warehouse


def evaluate(
    warehouse: Warehouse, request: Request, out: Path, study: str = DEFAULT_STUDY
) -> Report:
    if request.test_from and request.test_from > request.as_of:
        raise TGAgeError(
            f"Nobody can be tested from {request.test_from}: nothing later than {request.as_of} "
            "is read. Give an earlier --test-from."
        )
    prepare_folder(out)
    with step("Checking the mirror"):
        read_mirror(warehouse, request.as_of, "check the mirror", check_mirror)
    report = import_module(STUDIES[study]).run(warehouse, request)
    with step("Writing the report"):
        write_report(report, out)
    return report
