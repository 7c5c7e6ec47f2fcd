from itertools import count

import pytest

from tests.stories import Site
from tgage_jobs.feeds.exports.loading import Export
from tgage_jobs.jobs.load import load_export


class Loader(Site):
    def __init__(self, url, folder):
        super().__init__(url)
        self.settings["timezone"] = "America/New_York"
        self._folders = (folder / f"export [{number}]" for number in count())

    def load(self, format, files, **options):
        """`files` maps each path to its text or bytes. Returns what the command would print."""
        directory = next(self._folders)
        for name, content in files.items():
            (directory / name).parent.mkdir(parents=True, exist_ok=True)
            (directory / name).write_bytes(
                content.encode() if isinstance(content, str) else content
            )
        return "\n".join(load_export(self.warehouse, Export(format, directory, **options)).lines())

    def stored(self, relation, columns):
        """Each row as one line."""
        line = f"array_to_string(ARRAY[{'::text, '.join(columns.split())}::text], ' ', '-')"
        self.execute("SET TimeZone = 'UTC'")
        return sorted(self.rows(f"SELECT {line} AS line FROM ehr.{relation}").line)


@pytest.fixture
def loader(database_url, tmp_path):
    loader = Loader(database_url, tmp_path)
    with loader.connection:
        yield loader
