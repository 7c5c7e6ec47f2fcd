"""Parses, calls a job, prints. Jobs are imported where they are called, to keep start-up short."""

import json
import sys
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer
from typer import Argument, Option

from tgage_jobs.clocks.registry import BACKBONES, CLOCKS
from tgage_jobs.errors import TGAgeError
from tgage_jobs.terminal.messages import show_messages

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


def _date(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise typer.BadParameter(f"{text} is not a date written as 2025-06-30.") from None


def _one_of(names: dict[str, str], text: str) -> str:
    if text not in names:
        raise typer.BadParameter(f"{text} is not one of {', '.join(names)}.")
    return text


AsOf = Annotated[
    date | None,
    Option(parser=_date, metavar="DATE", help="Read nothing later than this day. Default: today."),
]
ClockName = Annotated[
    str | None,
    Option(parser=lambda text: _one_of(CLOCKS, text), metavar="NAME", help=", ".join(CLOCKS)),
]
BackboneName = Annotated[
    str | None,
    Option(
        parser=lambda text: _one_of(BACKBONES, text),
        metavar="NAME",
        help=f"{' or '.join(BACKBONES)}. Default: chosen on held-out residents.",
    ),
]
DateOrder = Annotated[
    Literal["dmy", "mdy"] | None, Option(help="How to read 03/04/1940, where nothing settles it.")
]


@app.command()
def demo() -> None:
    """Make a synthetic operator, fit its clock and score a night."""
    from tgage_jobs.jobs.demo import demo
    from tgage_jobs.terminal.tour import print_tour

    warehouse = _warehouse()
    print_tour(warehouse, _succeeded(demo(warehouse)))


@load.command("mirror")
def load_mirror(
    directory: Annotated[Path, Argument(help="Holds <relation>.parquet or <relation>.csv files.")],
    date_order: DateOrder = None,
) -> None:
    """Load files that have the mirror's own shape."""
    from tgage_jobs.jobs.load import load_mirror

    print(*load_mirror(_warehouse(), directory, date_order).lines(), sep="\n")


@app.command()
def features(as_of: AsOf = None) -> None:
    """Print each resident's measures as CSV."""
    from tgage_jobs.jobs.features import features
    from tgage_jobs.terminal.tables import print_csv

    table = features(_warehouse(), as_of)
    print_csv(table.columns, table.itertuples(index=False))


@app.command()
def refit(as_of: AsOf = None, clock: ClockName = None, backbone: BackboneName = None) -> None:
    """Fit the clocks, and promote those that pass the gate."""
    from tgage_jobs.jobs.operate import list_models
    from tgage_jobs.jobs.refit import refit
    from tgage_jobs.terminal.summaries import print_models

    warehouse = _warehouse()
    run = refit(warehouse, as_of, clock, backbone)
    print_models(list_models(warehouse, run.run_id))
    _succeeded(run)


@app.command()
def score(
    as_of: AsOf = None,
    facility: Annotated[list[str] | None, Option(help="Only this one. May be repeated.")] = None,
) -> None:
    """Run the night: check, score and publish everyone in residence."""
    from tgage_jobs.jobs.score import score
    from tgage_jobs.terminal.summaries import print_night

    run = score(_warehouse(), as_of, facility or ())
    print_night(run)
    _succeeded(run)


@app.command()
def accept(
    facility: Annotated[str, Option(help="The held facility's id.")],
    reason: Annotated[str, Option(help="Why the change is real.")],
) -> None:
    """Take a held facility's new state as its baseline."""
    from tgage_jobs.jobs.operate import accept

    print(f"Accepted for {facility}: {accept(_warehouse(), facility, reason)}.")
    print("It will publish at the next `tgage score`.")


@app.command()
def status() -> None:
    """Show last night at a glance."""
    from tgage_jobs.jobs.status import status
    from tgage_jobs.terminal.summaries import print_status

    print_status(status(_warehouse()))


@app.command()
def sql(
    text: Annotated[str, Argument(metavar="QUERY")],
    csv: Annotated[bool, Option("--csv", help="Print CSV in place of a table.")] = False,
) -> None:
    """Run a query on the results database."""
    from tgage_jobs.jobs.query import query
    from tgage_jobs.terminal.tables import print_csv, print_table

    answer = query(_warehouse(), text)
    if answer.columns:
        (print_csv if csv else print_table)(answer.columns, answer.rows)
    else:
        print(answer.status)


@app.command()
def migrate() -> None:
    """Create or upgrade the results schema."""
    _warehouse().migrate()
    print("The results schema is up to date.")


@models.callback(invoke_without_command=True)
def models_by_default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        models_list()


@models.command("list")
def models_list() -> None:
    """List every model, with its C-index on held-out residents."""
    from tgage_jobs.jobs.operate import list_models
    from tgage_jobs.terminal.summaries import print_models

    print_models(list_models(_warehouse()))


@models.command("show")
def models_show(model_id: int) -> None:
    """Print a model's record as JSON."""
    from tgage_jobs.jobs.operate import find_model

    print(json.dumps(vars(find_model(_warehouse(), model_id)), indent=2, default=str))


@models.command("promote")
def models_promote(
    model_id: int,
    force: Annotated[bool, Option("--force", help="Even if it did not pass the gate.")] = False,
) -> None:
    """Use this model from the next night on."""
    from tgage_jobs.jobs.operate import promote

    model = promote(_warehouse(), model_id, force)
    print(f"The next night will score {model.clock} with model {model.model_id}.")


@models.command("rollback")
def models_rollback(clock: ClockName = None) -> None:
    """Go back to the model that was active before. Default: for the primary clock."""
    from tgage_jobs.jobs.operate import roll_back

    model = roll_back(_warehouse(), clock)
    print(f"The next night will score {model.clock} with model {model.model_id}.")


@db.command("url")
def db_url() -> None:
    """Print the results database's URL, for psql or a BI tool."""
    print(_warehouse().results_url)


@db.command("stop")
def db_stop() -> None:
    """Stop the private cluster. The next command starts it again."""
    from tgage_jobs.warehouse.cluster import PrivateCluster

    was_running = PrivateCluster(_warehouse().settings.home).stop()
    print("Stopped the private cluster." if was_running else "The private cluster is not running.")


def _warehouse() -> "Warehouse":
    from tgage_jobs.settings import load_settings
    from tgage_jobs.warehouse.servers import Warehouse

    return Warehouse(load_settings())


def _succeeded(run: "Run") -> "Run":
    if run.status != "succeeded":
        raise TGAgeError(run.message)
    return run


def main() -> None:
    show_messages()
    try:
        app()
    except TGAgeError as error:
        sys.exit(str(error))
