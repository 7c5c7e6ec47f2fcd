"""Commands that connect an EHR: its exports, and a look at its mirror."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from tgage_jobs.cli.app import app, load, open_warehouse
from tgage_jobs.cli.options import AsOf, Century, DateOrder
from tgage_jobs.errors import TGAgeError

IdPrefix = Annotated[
    str, Option(help="Put before every id, to keep this source apart from the others.")
]
SameSource = Annotated[
    bool, Option("--same-source", help="Take even a great change under a known id as a correction.")
]
OneStay = Annotated[
    bool, Option("--one-stay", help="Treat each person's record as one stay, open until death.")
]
StayClass = Annotated[
    list[str] | None, Option(help="A further class of visit that is a stay. May be repeated.")
]


@load.command("mirror")
def load_mirror(
    directory: Annotated[Path, Argument(help="Holds <relation>.parquet or <relation>.csv files.")],
    date_order: DateOrder = None,
    birth_century: Century = None,
    id_prefix: IdPrefix = "",
    same_source: SameSource = False,
) -> None:
    """Load files that have the mirror's own shape."""
    from tgage_jobs.feeds.identities import Ids
    from tgage_jobs.jobs.load import load_mirror

    ids = Ids(id_prefix, same_source)
    report = load_mirror(open_warehouse(), directory, date_order, ids, birth_century)
    print(*report.lines(), sep="\n")


def _add_export_command(name: Literal["synthea", "omop", "fhir"], summary: str) -> None:
    @load.command(name, help=summary)
    def load_export(
        directory: Annotated[Path, Argument(help="The folder that holds the export.")],
        one_stay: OneStay = False,
        stay_class: StayClass = None,
        date_order: DateOrder = None,
        birth_century: Century = None,
        id_prefix: IdPrefix = "",
        same_source: SameSource = False,
    ) -> None:
        from tgage_jobs.feeds.exports.loading import Export
        from tgage_jobs.feeds.identities import Ids
        from tgage_jobs.jobs.load import load_export

        ids = Ids(id_prefix, same_source)
        export = Export(name, directory, one_stay, tuple(stay_class or ()), ids)
        print(*load_export(open_warehouse(), export, date_order, birth_century).lines(), sep="\n")


_add_export_command("synthea", "Load Synthea's CSV export.")
_add_export_command("omop", "Load OMOP CDM 5.4 tables, as CSV or Parquet.")
_add_export_command("fhir", "Load FHIR R4 resources, as NDJSON or bundles.")


@app.command()
def check(as_of: AsOf = None) -> None:
    """Say what the mirror lacks: columns, measures, known codes and units, indexes."""
    from tgage_jobs.jobs.check import check
    from tgage_jobs.terminal.checkup import print_checkup

    checkup = check(open_warehouse(), as_of)
    print_checkup(checkup)
    if checkup.fault:
        raise TGAgeError(checkup.fault)
