"""The command groups, and what every command does before and after its job."""

from typing import TYPE_CHECKING

import typer

from tgage_jobs.errors import TGAgeError

if TYPE_CHECKING:
    from tgage_jobs.warehouse.runs import Run
    from tgage_jobs.warehouse.servers import Warehouse

app = typer.Typer(
    help="Biological ages for assisted-living residents, every night. Start with `tgage demo`.",
    no_args_is_help=True,
    add_completion=False,
    # Typer's own tracebacks can show local variables, and so residents.
    pretty_exceptions_enable=False,
)
load = typer.Typer(help="Load files into the mirror.", no_args_is_help=True)
models = typer.Typer(help="List, show, promote and roll back models.")
db = typer.Typer(help="The results database.", no_args_is_help=True)
app.add_typer(load, name="load")
app.add_typer(models, name="models")
app.add_typer(db, name="db")


def open_warehouse() -> "Warehouse":
    from tgage_jobs.settings import load_settings
    from tgage_jobs.warehouse.servers import Warehouse

    return Warehouse(load_settings())


def succeeded(run: "Run") -> "Run":
    if run.status != "succeeded":
        raise TGAgeError(run.message)
    return run
