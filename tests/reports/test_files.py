"""What a report leaves in its folder, and whom each file is fit for."""

import re
import stat

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.terminal import Terminal
from tgage_jobs.errors import TGAgeError
from tgage_jobs.jobs.report import report
from tgage_jobs.reports import reading
from tgage_jobs.reports.folder import open_folder, page_name
from tgage_jobs.reports.pages import Pages

ELM, OAK = page_name("elm"), page_name("oak")


def pages(folder):
    return {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*.html")}


def test_a_page_holds_nothing_of_another_facility(homes, nurse, tmp_path):
    report(homes.warehouse, tmp_path / "owner")
    elm = pages(tmp_path / "owner")[ELM]
    assert "Mover" in elm
    assert not re.search(r"\boak|href=\"[^#]", elm, re.IGNORECASE)
    assert "Mover" not in pages(tmp_path / "owner")[OAK]
    # The nurse cannot read Mover's scores at oak, so the owner's page must have left them out.
    report(nurse.warehouse, tmp_path / "nurse")
    assert pages(tmp_path / "nurse").keys() == {"index.html", ELM}
    assert pages(tmp_path / "nurse")[ELM] == elm
    assert "Oak" not in pages(tmp_path / "nurse")["index.html"]
    with pytest.raises(TGAgeError, match="no facility oak"):
        report(nurse.warehouse, tmp_path / "nurse", ["oak"])


def test_pages_do_not_depend_on_who_is_read_with_them(homes, tmp_path, monkeypatch):
    report(homes.warehouse, tmp_path / "together")
    monkeypatch.setattr(reading, "_RESIDENTS_AT_ONCE", 1)
    report(homes.warehouse, tmp_path / "apart")
    assert len(pages(tmp_path / "apart")) == 5
    assert pages(tmp_path / "apart") == pages(tmp_path / "together")


def test_one_facility_gets_one_owner_only_file(homes, tmp_path):
    out = tmp_path / "out"
    printed = Terminal(database_url=homes.url)("report", "--out", out, "--facility", "elm")
    assert printed == f"The report is {out / ELM}\n"
    assert pages(out).keys() == {ELM}
    assert {stat.S_IMODE(path.stat().st_mode) for path in [out, *out.rglob("*")]} == {0o600, 0o700}


def test_a_rerun_removes_its_own_stale_pages_and_nothing_else(homes, nurse, tmp_path):
    report(homes.warehouse, tmp_path)
    assert report(homes.warehouse, tmp_path, ["elm"]).others == 3
    oak = (tmp_path / OAK).read_text()
    (tmp_path / "facilities/oak-in-august.html").write_text(oak)
    (tmp_path / "facilities/partial-thoughts.html").write_text("mine")
    (tmp_path / "facilities/partial-k1lled_x.html").write_text(oak[:500])
    assert report(nurse.warehouse, tmp_path).removed == 3
    kept = {"facilities/oak-in-august.html", "facilities/partial-thoughts.html"}
    assert pages(tmp_path).keys() == {"index.html", ELM, *kept}


def test_a_facility_that_has_emptied_keeps_no_resident_on_its_page(homes, tmp_path):
    report(homes.warehouse, tmp_path)
    homes.execute("DELETE FROM tgage_store.residence WHERE facility_id = 'oak'")
    report(homes.warehouse, tmp_path)
    assert "Nobody is in residence" in pages(tmp_path)[OAK]
    assert "Oakley" not in pages(tmp_path)[OAK]


def test_an_index_of_the_users_own_is_not_overwritten(homes, tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(TGAgeError, match="would be lost"):
        report(homes.warehouse, tmp_path)
    assert pages(tmp_path) == {"index.html": "mine"}
    with pytest.raises(TGAgeError, match="Cannot write to"):
        report(homes.warehouse, tmp_path / "index.html")


def test_a_failure_leaves_the_earlier_pages_whole(homes, tmp_path, monkeypatch):
    report(homes.warehouse, tmp_path)
    before = pages(tmp_path)
    monkeypatch.setattr(Pages, "facility", lambda *_: "cannot be encoded: \ud800")
    with pytest.raises(UnicodeError):
        report(homes.warehouse, tmp_path)
    assert pages(tmp_path) == before


def test_two_reports_cannot_share_a_folder_at_once(homes, tmp_path):
    with open_folder(tmp_path), pytest.raises(TGAgeError, match="Another report"):
        report(homes.warehouse, tmp_path)


def test_before_the_first_night_it_says_what_to_run(site, tmp_path):
    with pytest.raises(TGAgeError, match="tgage score"):
        report(site.warehouse, tmp_path / "out")
    assert not (tmp_path / "out").exists()


@given(st.text(), st.sampled_from(["", "/", " ", "É", "x" * 300]))
def test_any_id_has_a_safe_name_of_its_own(text, ending):
    ids = {text, text + ending, text.upper(), text.lower()}
    names = set(map(page_name, ids))
    assert len(names) == len(ids)
    assert all(re.fullmatch(r"facilities/[a-z0-9][a-z0-9-]{13,52}\.html", name) for name in names)
