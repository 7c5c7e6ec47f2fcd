"""Shows what the jobs log, on standard error and above any progress bar."""

import logging

from tgage_jobs.progress import console


class _ConsoleHandler(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        console.print(record.getMessage(), emoji=False)


def show_messages() -> None:
    logger = logging.getLogger("tgage_jobs")
    logger.setLevel(logging.INFO)
    logger.handlers = [_ConsoleHandler()]
    logger.propagate = False
