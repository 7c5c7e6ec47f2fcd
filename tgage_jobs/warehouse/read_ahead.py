"""Keeps Postgres at work on the next parts while Python works on this one."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

Part = TypeVar("Part")
Found = TypeVar("Found")

# Each is a connection to the site's mirror, and a part held in memory.
_AT_ONCE = 2


@contextmanager
def read_ahead(read: Callable[[Part], Found], parts: Iterable[Part]) -> Iterator[Iterator[Found]]:
    """Gives `map(read, parts)`. `read` runs in threads, none of which outlasts the block."""

    def in_order() -> Iterator[Found]:
        started: deque[Future[Found]] = deque()
        for part in parts:
            started.append(threads.submit(read, part))
            if len(started) > _AT_ONCE:
                yield started.popleft().result()
        while started:
            yield started.popleft().result()

    threads = ThreadPoolExecutor(_AT_ONCE)
    try:
        yield in_order()
    finally:
        threads.shutdown(cancel_futures=True)
