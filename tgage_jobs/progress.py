"""Progress bars on a terminal. Logs and pipes get none."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskID, TaskProgressColumn, TimeElapsedColumn

Item = TypeVar("Item")

console = Console(stderr=True, highlight=False, markup=False, soft_wrap=True)
_bars = Progress(
    "{task.description}",
    BarColumn(),
    TaskProgressColumn(),
    TimeElapsedColumn(),
    console=console,
    transient=True,
    redirect_stdout=False,
    disable=not console.is_terminal,
)


@contextmanager
def step(description: str, total: int | None = None) -> Iterator[TaskID]:
    """Show a bar while the block runs. Steps may nest."""
    _bars.start()
    task = _bars.add_task(description, total=total)
    try:
        yield task
    finally:
        _bars.remove_task(task)
        if not _bars.tasks and not _bars.disable:
            _bars.stop()


def track(items: Iterable[Item], description: str, total: int | None = None) -> Iterator[Item]:
    """Yield the items, advancing a bar after each. Give `total` where they have no length."""
    if total is None:
        items = list(items)
        total = len(items)
    with step(description, total) as task:
        for item in items:
            yield item
            _bars.advance(task)
