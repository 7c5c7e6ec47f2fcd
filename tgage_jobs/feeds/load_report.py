"""What a load took, and what it left and why. It holds no resident's id or value."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Taken:
    """The rows of one relation."""

    new: int
    corrected: int
    unchanged: int
    notes: tuple[str, ...]


@dataclass(frozen=True)
class LoadReport:
    relations: dict[str, Taken]
    notes: tuple[str, ...] = ()

    def lines(self) -> list[str]:
        lines = []
        for name, taken in self.relations.items():
            lines.append(
                f"{name}: {taken.new:,} new, {taken.corrected:,} corrected, "
                f"{taken.unchanged:,} unchanged"
            )
            lines += [f"  {note}" for note in taken.notes]
        return [*lines, *self.notes]


def rows(count: int) -> str:
    return "1 row" if count == 1 else f"{count:,} rows"
