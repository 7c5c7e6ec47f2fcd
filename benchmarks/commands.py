"""Every other command, as typed, on a small operator and on a larger one."""

from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import duckdb
import typer

from benchmarks.measuring import print_table
from benchmarks.sites import TODAY, Site, Timing
from tgage_jobs.feeds.synthetic import Operator, write_mirror
from tgage_jobs.warehouse.demo_results import forget_demo_results

_SIZES = (4_000, 20_000)
_SOURCES = {"mirror": "", "synthea": "", "omop": "", "fhir": "", "table": "visits.csv"}


def files(site: Site, folder: Path) -> Iterator[tuple[str, Timing]]:
    """Each format holds the same people, and goes into an empty schema."""
    for source in _SOURCES:
        (folder / source).mkdir()
    write_mirror(site.operator, folder / "mirror")
    script = Path(__file__).with_name("exports.sql").read_text("utf-8")
    with chdir(folder), duckdb.connect(config={"autoinstall_known_extensions": False}) as database:
        database.execute(script)
    for source, name in _SOURCES.items():
        with site.warehouse.results("empty the schema") as connection:
            connection.execute("DROP SCHEMA IF EXISTS loaded CASCADE")
        path = folder / source / name
        yield f"load {source}", site.tgage("load", source, path, mirror_schema="loaded")
    visits = folder / "table/visits.csv"
    yield "score-table", site.tgage("score-table", visits, "--out", folder / "scored.csv")


def jobs(site: Site, folder: Path) -> Iterator[tuple[str, Timing]]:
    with site.warehouse.results("start afresh") as connection:
        forget_demo_results(connection)
    day = ("--as-of", TODAY)
    for words, more in {
        "check": day,
        "features": day,
        "refit": (*day, "--backbone", "hazard_net"),
        "score": day,
        "status": (),
        "report": ("--out", folder / "report"),
        "export": ("--out", folder / "export"),
        "evaluate": (*day, "--out", folder / "evaluation"),
        "refit --clock age_gap": day,
    }.items():
        yield words, site.tgage(*words.split(), *more)


def rows(sizes: list[int]) -> Iterator[list[str]]:
    for residents in sizes:
        operator = Operator(as_of=TODAY, residents=residents, facilities=residents // 400, seed=7)
        site = Site(f"commands-{residents}", operator)
        with site.running(), TemporaryDirectory() as folder:
            for commands in (files, jobs):
                for words, timing in commands(site, Path(folder)):
                    yield [f"`{words}`", f"{residents:,}", *timing.cells()]


def main(residents: Annotated[list[int] | None, typer.Argument()] = None) -> None:
    print_table(["Command", "Residents", *Timing.HEADER], rows(residents or list(_SIZES)))


if __name__ == "__main__":
    typer.run(main)
