"""The pages as Chromium shows them."""

import re
from datetime import datetime, timedelta

import pytest

from tests.reports.conftest import SCRIPT, TODAY

PHONE = {"width": 360, "height": 740}


def names(page, where):
    return page.locator(f"{where} > bdi:first-child").all_inner_texts()


def row(page, name):
    return page.locator("tbody tr", has_text=name)


def number(text):
    return float(text.replace("−", "-"))


def test_new_entries_come_first_with_what_moved_and_hospice_is_apart(visit):
    page = visit("elm")
    assert page.locator("h2").first.inner_text() == "Whom to look at this week"
    assert names(page, "#watchlist h4") == ["Sudden", "Slower"]
    assert names(page, "#hospice h4") == ["Comfort"]
    card = page.locator("article.new").inner_text()
    assert "room 101" in card
    assert "Pulse: 66 to 96 /min" in card
    assert "not a diagnosis, and never a reason to withhold care" in page.inner_text("#watchlist")


def test_everyone_is_on_the_page_with_a_score_or_a_reason(visit, homes):
    page, scores = visit("elm"), homes.view("current_scores").query("facility_id == 'elm'")
    assert sorted(names(page, "tbody th")) == sorted(scores.resident_id)
    assert names(page, "#unscored li") == ["Uncharted"]
    assert "fewer than 3 measures" in page.inner_text("#unscored")

    slower, shown = scores.loc["Slower"], row(page, "Slower")
    age, low, high = map(int, re.findall(r"\d+", shown.locator("td").nth(2).inner_text()))
    assert age == int(slower.biological_age)
    assert low <= slower.biological_age_low < low + 1
    assert high - 1 < slower.biological_age_high <= high
    assert shown.locator("svg").is_visible()
    shown.locator("summary").click()
    assert "Hemoglobin: 9 g/dL" in shown.inner_text()
    years = sum(map(number, shown.locator(".drivers b").all_inner_texts()))
    assert years == pytest.approx(number(shown.locator("td").nth(3).inner_text()))
    assert years == pytest.approx(slower.age_acceleration, abs=0.051)


def test_a_low_score_from_vitals_alone_is_not_shown(visit, homes):
    score = homes.view("current_scores").loc["Unbled"]
    assert score.basis == "vitals_only"
    assert score.age_acceleration < 0
    page = visit("elm", show_risk=True)
    assert names(page, "#thin li") == ["Unbled"]
    assert "Too little information" in row(page, "Unbled").inner_text()
    assert not re.search(r"−|%|<b>\d|could be \d", row(page, "Unbled").inner_html())
    for _ in ("highest first", "lowest first"):
        page.get_by_role("button", name="Difference").click()
        assert names(page, "tbody th")[-1] == "Unbled"


def test_the_list_sorts_and_searches(visit, homes):
    page = visit("elm")
    page.get_by_role("button", name="Room").click()
    rooms = page.locator("[data-label=Room]").all_inner_texts()
    assert rooms == ["2", "3", "4", "5", "9", "10", "101"]
    page.get_by_role("button", name="Biological age").click()
    ages = homes.view("current_scores").biological_age[names(page, "tbody th")[:-1]]
    assert ages.is_monotonic_decreasing
    page.get_by_role("searchbox").fill("10")
    assert names(page, "tbody th") == ["Sudden", "Anémic"]
    page.get_by_role("button", name="2 of 7 shown").click()
    assert len(names(page, "tbody th")) == 7


def test_a_risk_of_death_is_shown_only_on_request(visit, homes):
    risk = f"{homes.view('current_scores').risk_1y['Slower']:.0%}"
    assert "death" not in visit("elm").content()
    assert risk in row(visit("elm", show_risk=True), "Slower").inner_text()


