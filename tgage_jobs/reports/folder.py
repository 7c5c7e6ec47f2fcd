"""The folder of a report: which files in it are ours, and how they are named and replaced."""

import hashlib
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from tgage_jobs.atomic import replacing
from tgage_jobs.errors import TGAgeError

INDEX = "index.html"

_FACILITIES = "facilities"
_OPENING = "<!doctype html><!-- Written, replaced and removed by tgage report: "


def page_name(facility_id: str) -> str:
    """Safe on any file system. The hash keeps apart ids such as `elm`, `Elm` and `elm/`."""
    readable = re.sub("[^a-z0-9]+", "-", facility_id.lower())[:40].strip("-") or "facility"
    digest = hashlib.sha256(facility_id.encode()).hexdigest()[:12]
    return f"{_FACILITIES}/{readable}-{digest}.html"


@contextmanager
def writing_to(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise TGAgeError(f"Cannot write to {path}: {error.strerror or error}.") from None


class Folder:
    """A page is ours if it opens with its own name, so a copy saved under another is the user's."""

    def __init__(self, root: Path) -> None:
        self._root = root
        found = [root / INDEX, *(root / _FACILITIES).glob("*.html")]
        names = (path.relative_to(root).as_posix() for path in found)
        self.pages = {name for name in names if _opens_with(root / name, _mark(name))}

    def refuse_to_overwrite(self, names: Iterable[str]) -> None:
        for name in names:
            if name not in self.pages and (self._root / name).exists():
                raise TGAgeError(
                    f"{self._root / name} is not from an earlier report, and would be lost. "
                    "Move it, or name another folder."
                )

    def write(self, name: str, html: str) -> None:
        with replacing(self._root / name) as partial:
            partial.write_text(_mark(name) + html, "utf-8")
        self.pages.add(name)

    def keep_only(self, names: Collection[str]) -> int:
        """Returns how many of our pages it removed."""
        gone = self.pages.difference(names)
        for name in gone:
            (self._root / name).unlink()
        self.pages -= gone
        return len(gone)


@contextmanager
def open_folder(root: Path) -> Iterator[Folder]:
    with writing_to(root):
        for folder in (root, root / _FACILITIES):
            folder.mkdir(0o700, parents=True, exist_ok=True)
        try:
            lock = FileLock(root / ".tgage-report.lock", mode=0o600).acquire(blocking=False)
        except Timeout:
            raise TGAgeError(f"Another report is being written in {root}. Wait for it.") from None
        with lock:
            # What a killed report left half written.
            for folder in (root, root / _FACILITIES):
                for partial in folder.glob("partial-????????.html"):
                    if _opens_with(partial, _OPENING):
                        partial.unlink()
            yield Folder(root)


def _mark(name: str) -> str:
    return f"{_OPENING}{name} -->\n"


def _opens_with(path: Path, text: str) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(text)) == text.encode(errors="replace")
