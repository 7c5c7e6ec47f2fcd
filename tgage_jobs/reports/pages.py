"""Renders the pages. Each is one file, and its own policy forbids it the network."""

import base64
import hashlib
from collections.abc import Collection
from datetime import date
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from tgage_jobs.catalogue import MEASURES
from tgage_jobs.explaining.ranges import RATE
from tgage_jobs.reports import trend, words
from tgage_jobs.reports.folder import page_name
from tgage_jobs.reports.reading import Residents
from tgage_jobs.reports.residents import Row, by_urgency

_TEMPLATES = Path(__file__).parent / "templates"
_FRESH_DAYS = 1


def css_text(text: str) -> str:
    """Every character escaped, so that none can end a string or the style sheet."""
    return "".join(f"\\{ord(character):06x}" for character in text)


class Pages:
    def __init__(self, today: date, synthetic: bool, show_risk: bool) -> None:
        self._today = today
        script = (_TEMPLATES / "page.js").read_text("utf-8")
        self._environment = Environment(
            loader=FileSystemLoader(_TEMPLATES),
            autoescape=True,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            auto_reload=False,
        )
        for word in (words.signed, words.day, words.counted, words.reading, css_text):
            self._environment.filters[word.__name__] = word
        self._environment.tests["out_of_date"] = self._is_out_of_date
        self._environment.globals.update(
            today=today,
            synthetic=synthetic,
            show_risk=show_risk,
            range_rate=RATE,
            measures=MEASURES,
            words=words,
            trend=trend,
            page_name=page_name,
            style=Markup((_TEMPLATES / "page.css").read_text("utf-8")),
            script=Markup(script),
            script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        )

    def facility(self, facility: Row, residents: Residents) -> str:
        listed = by_urgency(residents.scored)
        looked_at = [each for each in listed if each.listing and not each.listing.hospice]
        # By name, since their order by score would say what the page will not.
        unknown = sorted(
            (each for each in residents.scored if not each.shows_age),
            key=lambda each: (each.score.display_name or "", each.score.resident_id),
        )
        as_of = facility.last_published or self._today
        return self._environment.get_template("facility.html.jinja").render(
            facility=facility,
            running_title=f"{facility.name[:60]} · {words.day(as_of)}",
            new=[each for each in looked_at if each.listing and each.listing.is_new],
            still=[each for each in looked_at if each.listing and not each.listing.is_new],
            hospice=[each for each in listed if each.listing and each.listing.hospice],
            scored=[*(each for each in residents.scored if each.shows_age), *unknown],
            unscored=residents.unscored,
        )

    def operator(self, facilities: list[Row], drift: list[Row], pages: Collection[str]) -> str:
        return self._environment.get_template("operator.html.jinja").render(
            facilities=sorted(facilities, key=lambda each: (-each.new, -each.listed, each.name)),
            running_title=f"All facilities · {words.day(self._today)}",
            drift=drift,
            pages=pages,
        )

    def _is_out_of_date(self, facility: Row) -> bool:
        """Also when every night has stopped, which leaves no score marked stale."""
        last = facility.last_published
        if last is None:
            return bool(facility.stale or facility.census)
        return facility.stale or (self._today - last).days > _FRESH_DAYS
