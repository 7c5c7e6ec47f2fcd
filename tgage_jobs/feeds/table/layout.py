"""Which of a table's columns is read as what, and which are left."""

import re
from dataclasses import dataclass, field, replace

from tgage_jobs.catalogue import MEASURES
from tgage_jobs.catalogue.spelling import code_key
from tgage_jobs.errors import TGAgeError
from tgage_jobs.feeds.sheets import HEADER_WITHIN_ROWS
from tgage_jobs.feeds.table.grid import Grid
from tgage_jobs.feeds.table.headers import HeaderReader, Meaning
from tgage_jobs.feeds.table.options import TableOptions
from tgage_jobs.feeds.table.score_columns import earlier_scores


@dataclass(frozen=True)
class Column:
    at: int
    header: str
    meaning: Meaning
    unit_at: int | None = None  # A column that gives this one's unit, row by row.


@dataclass
class Layout:
    fields: dict[str, Column] = field(default_factory=dict)
    measures: list[Column] = field(default_factory=list)
    left: list[str] = field(default_factory=list)
    has_unit_row: bool = False

    def lines(self) -> list[str]:
        fields = (f"{column.header!r} as {name}" for name, column in self.fields.items())
        measures = (
            "/".join(column.meaning.measures)
            + (f" ({unit})" if (unit := column.meaning.unit) else "")
            for column in self.measures
        )
        left = [f"Left the columns {', '.join(self.left)}."] if self.left else []
        return [f"Read {', '.join(fields)}.", f"Measures: {', '.join(measures)}.", *left]

    def unit_warning(self) -> list[str]:
        unsure = [
            repr(column.header)
            for column in self.measures
            for measure in [MEASURES[column.meaning.measures[0]]]
            if not (column.meaning.unit or column.unit_at or measure.pair_part)
            and len(set(measure.conversions().values())) > 1
        ]
        if not unsure:
            return []
        return [
            f"No unit is given for {', '.join(unsure)}, so a bare number counts only where it "
            'leaves no doubt. Write the unit in the header, as in "Weight (lb)". '
            "If the labs are all in US units, --us-units says so."
        ]


def find_layout(grid: Grid, reader: HeaderReader, options: TableOptions) -> Layout:
    _check_given(grid, reader, options)
    headers, ours = grid.headers, earlier_scores(grid.headers)
    layout = Layout()
    fields: list[Column] = []
    for at, header in enumerate(headers):
        meaning = reader.read(header)
        if at in ours or not header:
            continue
        if meaning is None:
            if not _gives_units(layout, at, header):
                layout.left.append(repr(header))
        elif meaning.fault:
            layout.left.append(f"{header!r} ({meaning.fault})")
        else:
            (layout.measures if meaning.measures else fields).append(Column(at, header, meaning))

    for column in sorted(fields, key=lambda column: column.meaning.rank):
        first = layout.fields.setdefault(column.meaning.name, column)
        if first is not column and first.meaning.rank == column.meaning.rank:
            raise _doubled(grid, first, column, column.meaning.name)
        if first is not column:
            layout.left.append(repr(column.header))
    _read_unit_row(grid, reader, layout)
    layout.measures = [
        replace(column, meaning=reader.with_us_unit(column.meaning)) for column in layout.measures
    ]
    _check_complete(grid, layout)
    return layout


def _check_given(grid: Grid, reader: HeaderReader, options: TableOptions) -> None:
    for header, meaning in options.columns.items():
        if code_key(header) not in map(code_key, grid.headers):
            raise TGAgeError(f"--column names {header!r}, and {grid.path.name} has no such header.")
        found = reader.read_as_written(meaning)
        if meaning and (found is None or found.fault):
            raise TGAgeError(
                f"--column cannot read {header!r} as {meaning!r}. Name a field, or a measure and "
                'one of its units, as in "hemoglobin (g/dL)". docs/spreadsheets.md lists them.'
            )


def _gives_units(layout: Layout, at: int, header: str) -> bool:
    """Takes "Hgb unit", or "Units" straight after Hgb, as that measure's."""
    if not (found := re.fullmatch(r"(.*?)(units?|uom)", code_key(header))):
        return False
    for number, column in enumerate(layout.measures):
        if found[1] == code_key(column.meaning.name) or (not found[1] and column.at == at - 1):
            layout.measures[number] = replace(column, unit_at=at)
            return True
    return False


def _read_unit_row(grid: Grid, reader: HeaderReader, layout: Layout) -> None:
    """A second header row, with no figures of a resident's, may hold the units."""
    below = dict(enumerate(next(iter(grid.body), [])))
    texts = [below.get(column.at, "") for column in layout.measures]
    units = [reader.unit_named(c.meaning, t) for c, t in zip(layout.measures, texts, strict=True)]
    if not any(units) or any(re.fullmatch(r"[\d.,/]+", text) for text in texts):
        return
    layout.has_unit_row = True
    # A unit that is not known stays as written, for the night to refuse.
    written = [text if unit is None else unit for text, unit in zip(texts, units, strict=True)]
    layout.measures = [
        replace(column, meaning=replace(column.meaning, unit=column.meaning.unit or unit))
        for column, unit in zip(layout.measures, written, strict=True)
    ]


def _check_complete(grid: Grid, layout: Layout) -> None:
    name = grid.path.name
    if len(layout.fields) + len(layout.measures) < 2:
        raise TGAgeError(
            f"{name} has no header in its first {HEADER_WITHIN_ROWS} rows. Add a row that names "
            "the columns, such as: ID, DOB, Sex, BP, Pulse, Hgb (g/dL)."
        )
    for lack, example, is_met in (
        ("birth date or age", "age", layout.fields.keys() & {"birth_date", "age"}),
        ("sex", "sex", "sex" in layout.fields),
        ("any measure", "hemoglobin (g/dL)", layout.measures),
    ):
        if not is_met:
            raise TGAgeError(
                f"{name} has no column for {lack}. If it goes by another header, rename it or "
                f'give --column "HEADER={example}".'
            )
    taken: dict[str, Column] = {}
    for column in layout.measures:
        for measure in column.meaning.measures:
            if taken.setdefault(measure, column) is not column:
                raise _doubled(grid, taken[measure], column, measure)


def _doubled(grid: Grid, first: Column, second: Column, name: str) -> TGAgeError:
    are_twins = code_key(first.header) == code_key(second.header)
    return TGAgeError(
        f"In {grid.path.name}, both {first.header!r} and {second.header!r} stand for {name}. "
        + ("Rename one." if are_twins else f'To leave one, give --column "{second.header}=".')
    )
