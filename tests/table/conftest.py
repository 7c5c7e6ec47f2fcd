import csv
import itertools
from pathlib import Path

import pandas as pd
import pytest

from tests.stories import Site
from tgage_jobs.feeds.table.options import TableOptions
from tgage_jobs.jobs.load_table import load_table
from tgage_jobs.jobs.score_table import score_table
from tgage_jobs.settings import load_settings
from tgage_jobs.warehouse.servers import Warehouse


@pytest.fixture(scope="session")
def example():
    return Path(__file__).parents[2] / "examples/residents.csv"


@pytest.fixture(scope="session")
def example_rows(example):
    return list(csv.reader(example.read_text().splitlines()))


@pytest.fixture(scope="session")
def saved(tmp_path_factory):
    """Writes the text as a file. A path is passed through."""
    folder, numbers = tmp_path_factory.mktemp("tables"), itertools.count()

    def save(text):
        if isinstance(text, Path):
            return text
        path = folder / f"{next(numbers)}.csv"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return save


@pytest.fixture(scope="session")
def bare(new_database):
    """A database with nothing in it."""
    return Warehouse(load_settings(database_url=new_database()))


@pytest.fixture(scope="session")
def scores(bare, saved, tmp_path_factory):
    """The table as it comes back."""
    out = tmp_path_factory.mktemp("scores") / "out.parquet"

    def score(text, **options):
        score_table(bare, saved(text), out, TableOptions(**options))
        return pd.read_parquet(out)

    return score


@pytest.fixture
def home(database_url, saved):
    """A site with no mirror, which loads tables."""
    site = Site(database_url)
    site.load = lambda text, facility=None, ids=None, **options: load_table(
        site.warehouse, saved(text), TableOptions(**options), facility, ids
    )
    with site.connection:
        yield site
