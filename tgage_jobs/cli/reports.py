"""Commands that turn the results into pages and files."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from tgage_jobs.cli.app import app, open_warehouse

Facilities = Annotated[
    list[str] | None,
    Option("--facility", metavar="ID", help="Only this facility. May be given more than once."),
]
_SYNTHETIC = "The residents are synthetic: none of them is real."


@app.command()
def report(
    out: Annotated[Path, Option(metavar="DIR", help="A folder for the pages.")],
    facilities: Facilities = None,
    show_risk: Annotated[
        bool, Option("--show-risk", help="Add each resident's probability of death in a year.")
    ] = False,
) -> None:
    """Write a page for the operator, and one to hand to each facility."""
    from tgage_jobs.jobs.report import report

    written = report(open_warehouse(), out, facilities or (), show_risk)
    if written.synthetic:
        print(_SYNTHETIC)
    if written.removed:
        print(f"Removed the pages of facilities that are no longer in view: {written.removed:,}.")
    if written.others:
        print("The folder also holds other facilities' pages. Hand over the file, not the folder.")
    for path in written.paths:
        print(f"The report is {path}")


@app.command()
def export(
    out: Annotated[
        Path, Option(metavar="PATH", help="A folder, or one file that ends in .csv or .parquet.")
    ],
    views: Annotated[
        list[str] | None,
        Argument(help="Default: current_scores; in a folder, the views that go with it too."),
    ] = None,
    kind: Annotated[
        Literal["csv", "parquet"] | None,
        Option("--format", case_sensitive=False, help="For a folder. Default: csv."),
    ] = None,
    facilities: Facilities = None,
) -> None:
    """Save views as CSV or Parquet."""
    from tgage_jobs.jobs.export import export

    written = export(open_warehouse(), out, views or (), kind, facilities or ())
    if written.synthetic:
        print(_SYNTHETIC)
    for path, rows in written.rows.items():
        print(f"Wrote {path}: {rows:,} {'row' if rows == 1 else 'rows'}")
