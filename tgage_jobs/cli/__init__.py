"""Parses, calls a job, prints. Jobs are imported where they are called, to keep start-up short."""

import sys
from importlib import import_module

from tgage_jobs.cli.app import app
from tgage_jobs.errors import TGAgeError
from tgage_jobs.terminal.messages import show_messages

# Importing a module adds its commands, and --help lists them in this order.
for _name in ("night", "reports", "feeds", "tables", "evaluate", "models", "access", "database"):
    import_module(f"{__name__}.{_name}")


def main() -> None:
    show_messages()
    try:
        app()
    except TGAgeError as error:
        sys.exit(str(error))
