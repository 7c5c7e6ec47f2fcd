"""Files that appear whole or not at all."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield an empty owner-only file, which takes the place of `path` if the block succeeds."""
    with tempfile.NamedTemporaryFile(
        dir=path.parent, prefix="partial-", suffix=path.suffix, delete=False
    ) as file:
        partial = Path(file.name)
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