def test_the_operator_sees_counts_and_no_names_and_can_open_each_facility(visit):
    page = visit()
    counts = row(page, "Elm House").locator("td").all_inner_texts()[:6]
    assert counts == ["8", "1", "1", "1", "1", "1"]
    assert "Sudden" not in page.content()
    page.get_by_role("link", name="Elm House").click()
    assert page.inner_text("h1") == "Elm House"


def test_markup_and_formulas_in_names_stay_text(visit):
    page = visit()
    assert row(page, "=1+1").count() == 1
    page.get_by_role("link", name=SCRIPT).click()
    assert page.inner_text("h1") == SCRIPT
    assert page.title() == f"{SCRIPT} · TGAge"
    assert names(page, "h4") == [f'"><img src=x>{SCRIPT}']
    assert page.locator("img, i").count() == 0
    assert page.locator("script").count() == 1


@pytest.mark.parametrize("facility_id", ["elm", "../<b>", None])
def test_a_phone_needs_no_sideways_scrolling(visit, facility_id):
    page = visit(facility_id, viewport=PHONE)
    page.get_by_role("button").first.click()
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]


def test_print_keeps_the_residents_and_drops_the_controls(visit):
    page = visit("elm", viewport={"width": 700, "height": 1000})  # A4 less its margins.
    page.emulate_media(media="print")
    assert not page.get_by_role("searchbox").is_visible()
    assert "Biological age" in page.locator("thead").aria_snapshot()
    assert page.evaluate("document.documentElement.scrollWidth") <= 700
    assert re.search("Pulse|Weight|Hemoglobin", row(page, "Slower").inner_text())
    assert 1 <= len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) <= 2


def test_the_pages_can_be_read_without_scripts(visit):
    assert row(visit("elm", java_script_enabled=False), "Steady").is_visible()
    assert row(visit(java_script_enabled=False), "Elm House").is_visible()


def test_a_page_that_is_opened_weeks_later_says_so(visit):
    page = visit("elm")
    assert "more than a week old" not in page.inner_text("header")
    page.clock.set_fixed_time(datetime.now() + timedelta(days=10))
    page.reload()
    assert "more than a week old" in page.inner_text("header")


def test_old_held_starter_and_synthetic_scores_say_so(visit, homes, monkeypatch):
    assert "out of date. They are from 1 Sep 2024" in visit("elm").inner_text("header")
    monkeypatch.setattr("tgage_jobs.settings.Settings.run_date", lambda *_: TODAY)
    assert visit("elm").locator(".notice:visible:not([data-written])").count() == 0

    homes.execute(
        """
        UPDATE tgage_store.facility SET held_since = '2024-09-01', held_reason = 'labs stopped'
        WHERE facility_id = 'elm';
        UPDATE tgage_store.run SET synthetic = true;
        ALTER TABLE tgage_store.model DISABLE TRIGGER immutable;
        UPDATE tgage_store.model SET record = '{"starter": {"ages": [40, 80]}}'
        """
    )
    for page in (visit("elm"), visit()):
        for words in ("out of date", "labs stopped", "Synthetic data", "starter model"):
            assert words in page.inner_text("header")
    assert "labs stopped" not in visit("oak").content()
    assert "nobody of this age" in row(visit("elm"), "Steady").inner_text()


def test_the_operator_is_told_what_has_drifted(visit, homes):
    homes.execute(
        """
        TRUNCATE tgage_store.drift;
        INSERT INTO tgage_store.drift
            (as_of, aspect, measure, observed, expected, drifted, residents, effect, effect_low,
            effect_high, compared_with)
        SELECT '2024-09-01', *, true, 500, 1, 1, 1, 'training'
        FROM (
            VALUES ('level', 'rdw', 13.5, 12.7), ('coverage', 'albumin', 0.1, 0.6),
                ('deaths', NULL, 90, 45)
        ) AS found
        """
    )
    said = visit().inner_text("header")
    assert "Red cell distribution width is typically 13.5, against 12.7" in said
    assert "Albumin is on record for 10% of residents, against 60%" in said
    assert "90 deaths where it expected 45" in said
