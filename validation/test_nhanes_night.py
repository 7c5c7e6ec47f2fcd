from tests.terminal import Terminal


def test_the_documented_night_accounts_for_everyone_in_residence(new_database, shared):
    tgage = Terminal(database_url=new_database())
    tgage("migrate")
    tgage("load", "mirror", shared / "data/nhanes/mirror")
    tgage("refit", "--as-of", "2015-06-30")
    tgage("score", "--as-of", "2015-06-30")

    scored = tgage.query("SELECT * FROM tgage.current_scores")
    unscored = tgage.query("SELECT * FROM tgage.unscored")
    everyone = [*scored.resident_id, *unscored.resident_id]
    assert len(everyone) == len(set(everyone)) == 1_440
    assert len(scored) > 1_400
    assert unscored.reason.notna().all()
    # The hazards average out to the reference's. An MRDT is about 7.5 years.
    assert 0.7 < (2 ** (scored.age_acceleration / 7.5)).mean() < 1.4
