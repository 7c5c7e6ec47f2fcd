"""What a page may say of a scored resident, and in which order it names them."""

from dataclasses import dataclass
from typing import Any

Row = Any  # A named tuple, with the columns of a query in sql/report/.


@dataclass(frozen=True)
class Resident:
    score: Row
    listing: Row | None
    largest_drivers: list[Row]
    earlier_scores: list[Row]

    @property
    def is_thin(self) -> bool:
        return self.score.basis == "vitals_only"

    @property
    def shows_age(self) -> bool:
        """Vitals alone can raise an alarm, but they cannot reassure."""
        return not self.is_thin or bool(self.listing and self.listing.top_band)

    @property
    def raising(self) -> list[Row]:
        return [driver for driver in self.largest_drivers if driver.years > 0]

    @property
    def drivers(self) -> list[Row]:
        """What lowers a high score is mostly one input offsetting another, and no good news."""
        is_low = self.shows_age and self.score.age_acceleration < 0
        return self.largest_drivers if is_low else self.raising

    @property
    def other_years(self) -> float:
        """What makes the drivers, as they are printed, add up to the printed difference."""
        shown = sum(round(driver.years, 1) for driver in self.drivers)
        return round(self.score.age_acceleration, 1) - shown

    @property
    def rises(self) -> list[tuple[float, int]]:
        """Years and days."""
        windows = [(self.listing.rise_30d, 30), (self.listing.rise_90d, 90)] if self.listing else []
        return [(years, days) for years, days in windows if years is not None]


def by_urgency(residents: list[Resident]) -> list[Resident]:
    """The watchlist: new entries first, then those who rose most, then the highest."""
    keyed = [
        ((each.listing.is_new, max(each.rises, default=(0, 0)), each.score.age_acceleration), each)
        for each in residents
        if each.listing
    ]
    return [each for _, each in sorted(keyed, key=lambda pair: pair[0], reverse=True)]
