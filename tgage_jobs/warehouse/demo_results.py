"""Keeps what was learnt from the demo's made-up residents apart from real results."""

import logging

from tgage_jobs.resources import read_sql
from tgage_jobs.warehouse.connections import Connection

log = logging.getLogger(__name__)


def has_real_results(connection: Connection) -> bool:
    return bool(connection.execute("SELECT 1 FROM tgage.models WHERE NOT synthetic").fetchone())


def forget_demo_results(connection: Connection) -> None:
    is_demo = connection.execute("SELECT 1 FROM tgage.runs WHERE synthetic").fetchone()
    if is_demo and not has_real_results(connection):
        connection.execute(read_sql("store/forget_demo"))
        log.info("Cleared the demo's synthetic models and scores, and any grants to read them.")
