"""Checks on real survey data and on others' exports, which lie in ../shared."""

from pathlib import Path

import pytest

from tgage_jobs.jobs.load import load_mirror
from tgage_jobs.settings import load_settings
from tgage_jobs.warehouse.servers import Warehouse


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).parents[2] / "shared"
    assert folder.is_dir(), f"These checks need the data in {folder}."
    return folder


@pytest.fixture(scope="session")
def nhanes_url(new_database, shared):
    """A database with NHANES in its mirror, and no model. Copy it to change it."""
    url = new_database()
    warehouse = Warehouse(load_settings(database_url=url))
    warehouse.migrate()
    load_mirror(warehouse, shared / "data/nhanes/mirror")
    return url
