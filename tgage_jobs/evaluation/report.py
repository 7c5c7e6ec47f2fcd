"""A study's report: each table as CSV, each figure as PNG, and one page that holds them all.

A report is made to be passed on. Give it aggregates only, never a resident's row or id.
"""

import base64
import io
import json
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import matplotlib.figure
import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from tgage_jobs.errors import TGAgeError
from tgage_jobs.spreadsheets import defused

PAGE = "report.html"
# No table or figure describes a smaller group of residents.
FEWEST_SHOWN = 11

_CONTENTS = "contents.json"
_DOTS_PER_INCH = 160


@dataclass(frozen=True, eq=False)
class Table:
    """`frame` becomes `<name>.csv`. The page has `shown` in its place, if that is given.

    `formats` maps a column to a format such as ".1%". Other fractions get three decimals.
    """

    name: str
    title: str
    frame: pd.DataFrame
    caption: str = ""
    shown: pd.DataFrame | None = None
    formats: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Figure:
    """`drawing` becomes `<name>.png`."""

    name: str
    title: str
    drawing: matplotlib.figure.Figure
    caption: str = ""


@dataclass(frozen=True)
class Section:
    """A string among the `parts` is a paragraph."""

    title: str
    parts: Sequence[str | Table | Figure]


@dataclass(frozen=True)
class Report:
    """`facts` say how it was made, and `cautions` head the page. The command prints `headline`."""

    title: str
    sections: Sequence[Section]
    facts: Mapping[str, str] = field(default_factory=dict)
    cautions: Sequence[str] = ()
    headline: pd.DataFrame | None = None


def prepare_folder(out: Path) -> None:
    """Call it before the work, so that a slip costs no wait."""
    with _writing(out):
        out.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=out).close()


def write_report(report: Report, out: Path) -> Path:
    """Returns the page. An earlier report's files go, so that none is taken for this one's."""
    files: dict[str, bytes] = {}
    for section in report.sections:
        for part in section.parts:
            if isinstance(part, Table):
                files[f"{part.name}.csv"] = _csv(part.frame)
            elif isinstance(part, Figure):
                files[f"{part.name}.png"] = _png(part.drawing)
    files[PAGE] = _page(report, files).encode()

    prepare_folder(out)
    with _writing(out):
        for name in _earlier_files(out) - files.keys():
            (out / name).unlink()
        for name, content in files.items():
            (out / name).write_bytes(content)
        contents = {"title": report.title, "facts": dict(report.facts), "files": sorted(files)}
        (out / _CONTENTS).write_text(json.dumps(contents, indent=2), "utf-8")
    return out / PAGE


@contextmanager
def _writing(out: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise TGAgeError(
            f"Cannot write a report in {out}: {error.strerror}. Name a writable folder."
        ) from None


def _earlier_files(out: Path) -> set[str]:
    try:
        listed = set(json.loads((out / _CONTENTS).read_bytes())["files"])
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        return set()
    return listed & {path.name for path in out.iterdir()}


def _csv(frame: pd.DataFrame) -> bytes:
    safe = frame.copy()
    for column in frame.select_dtypes(["object", "string", "category"]):
        safe[column] = [defused(cell) if isinstance(cell, str) else cell for cell in frame[column]]
    return safe.to_csv(index=False, float_format="%.6g", lineterminator="\n").encode()


def _png(drawing: matplotlib.figure.Figure) -> bytes:
    image = io.BytesIO()
    drawing.savefig(image, format="png", dpi=_DOTS_PER_INCH)
    return image.getvalue()


def _page(report: Report, files: Mapping[str, bytes]) -> str:
    environment = Environment(
        loader=FileSystemLoader(Path(__file__).parent),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.tests["table"] = lambda part: isinstance(part, Table)
    return environment.get_template("report.html.jinja").render(
        report=report,
        cells=_cells,
        image=lambda figure: base64.b64encode(files[f"{figure.name}.png"]).decode(),
    )


def _cells(table: Table) -> dict[str, Any]:
    frame = table.frame if table.shown is None else table.shown
    columns = [
        [cell_text(cell, table.formats.get(name)) for cell in frame[name].astype(object)]
        for name in frame
    ]
    return {
        "headings": [str(name).replace("_", " ") for name in frame],
        "kinds": [
            "number" if pd.api.types.is_numeric_dtype(frame[name]) else _kind_of_text(cells)
            for name, cells in zip(frame, columns, strict=True)
        ],
        "rows": list(zip(*columns, strict=True)),
    }


def _kind_of_text(cells: list[str]) -> str:
    return "prose" if max(map(len, cells), default=0) > 32 else "label"


def cell_text(cell: Any, spec: str | None = None) -> str:
    if pd.isna(cell):
        return ""
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    if isinstance(cell, int | float):
        return format(cell, spec or ("," if isinstance(cell, int) else ".3f"))
    return str(cell)
