"""What `tgage check` found, a section for each question."""

import textwrap

from tgage_jobs.catalogue import PAPER_MEASURES
from tgage_jobs.catalogue.gaps import site_file_draft
from tgage_jobs.clocks.risk_clock import MIN_MEASURES
from tgage_jobs.jobs.check import Checkup
from tgage_jobs.terminal.tables import print_table

_MOST_LISTED = 15
_WIDEST_CELL = 60
_WITHOUT = {
    "death_date": "no clock can be fitted, and the dead stay in residence until discharged",
    "discharged_on": "no stay ends before death",
    "unit": "a value that is possible in two units is rejected",
    "status": "struck-out readings are used, unless the mirror leaves them out",
    "followed_until": "follow-up ends 30 days after discharge, or at TGAGE_DEATHS_COMPLETE_THROUGH",
}


def print_checkup(checkup: Checkup) -> None:
    _print_shape(checkup)
    _print_census(checkup)
    if checkup.read:
        _print_coverage(checkup)
        _print_gaps(checkup)
    if checkup.indexes:
        print("\nIndexes that the mirror lacks. On a replica, create them on its primary:")
        print(*checkup.indexes, sep="\n")
    else:
        print("\nThe mirror has the indexes that it needs.")


def _print_shape(checkup: Checkup) -> None:
    print("The mirror has every relation and column that it must have.")
    for relation, columns in checkup.omitted.items():
        if columns is None:
            print(f"  It omits the relation {relation}.")
        elif columns:
            print(f"  {relation} omits {', '.join(columns)}.")
            for column in filter(_WITHOUT.__contains__, columns):
                print(f"    Without {column}, {_WITHOUT[column]}.")


def _print_census(checkup: Checkup) -> None:
    print(f"\nIn residence on {checkup.as_of}: {checkup.in_residence:,}")
    for obstacle, count in checkup.obstacles.items():
        print(f"  {count:,} cannot be scored: {obstacle}")
    print(f"Facilities with residents: {checkup.facilities:,}")
    if checkup.unlisted_facilities:
        print(f"  {checkup.unlisted_facilities:,} with no row or no name in facility")
    print(f"Deaths on record: {checkup.records['deaths']:,}")


def _print_coverage(checkup: Checkup) -> None:
    def share(count: int) -> str:
        return f"{count:,} ({count / checkup.read:.0%})"

    who = "" if checkup.read == checkup.in_residence else f", in a sample of {checkup.read:,}"
    print(f"\nResidents with a usable reading in the last year{who}")
    coverage = checkup.coverage
    seen = coverage[coverage.residents + coverage.rejected > 0]
    print_table(
        ["measure", "residents", "rejected", "mostly because"],
        [
            [row.Index, share(row.residents), f"{row.rejected:,}", row.reason]
            for row in seen.itertuples()
        ],
    )
    if unseen := [name for name in coverage.index if name not in seen.index]:
        print(textwrap.fill(f"No reading of: {', '.join(unseen)}.", 100))
    counts, whole = checkup.paper_measures, len(PAPER_MEASURES)
    print(
        f"Of the clock's {whole} measures, {share((counts >= MIN_MEASURES).sum())} have the "
        f"{MIN_MEASURES} that a score needs, and {share((counts == whole).sum())} have all."
    )
    for relation in ("diagnosis", "medication", "transfer"):
        if checkup.omitted[relation] is not None:
            print(f"With a {relation}: {share(checkup.records[relation])}")
    for feed, last_on in checkup.stalled.items():
        print(f"The {feed} seem to have stopped: the last in any facility was on {last_on}.")
    if unread := checkup.records["unread_diagnoses"]:
        print(f"Diagnoses that are not ICD-10 codes: {unread:,}")


def _print_gaps(checkup: Checkup) -> None:
    gaps = checkup.gaps
    for title, found in (
        ("Codes that the catalogue does not know, which are ignored", gaps.codes),
        ("Units that the catalogue does not know, which are rejected", gaps.units),
        ("Statuses", gaps.statuses),
    ):
        if len(found):
            part = f" (the commonest {_MOST_LISTED} of {len(found):,})"
            print(f"\n{title}{part if len(found) > _MOST_LISTED else ''}")
            rows = found[:_MOST_LISTED].itertuples(index=False)
            print_table(found.columns, [[str(cell)[:_WIDEST_CELL] for cell in row] for row in rows])
    if draft := site_file_draft(checkup.catalogue, gaps, _MOST_LISTED):
        print(
            "\nTo add a code or unit of one of the measures, fill in the capitals, save this as a\n"
            "file of yours, and set TGAGE_SITE_CATALOGUE to its path. An upgrade leaves it alone."
        )
        print(*(f"  {line}" for line in draft), sep="\n")
    else:
        print("\nThe catalogue knows every code and unit.")
