"""Commands that choose among stored models."""

import json
from typing import Annotated

import typer
from typer import Option

from tgage_jobs.cli.app import models, open_warehouse
from tgage_jobs.cli.options import ClockName


@models.callback(invoke_without_command=True)
def models_by_default(context: typer.Context) -> None:
    if context.invoked_subcommand is None:
        models_list()


@models.command("list")
def models_list() -> None:
    """List every model, with its C-index on held-out residents."""
    from tgage_jobs.jobs.operate import list_models
    from tgage_jobs.terminal.summaries import print_models

    print_models(list_models(open_warehouse()))


@models.command("show")
def models_show(model_id: int) -> None:
    """Print a model's record as JSON."""
    from tgage_jobs.jobs.operate import find_model

    print(json.dumps(vars(find_model(open_warehouse(), model_id)), indent=2, default=str))


@models.command("promote")
def models_promote(
    model_id: int,
    force: Annotated[bool, Option("--force", help="Even if it did not pass the gate.")] = False,
) -> None:
    """Use this model from the next night on."""
    from tgage_jobs.jobs.operate import promote

    model = promote(open_warehouse(), model_id, force)
    print(f"The next night will score {model.clock} with model {model.model_id}.")


@models.command("rollback")
def models_rollback(clock: ClockName = None) -> None:
    """Go back to the model that was active before. Default: for the primary clock."""
    from tgage_jobs.jobs.operate import roll_back

    model = roll_back(open_warehouse(), clock)
    print(f"The next night will score {model.clock} with model {model.model_id}.")
