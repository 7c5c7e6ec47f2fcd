"""Commands that connect an EHR: its exports, and a look at its mirror."""

from pathlib import Path
from typing import Annotated

from typer import Argument

from tgage_jobs.cli.app import load, open_warehouse
from tgage_jobs.cli.options import DateOrder


@load.command("mirror")
def load_mirror(
    directory: Annotated[Path, Argument(help="Holds <relation>.parquet or <relation>.csv files.")],
    date_order: DateOrder = None,
) -> None:
    """Load files that have the mirror's own shape."""
    from tgage_jobs.jobs.load import load_mirror

    print(*load_mirror(open_warehouse(), directory, date_order).lines(), sep="\n")
