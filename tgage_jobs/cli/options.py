"""The options that several commands take."""

from collections.abc import Collection
from datetime import date
from typing import Annotated, Literal

import typer
from typer import Option

from tgage_jobs.clocks.registry import BACKBONES, CLOCKS


def parse_date(text: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError:
        raise typer.BadParameter(f"{text} is not a date written as 2025-06-30.") from None


def _one_of(names: Collection[str], text: str) -> str:
    if text not in names:
        raise typer.BadParameter(f"{text} is not one of {', '.join(names)}.")
    return text


AsOf = Annotated[
    date | None,
    Option(
        parser=parse_date, metavar="DATE", help="Read nothing later than this day. Default: today."
    ),
]
ClockName = Annotated[
    str | None,
    Option(parser=lambda text: _one_of(CLOCKS, text), metavar="NAME", help=", ".join(CLOCKS)),
]
BackboneName = Annotated[
    str | None,
    Option(
        parser=lambda text: _one_of(BACKBONES, text),
        metavar="NAME",
        help=f"{' or '.join(BACKBONES)}. Default: chosen on held-out residents.",
    ),
]
DateOrder = Annotated[
    Literal["dmy", "mdy"] | None, Option(help="How to read 03/04/1940, where nothing settles it.")
]
Century = Annotated[
    int | None,
    Option(
        parser=lambda text: int(_one_of(("1900", "2000"), text)),
        metavar="1900|2000",
        help="The century of two-digit birth years.",
    ),
]
