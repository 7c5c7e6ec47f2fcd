import itertools
from contextlib import ExitStack
from datetime import date

import pytest

from tests.stories import Site
from tgage_jobs.jobs.operate import accept
from tgage_jobs.jobs.score import score

_role_numbers = itertools.count()


@pytest.fixture(scope="session")
def _two_facilities_url(new_database, _model_url):
    """Elm and oak, with something in each view. Mia moved from oak to elm, and oak is held."""
    site = Site(new_database(like=_model_url))
    with site.connection:
        for facility in ("elm", "oak"):
            site.wing(facility, 20)
            site.resident(f"{facility}-unmeasured", facility=facility)
            site.observe(f"{facility}00", "718-7", f"{facility} smudge", "g/dL")
        site.resident("mia", facility="oak")
        site.vitals("mia")
        site.observe("mia", "718-7", "oak smear", "g/dL")
        score(site.warehouse, date(2024, 3, 1))

        site.discharge("mia", "2024-03-02")
        site.stay("mia", "2024-03-02", facility="elm", encounter_id="second")
        site.observe("mia", "718-7", "elm smear", "g/dL", on="2024-03-03")
        site.execute("DELETE FROM ehr.observation WHERE resident_id BETWEEN 'oak01' AND 'oak14'")
        assert "oak" in score(site.warehouse, date(2024, 3, 4)).message
        accept(site.warehouse, "oak", "A wing of oak is charted elsewhere")
    return site.url


@pytest.fixture
def owner(copy_site, _two_facilities_url):
    return copy_site(_two_facilities_url)


@pytest.fixture
def log_in(owner):
    """Makes a new role, and returns its own connection, with its name as `role`."""
    with ExitStack() as connections:

        def log_in(options=""):
            role = f"reader_{next(_role_numbers)}"
            owner.execute(f"CREATE ROLE {role} LOGIN {options}")
            reader = Site(owner.url.replace("//tgage@", f"//{role}@"))
            connections.enter_context(reader.connection)
            reader.role = role
            return reader

        yield log_in
