"""The command that shows whether the clocks work on a cohort."""

from datetime import date
from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option

from tgage_jobs.cli.app import app, open_warehouse
from tgage_jobs.cli.options import AsOf, FeatureSet, Population, PresetName, _one_of, parse_date
from tgage_jobs.clocks.age_gap.presets import asked_for
from tgage_jobs.clocks.registry import BACKBONES
from tgage_jobs.jobs.studies import DEFAULT_STUDY, STUDIES, Request


@app.command()
def evaluate(
    out: Annotated[Path, Option(metavar="DIR", help="A folder for the report and its files.")],
    test_from: Annotated[
        date | None,
        Option(
            parser=parse_date,
            metavar="DATE",
            help="Test on admissions from this day on. Default: cross-validate by resident.",
        ),
    ] = None,
    complete_only: Annotated[
        bool, Option("--complete-only", help="Test only on those with all the paper's 24 measures.")
    ] = False,
    slow_too: Annotated[bool, Option("--all", help="Fit the slow models too.")] = False,
    study: Annotated[
        str,
        Option(parser=lambda text: _one_of(STUDIES, text), metavar="NAME", help=", ".join(STUDIES)),
    ] = DEFAULT_STUDY,
    backbone: Annotated[
        str | None,
        Option(
            parser=lambda text: _one_of(BACKBONES, text),
            metavar="NAME",
            help=f"{' or '.join(BACKBONES)}. Default: the active model's, or else hazard_net.",
        ),
    ] = None,
    as_of: AsOf = None,
    preset: PresetName = None,
    features: FeatureSet = None,
    population: Population = None,
    grid: Annotated[
        bool,
        Option(
            "--grid", help="Try every population and feature set.", rich_help_panel="For age_gap"
        ),
    ] = False,
) -> None:
    """Judge the clocks on your own residents, with the paper's tables and figures."""
    from tgage_jobs.evaluation.report import PAGE, cell_text
    from tgage_jobs.jobs.evaluate import evaluate
    from tgage_jobs.terminal.tables import print_table

    choices = asked_for(preset, features, population)
    if (choices or grid) and study != "age-gap":
        raise BadParameter("--preset, --features, --population and --grid need --study age-gap.")
    warehouse = open_warehouse()
    request = Request(
        warehouse.settings.run_date(as_of),
        test_from,
        complete_only,
        slow_too,
        backbone,
        choices,
        grid,
    )
    report = evaluate(warehouse, request, out, study)
    if report.headline is not None:
        cells = report.headline.astype(object).map(cell_text)
        print_table(cells.columns, cells.itertuples(index=False))
    print(*report.cautions, f"The report is {out / PAGE}", sep="\n")
