"""Commands on a spreadsheet with one row a resident or a visit."""

from datetime import date
from pathlib import Path
from typing import Annotated

from typer import Argument, BadParameter, Option

from tgage_jobs.cli.app import app, load, open_warehouse
from tgage_jobs.cli.feeds import IdPrefix, SameSource
from tgage_jobs.cli.options import Century, ClockName, DateOrder, parse_date
from tgage_jobs.errors import TGAgeError
from tgage_jobs.feeds.table.options import TableOptions

File = Annotated[Path, Argument(help="A CSV, Excel or Parquet file.")]
RowDate = Annotated[
    date | None,
    Option(parser=parse_date, metavar="DATE", help="The date of rows that have none."),
]
Columns = Annotated[
    list[str] | None,
    Option(
        metavar="HEADER=MEANING",
        help='Read a column as another, as in "Wgt=weight (lb)", or leave it: "Wgt=". Repeatable.',
    ),
]
UsUnits = Annotated[
    bool, Option("--us-units", help="Labs that name no unit are in US conventional units.")
]
SheetName = Annotated[str | None, Option(help="The sheet, where a workbook has several tables.")]
Encoding = Annotated[str, Option(help="A CSV file's encoding.")]


@load.command("table")
def load_table(
    file: File,
    facility: Annotated[
        str | None, Option(help="The facility of rows that name none. Default: main.")
    ] = None,
    id_prefix: IdPrefix = "",
    same_source: SameSource = False,
    as_of: RowDate = None,
    date_order: DateOrder = None,
    birth_century: Century = None,
    column: Columns = None,
    us_units: UsUnits = False,
    sheet: SheetName = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Load a spreadsheet with one row a resident or a visit."""
    from tgage_jobs.feeds.identities import Ids
    from tgage_jobs.jobs.load_table import load_table

    options = TableOptions(
        as_of, date_order, birth_century, _meanings(column), us_units, sheet, encoding
    )
    report = load_table(open_warehouse(), file, options, facility, Ids(id_prefix, same_source))
    print(*report.lines(), sep="\n")


@app.command("score-table")
def score_table(
    file: File,
    out: Annotated[Path, Option(help="The file to write: CSV, Excel or Parquet.")],
    model: Annotated[
        str, Option(help="starter, active, or an id from `tgage models`.")
    ] = "starter",
    clock: ClockName = None,
    as_of: RowDate = None,
    date_order: DateOrder = None,
    birth_century: Century = None,
    column: Columns = None,
    us_units: UsUnits = False,
    sheet: SheetName = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Give a spreadsheet back with a biological age on each row. Needs no set-up."""
    if model not in ("starter", "active") and not model.isdecimal():
        raise BadParameter(f"{model} is not starter, active or a number.", param_hint="--model")
    from tgage_jobs.jobs.score_table import score_table
    from tgage_jobs.terminal.scored_table import print_scored_table

    options = TableOptions(
        as_of, date_order, birth_century, _meanings(column), us_units, sheet, encoding
    )
    table = score_table(open_warehouse(), file, out, options, model, clock)
    print_scored_table(table, out)
    if table.scores.reason.notna().all():
        raise TGAgeError("No row could be scored.")


def _meanings(given: list[str] | None) -> dict[str, str]:
    meanings = {}
    for text in given or ():
        header, sign, meaning = text.partition("=")
        if not sign:
            raise BadParameter(f"{text} should be HEADER=MEANING.", param_hint="--column")
        meanings[header.strip()] = meaning.strip()
    return meanings
