import tempfile

import pytest

from tests.faults.stages import kill_after
from tgage_jobs.feeds.private_folder import private_folder
from tgage_jobs.feeds.sheets import read_sheet
from tgage_jobs.feeds.table import excel_file
from tgage_jobs.feeds.workspace import open_workspace


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    (folder := tmp_path / "tmp").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    return folder


def read_a_file(folder):
    (folder / "resident.csv").write_text("resident_id\nada\n")
    with open_workspace() as workspace:
        read_sheet(workspace, folder / "resident.csv", "sheet", ["resident_id"], [])


def write_a_workbook(folder):
    excel_file.write([["ada"]] * 1_000, folder / "out.xlsx")


@pytest.mark.parametrize(
    ("job", "stage", "call"),
    [(read_a_file, "sheets._split_rows", 1), (write_a_workbook, "table.excel_file._cell", 900)],
)
def test_the_next_run_removes_what_a_killed_one_left(temporary, tmp_path, job, stage, call):
    kill_after(f"tgage_jobs.feeds.{stage}", lambda: job(tmp_path), call)
    assert any(b"ada" in path.read_bytes() for path in temporary.glob("*/*"))
    job(tmp_path)
    assert list(temporary.iterdir()) == []


def test_a_live_runs_folder_stays_and_so_does_what_a_link_leads_to(temporary, tmp_path):
    (tmp_path / "lock").touch()
    (temporary / "tgage-work-link").symlink_to(tmp_path)
    with private_folder() as live:
        (live / "input.csv").touch()
        with private_folder():
            assert (live / "input.csv").exists()
        assert live.stat().st_mode & 0o777 == 0o700
    assert (tmp_path / "lock").exists()
