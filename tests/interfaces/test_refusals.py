"""Each fault gets one message that names its cause, a non-zero exit, and no traceback."""

import pytest

from tests.terminal import Terminal


def test_an_unreachable_database_is_named_without_its_password(tmp_path):
    tgage = Terminal(database_url=f"postgresql://nurse:hunter2@/ehr?host={tmp_path}")
    message = tgage.refusal("status")
    assert message.startswith("Cannot reach the results database (TGAGE_DATABASE_URL)")
    assert "hunter2" not in message
    assert "\n" not in message


def test_an_unreachable_mirror_is_told_from_the_results(site, tmp_path):
    tgage = Terminal(database_url=site.url, mirror_url=f"postgresql:///ehr?host={tmp_path}")
    assert "Cannot reach the mirror (TGAGE_MIRROR_URL)" in tgage.refusal("score")
    assert site.view("runs").status.tolist()[-1] == "failed"


def test_a_site_is_asked_before_its_database_is_changed(mirror):
    assert "Run: tgage migrate" in Terminal(database_url=mirror.url).refusal("status")


def test_a_missing_mirror_column_is_named(site):
    site.wing("elm", 3)
    site.execute("ALTER TABLE ehr.encounter DROP COLUMN admitted_on")
    message = Terminal(database_url=site.url).refusal("score")
    assert "ehr.encounter has no column admitted_on" in message
    assert site.view("current_scores").empty
    assert site.view("facilities").empty


def test_a_small_site_is_told_that_it_has_no_model_and_too_few_deaths_for_one(mirror):
    tgage = Terminal(database_url=mirror.url)
    mirror.wing("elm", 12)
    tgage("migrate")
    assert "model yet. Run: tgage refit" in tgage.refusal("score")
    assert "0 deaths in 5 stays, and 50 are needed" in tgage.refusal("refit")
    assert mirror.view("models").empty


@pytest.mark.parametrize(
    ("setting", "named"),
    [
        ({"timezone": "Mars/Olympus"}, "TGAGE_TIMEZONE is not valid"),
        ({"landmark_days": "soon"}, "TGAGE_LANDMARK_DAYS is not valid"),
        ({"database_url": "mysql://nurse:hunter2@ehr"}, "TGAGE_DATABASE_URL is not valid"),
        ({"time_zone": "UTC"}, "Did you mean TGAGE_TIMEZONE?"),
    ],
)
def test_a_bad_setting_is_named_before_anything_is_written(setting, named, tmp_path):
    message = Terminal(home=tmp_path / "home", **setting).refusal("status")
    assert named in message
    assert "hunter2" not in message
    assert not (tmp_path / "home").exists()


def test_a_bad_date_is_named():
    assert "31/12/2024 is not a date" in Terminal().refusal("score", "--as-of", "31/12/2024")


def test_the_demo_refuses_a_site_that_reads_its_own_selects(database_url, tmp_path):
    message = Terminal(database_url=database_url, mirror_sql=tmp_path).refusal("demo")
    assert "set up for real records" in message
