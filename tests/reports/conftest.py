import os
import shutil
from datetime import date, timedelta

import pytest
from playwright.sync_api import sync_playwright

from tests.stories import Site
from tgage_jobs.jobs.access import grant
from tgage_jobs.jobs.report import report
from tgage_jobs.jobs.score import score
from tgage_jobs.reports.folder import page_name

TODAY = date(2024, 9, 1)
SCRIPT = "<script>document.title='broken'</script>"
USUAL = {"pulse": 66, "sbp": 140, "weight": 72}
FAILING = {"pulse": 96, "sbp": 108, "weight": 61}
BROWSERS = ("chromium", "chromium-browser", "google-chrome")
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]


def _live(site, name, facility, room="1", failing_for=0, hemoglobin=14.0):
    site.insert("resident", resident_id=name, birth_date="1940-03-15", sex="F", display_name=name)
    site.stay(name, "2024-01-10", facility=facility, room=room)
    for ago in range(1, 200, 7):
        values = FAILING if ago < failing_for else USUAL
        bmi = round(values["weight"] / 1.65**2, 1)
        site.vitals(name, on=str(TODAY - timedelta(ago)), bmi=bmi, **values)
    if hemoglobin:
        site.observe(name, "hemoglobin", str(hemoglobin), "g/dL", on="2024-03-01")


@pytest.fixture(scope="session")
def _homes_url(new_database, _model_url):
    site = Site(new_database(like=_model_url))
    with site.connection:
        site.insert("facility", facility_id="elm", name="Elm House")
        site.insert("facility", facility_id="oak", name="Oak Lodge")
        site.insert("facility", facility_id="../<b>", name=SCRIPT)
        site.insert("facility", facility_id="=1+1", name="=1+1")
        _live(site, "Steady", "elm", room="9")
        _live(site, "Anémic", "elm", room="10", hemoglobin=11.5)
        _live(site, "Sudden", "elm", room="101", failing_for=18)  # New to the list.
        _live(site, "Slower", "elm", room="2", failing_for=70, hemoglobin=9)  # Higher, but not new.
        _live(site, "Comfort", "elm", room="3", failing_for=70)
        site.execute("UPDATE ehr.encounter SET hospice_from = '2024-08-01' WHERE room = '3'")
        _live(site, "Unbled", "elm", room="4", hemoglobin=None)
        site.resident("Uncharted", facility="elm")
        _live(site, "Oakley", "oak", failing_for=70)
        _live(site, "Mover", "oak", room="oak wing", hemoglobin=13)
        _live(site, f'"><img src=x>{SCRIPT}', "../<b>", room="<i>", failing_for=18)
        _live(site, "@SUM(A1)", "=1+1")
        score(site.warehouse, date(2024, 8, 10))
        site.discharge("Mover", "2024-08-20")
        site.stay("Mover", "2024-08-20", facility="elm", room="5")
        assert score(site.warehouse, TODAY).status == "succeeded"
        site.execute("CREATE ROLE elm_nurse LOGIN")
        grant(site.warehouse, "elm_nurse", ["elm"])
    return site.url


@pytest.fixture
def homes(copy_site, _homes_url):
    """Four facilities after two nights. The role elm_nurse may read elm."""
    return copy_site(_homes_url)


@pytest.fixture
def nurse(homes):
    site = Site(homes.url.replace("//tgage@", "//elm_nurse@"))
    with site.connection:
        yield site


@pytest.fixture(scope="module")
def browser():
    found = next(filter(None, map(shutil.which, BROWSERS)), None)
    path = os.environ.get("CHROMIUM") or found
    assert path, "Chromium is missing. Run `make chromium`, or set CHROMIUM to its path."
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=QUIET)
        yield browser
        browser.close()


@pytest.fixture
def visit(browser, homes, tmp_path):
    """Writes the report and opens a page, which must ask for nothing and break no rule."""
    faults, pages = [], []

    def visit(facility_id=None, show_risk=False, **options):
        report(homes.warehouse, tmp_path, show_risk=show_risk)
        page = browser.new_page(offline=True, **options)
        page.on("pageerror", faults.append)
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda sent: sent.is_navigation_request() or faults.append(sent.url))
        page.goto((tmp_path / (page_name(facility_id) if facility_id else "index.html")).as_uri())
        pages.append(page)
        return page

    yield visit
    for page in pages:
        page.close()
    assert not faults
