import os

import pytest

from tgage_jobs.errors import TGAgeError
from tgage_jobs.feeds.exports.staging import files_under


def test_a_linked_folder_is_read_once_and_a_hidden_one_never(tmp_path):
    export, elsewhere = tmp_path / "export", tmp_path / "elsewhere"
    for folder in (export / ".trash", elsewhere):
        folder.mkdir(parents=True)
        (folder / "a.ndjson").touch()
    (export / "labs").symlink_to(elsewhere)
    (export / "loop").symlink_to(export)
    assert files_under(export) == [export / "labs/a.ndjson"]


def test_a_folder_that_may_not_be_read_refuses_the_export(tmp_path, monkeypatch):
    (tmp_path / "labs").mkdir(0o000)
    tmp_path.chmod(0o755)
    monkeypatch.chdir(tmp_path)
    me = os.geteuid()
    os.seteuid(me or 65534)  # Root may read anything.
    try:
        with pytest.raises(TGAgeError, match="a folder in it: Permission denied"):
            files_under(tmp_path.relative_to(tmp_path))
    finally:
        os.seteuid(me)
        (tmp_path / "labs").rmdir()
