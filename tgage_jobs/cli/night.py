"""Commands that fit, score and look at a night."""

from typing import Annotated

from typer import BadParameter, Option

from tgage_jobs.cli.app import app, open_warehouse, succeeded
from tgage_jobs.cli.options import AsOf, BackboneName, ClockName, FeatureSet, Population, PresetName
from tgage_jobs.clocks.age_gap.presets import asked_for
from tgage_jobs.errors import TGAgeError


@app.command()
def demo() -> None:
    """Make a synthetic operator, fit its clocks, score it and write its report."""
    from tgage_jobs.jobs.demo import demo
    from tgage_jobs.terminal.tour import print_tour

    warehouse = open_warehouse()
    print_tour(warehouse, succeeded(demo(warehouse)))


@app.command()
def features(as_of: AsOf = None) -> None:
    """Print each resident's measures as CSV."""
    from tgage_jobs.jobs.features import features
    from tgage_jobs.terminal.tables import print_csv

    table = features(open_warehouse(), as_of)
    print_csv(table.columns, table.itertuples(index=False))


@app.command()
def refit(
    as_of: AsOf = None,
    clock: ClockName = None,
    backbone: BackboneName = None,
    starter: Annotated[
        bool,
        Option("--starter", help="Fit nothing: use the packaged model until you have your own."),
    ] = False,
    preset: PresetName = None,
    features: FeatureSet = None,
    population: Population = None,
) -> None:
    """Fit the clocks, and promote those that pass the gate."""
    from tgage_jobs.jobs.operate import list_models
    from tgage_jobs.terminal.summaries import print_models, print_models_in_use

    warehouse = open_warehouse()
    if starter:
        from tgage_jobs.jobs.starter import install_starters

        if backbone not in (None, "hazard_net"):
            raise BadParameter("the starter is a hazard_net.", param_hint="--backbone")
        install_starters(warehouse, clock)
        print_models_in_use([model for model in list_models(warehouse) if model.status == "active"])
        return

    from tgage_jobs.jobs.refit import refit

    run = refit(warehouse, as_of, clock, backbone, asked_for(preset, features, population))
    print_models(list_models(warehouse, run.run_id))
    succeeded(run)


@app.command()
def score(
    as_of: AsOf = None,
    facility: Annotated[list[str] | None, Option(help="Only this one. May be repeated.")] = None,
) -> None:
    """Run the night: check, score and publish everyone in residence."""
    from tgage_jobs.jobs.operate import find_model
    from tgage_jobs.jobs.score import score
    from tgage_jobs.terminal.summaries import print_night, starter_caveat

    warehouse = open_warehouse()
    run = score(warehouse, as_of, facility or ())
    print_night(run)
    if (model := find_model(warehouse, run.models[run.primary_clock])).starter:
        print(starter_caveat(model.record))
    succeeded(run)


@app.command()
def accept(
    reason: Annotated[str, Option(help="Why the change is real.")],
    facility: Annotated[str | None, Option(help="The held facility's id.")] = None,
    held_for: Annotated[
        str | None,
        Option(metavar="WORDS", help='Or all that are held for this alone: "no new transfers".'),
    ] = None,
) -> None:
    """Take a held facility's new state as its baseline."""
    from tgage_jobs.jobs.operate import accept, accept_held_for

    if facility and not held_for:
        print(f"Accepted for {facility}: {accept(open_warehouse(), facility, reason)}.")
    elif held_for and not facility:
        print(f"Facilities accepted: {len(accept_held_for(open_warehouse(), held_for, reason)):,}.")
    else:
        raise TGAgeError("Say what to accept: either --facility ID or --held-for WORDS.")
    print("What was accepted will publish at the next `tgage score`.")


@app.command()
def status() -> None:
    """Show last night at a glance."""
    from tgage_jobs.jobs.status import status
    from tgage_jobs.terminal.summaries import print_status

    print_status(status(open_warehouse()))
