"""The options that several commands take."""

from collections.abc import Collection
from datetime import date
from typing import Annotated, Any, Literal

import typer
from typer import Option

from tgage_jobs.clocks.age_gap.presets import FEATURE_SETS, POPULATIONS, PRESETS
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


def _name(names: Collection[str], **options: Any) -> Any:
    options.setdefault("help", ", ".join(names))
    return Option(parser=lambda text: _one_of(names, text), metavar="NAME", **options)


def _for_age_gap(names: Collection[str]) -> Any:
    return _name(names, rich_help_panel="For age_gap")


AsOf = Annotated[
    date | None,
    Option(
        parser=parse_date, metavar="DATE", help="Read nothing later than this day. Default: today."
    ),
]
ClockName = Annotated[str | None, _name(CLOCKS)]
BackboneName = Annotated[
    str | None,
    _name(BACKBONES, help=f"{' or '.join(BACKBONES)}. Default: chosen on held-out residents."),
]
PresetName = Annotated[str | None, _for_age_gap(PRESETS)]
FeatureSet = Annotated[str | None, _for_age_gap(FEATURE_SETS)]
Population = Annotated[str | None, _for_age_gap(POPULATIONS)]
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
