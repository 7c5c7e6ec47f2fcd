"""Two facilities in two shards, with one night published and a second to come."""

from datetime import date

from tests.stories import Site
from tgage_jobs.jobs.score import score
from tgage_jobs.jobs.starter import install_starters

TONIGHT = date(2024, 3, 2)


def open_site(url):
    site = Site(url)
    site.create_mirror()
    site.wing("elm", 4)
    site.wing("oak", 4)
    site.warehouse.migrate()
    install_starters(site.warehouse)
    score(site.warehouse, date(2024, 3, 1))
    for facility in ("elm", "oak"):
        site.discharge(f"{facility}00", "2024-03-02")
        site.vitals(f"{facility}01", on="2024-03-02", pulse=96, bmi=23)
    return site


def published(site):
    """What a reader sees of each facility."""
    rows = site.rows(
        "SELECT facility_id, resident_id, clock, as_of, biological_age FROM tgage.clock_scores"
        " ORDER BY 1, 2, 3"
    )
    return {name: own.values.tolist() for name, own in rows.groupby("facility_id")}


def history(site):
    return site.rows(
        "SELECT resident_id, clock, as_of, biological_age FROM tgage.score_history ORDER BY 1, 2, 3"
    ).values.tolist()


def tonight(site):
    assert score(site.warehouse, TONIGHT).status == "succeeded"
    return published(site), history(site)
