import pytest
from psycopg.errors import InsufficientPrivilege

from tests.stories import Site
from tests.terminal import Terminal
from tgage_jobs.errors import TGAgeError
from tgage_jobs.jobs.access import grant, list_grants, revoke
from tgage_jobs.warehouse.demo_results import forget_demo_results


def seen(reader):
    return reader.view("facilities").facility_id.tolist()


def test_the_commands_take_effect_in_a_session_that_is_open(owner, log_in):
    tgage, reader = Terminal(database_url=owner.url), log_in()
    assert "--facility ID or --all" in tgage.refusal("grant", reader.role)
    assert "read elm, oak." in tgage("grant", reader.role, "--facility", "elm", "--facility", "oak")
    assert seen(reader) == ["elm", "oak"]
    tgage("revoke", reader.role, "--facility", "oak")
    assert seen(reader) == ["elm"]
    assert tgage("grants").splitlines()[2].split()[:2] == [reader.role, "elm"]
    assert "nothing" in tgage("revoke", reader.role)
    with pytest.raises(InsufficientPrivilege):
        seen(reader)


def test_members_share_a_groups_grant_and_see_each_row_once(owner, log_in):
    group = log_in()
    member = log_in(f"IN ROLE {group.role}")
    for role in (group.role, member.role, member.role):
        grant(owner.warehouse, role, ["elm"])
    assert seen(member) == ["elm"]
    assert revoke(owner.warehouse, member.role, None) == ["elm"]


def test_all_covers_later_facilities_and_cannot_be_revoked_in_part(owner, log_in):
    reader = log_in()
    grant(owner.warehouse, reader.role, None)
    owner.execute("INSERT INTO tgage_store.facility (facility_id) VALUES ('yew')")
    assert seen(reader) == ["elm", "oak", "yew"]
    with pytest.raises(TGAgeError, match="granted all facilities"):
        revoke(owner.warehouse, reader.role, ["oak"])
    assert revoke(owner.warehouse, reader.role, None) == []


def test_a_new_role_does_not_inherit_from_a_dropped_one_of_its_name(owner):
    name, quoted = 'Ward "B"; %s', '"Ward ""B""; %s"'
    owner.execute(f"CREATE ROLE {quoted}")
    grant(owner.warehouse, name, ["oak"])
    owner.execute(f"DROP OWNED BY {quoted}; DROP ROLE {quoted}; CREATE ROLE {quoted}")
    assert list_grants(owner.warehouse) == []
    assert grant(owner.warehouse, name, ["elm"]) == ["elm"]


def test_mistakes_are_refused_with_their_cause(owner, log_in):
    role, warehouse = log_in().role, owner.warehouse
    for change, name, facility, cause in (
        (grant, "nobody", "elm", "CREATE ROLE"),
        (grant, role.upper(), "elm", f"Did you mean {role}"),
        (grant, role, "Elm", "no facility Elm"),
        (grant, log_in("NOINHERIT IN ROLE pg_read_all_data").role, "elm", "can read the tables"),
        (revoke, role, "elm", "no grant of elm"),
    ):
        with pytest.raises(TGAgeError, match=cause):
            change(warehouse, name, [facility])
    assert list_grants(warehouse) == []


def test_an_upgrade_opens_its_new_views_to_readers(owner, log_in):
    reader = log_in()
    grant(owner.warehouse, reader.role, ["elm"])
    owner.execute("DROP VIEW tgage.facilities")
    owner.warehouse.migrate()
    assert seen(reader) == ["elm"]


def test_a_grant_to_see_the_demo_ends_with_the_demo(owner, log_in):
    grant(owner.warehouse, log_in().role, None)
    owner.execute("UPDATE tgage_store.run SET synthetic = true")
    forget_demo_results(owner.connection)
    assert list_grants(owner.warehouse) == []


def test_an_owner_who_is_no_superuser_can_grant_in_a_closed_database(owner, database_url):
    database = database_url.split("/")[3].split("?")[0]
    owner.execute(
        f"CREATE ROLE plain LOGIN; CREATE ROLE guest LOGIN; ALTER DATABASE {database} OWNER TO"
        f" plain; REVOKE CONNECT ON DATABASE {database} FROM public"
    )
    plain = Site(database_url.replace("//tgage@", "//plain@"))
    with plain.connection:
        plain.warehouse.migrate()
        plain.execute("INSERT INTO tgage_store.facility (facility_id) VALUES ('elm'), ('oak')")
        grant(plain.warehouse, "guest", ["elm"])
        revoke(plain.warehouse, "plain", None)
        assert seen(plain) == ["elm", "oak"]
    guest = Site(database_url.replace("//tgage@", "//guest@"))
    with guest.connection:
        assert seen(guest) == ["elm"]
