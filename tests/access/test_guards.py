"""What a reader of one facility finds, in every view that the schema has."""

import psycopg
import pytest
from psycopg.errors import InsufficientPrivilege

from tgage_jobs.jobs.access import grant


@pytest.fixture
def elm(owner, log_in):
    reader = log_in()
    grant(owner.warehouse, reader.role, ["elm"])
    return reader


def relations(site, *schemas):
    return site.rows(
        "SELECT relnamespace::regnamespace || '.' || relname AS name FROM pg_class"
        " WHERE relnamespace::regnamespace::text = ANY(%s) AND relkind IN ('r', 'v', 'm', 'p')",
        list(schemas),
    ).name.tolist()


def lines(site, view, where="true"):
    return sorted(site.rows(f"SELECT v::text AS line FROM {view} AS v WHERE {where}").line)


def is_by_facility(site, view):
    return "facility_id" in site.rows(f"SELECT * FROM {view} LIMIT 0")


def leaking_views(owner, reader):
    """Those in which a function of the reader's own, made to run first, meets a word of oak."""
    reader.execute(
        "CREATE OR REPLACE FUNCTION pg_temp.is_ours(line anyelement) RETURNS bool COST 0.0001"
        " LANGUAGE plpgsql AS $$ BEGIN ASSERT line::text !~ 'oak'; RETURN true; END $$"
    )
    leaking = []
    for view in relations(owner, "tgage"):
        try:
            lines(reader, view, "pg_temp.is_ours(v)")
        except psycopg.errors.AssertFailure:
            leaking.append(view)
    return leaking


def test_no_view_says_a_word_of_another_facility(owner, elm):
    assert leaking_views(owner, elm) == []
    with_oak = {view for view in relations(owner, "tgage") if "oak" in str(lines(owner, view))}
    assert {"tgage.runs", "tgage.acceptances", "tgage.unscored", "tgage.quarantine"} <= with_oak


def test_the_walk_finds_a_view_that_only_filters(owner, elm):
    owner.execute(
        "CREATE VIEW tgage.careless AS SELECT facility_id FROM tgage_store.residence"
        f" WHERE facility_id ~ 'elm'; GRANT SELECT ON tgage.careless TO {elm.role}"
    )
    assert leaking_views(owner, elm) == ["tgage.careless"]


def test_every_view_is_a_barrier_and_holds_all_of_the_readers_own_rows(owner, elm):
    for view in set(relations(owner, "tgage")) - {"tgage.schema_version"}:
        options = owner.rows("SELECT reloptions FROM pg_class WHERE oid = %s::regclass", view)
        assert options.reloptions[0] == ["security_barrier=true"], view
        if is_by_facility(owner, view):
            own = lines(owner, view, "facility_id = 'elm' AND v::text !~ 'oak smear'")
            assert lines(elm, view) == own, view
        elif view not in ("tgage.runs", "tgage.models"):
            assert lines(elm, view) == [], view
    assert len(elm.view("current_scores")) == 21


def test_the_owner_and_a_reader_of_all_lose_no_row(owner, log_in):
    head_office = log_in()
    grant(owner.warehouse, head_office.role, None)
    for whole in relations(owner, "tgage_all"):
        view = whole.replace("tgage_all.", "tgage.")
        assert lines(head_office, view) == lines(owner, view) == lines(owner, whole), view


def test_runs_and_models_keep_back_what_counts_other_facilities(elm):
    runs, models = elm.view("runs"), elm.view("models")
    assert "succeeded" in set(runs.status)
    assert "active" in set(models.status)
    assert runs[["counts", "message"]].isna().all(axis=None)
    assert models[["record", "objections"]].isna().all(axis=None)


def test_a_resident_who_moved_leaves_each_facility_its_own_part(owner, elm, log_in):
    oak = log_in()
    grant(owner.warehouse, oak.role, ["oak"])
    stays = "SELECT DISTINCT encounter_id FROM tgage.score_history WHERE resident_id = 'mia'"
    assert elm.rows(stays).encounter_id.tolist() == ["second"]
    assert oak.rows(stays).encounter_id.tolist() == ["mia-2024-01-10"]
    assert elm.view("quarantine").value["mia"] == "elm smear"
    assert set(owner.view("quarantine").value["mia"]) == {"elm smear", "oak smear"}
    assert not any("elm" in str(lines(oak, view)) for view in relations(owner, "tgage"))


def test_a_plans_row_counts_do_not_tell_whether_someone_lives_elsewhere(owner, elm):
    def counts(plan):
        yield plan["Actual Rows"], plan["Actual Loops"], plan.get("Rows Removed by Filter")
        for step in plan.get("Plans", []):
            yield from counts(step)

    def looking_for(name, view):
        query = f"EXPLAIN (ANALYZE, FORMAT json) SELECT * FROM {view} WHERE resident_id = '{name}'"
        return list(counts(elm.rows(query).iloc[0, 0][0]["Plan"]))

    for view in relations(owner, "tgage"):
        if "resident_id" in owner.rows(f"SELECT * FROM {view} LIMIT 0"):
            assert looking_for("oak00", view) == looking_for("nobody", view), view


def test_what_lies_behind_the_views_is_closed(owner, elm):
    behind = relations(owner, "tgage_store", "tgage_all", "ehr")
    assert {"tgage_store.model", "ehr.resident"} <= set(behind)
    for statement in (
        *(f"SELECT * FROM {relation}" for relation in behind),
        "SELECT tgage_store.visible_facilities('tgage')",
        "CREATE VIEW tgage.mine AS SELECT 1",
    ):
        with pytest.raises(InsufficientPrivilege):
            elm.execute(statement)
    assert elm.rows("SELECT * FROM pg_stats WHERE schemaname ~ '^(tgage|ehr)'").empty
    assert owner.rows("SELECT * FROM pg_proc WHERE pronamespace = 'tgage'::regnamespace").empty


def test_a_new_role_sees_nothing_even_if_given_the_views_by_hand(owner, log_in):
    stranger = log_in()
    with pytest.raises(InsufficientPrivilege):
        stranger.view("current_scores")
    owner.execute(f"GRANT USAGE ON SCHEMA tgage TO {stranger.role}")
    owner.execute(f"GRANT SELECT ON ALL TABLES IN SCHEMA tgage TO {stranger.role}")
    seen = [view for view in relations(owner, "tgage") if lines(stranger, view)]
    assert seen == ["tgage.schema_version"]
