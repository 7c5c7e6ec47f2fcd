import os
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
import torch

from tgage_jobs.clocks.tabpfn.cache import cached


class Builder:
    def __init__(self):
        self.builds = 0

    def __call__(self):
        self.builds += 1
        return torch.arange(100)


@pytest.fixture
def build():
    return Builder()


def only_file(folder):
    (path,) = (folder / "tabpfn").iterdir()
    return path


def test_file_is_private_reused_and_touched(tmp_path, build):
    cached(tmp_path, "model", "cpu", build)
    path = only_file(tmp_path)
    os.utime(path, (0, 0))
    assert cached(tmp_path, "model", "cpu", build).tolist() == list(range(100))
    assert build.builds == 1
    assert path.stat().st_mtime > 0
    assert (path.stat().st_mode | path.parent.stat().st_mode) & 0o077 == 0


def test_each_model_and_device_has_its_own_file(tmp_path, build):
    for identity, device in [("one", "cpu"), ("other", "cpu"), ("one", "cuda")]:
        cached(tmp_path, identity, device, build)
    assert build.builds == 3


def test_any_flipped_byte_or_cut_leads_to_a_rebuild(tmp_path, build):
    cached(tmp_path, "model", "cpu", build)
    path = only_file(tmp_path)
    whole = path.read_bytes()
    damaged = [b"", whole[:2], whole[:-1]] + [
        whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :] for at in range(0, len(whole), 97)
    ]
    for content in damaged:
        path.write_bytes(content)
        assert cached(tmp_path, "model", "cpu", build).tolist() == list(range(100))
    cached(tmp_path, "model", "cpu", build)
    assert build.builds == 1 + len(damaged)


def test_folder_that_cannot_be_made_costs_only_time(tmp_path, build, caplog):
    (tmp_path / "taken").touch()
    assert cached(tmp_path / "taken", "model", "cpu", build).tolist() == list(range(100))
    assert "Cannot cache" in caplog.text


def test_folder_that_others_can_write_is_not_trusted(tmp_path, build, caplog):
    cached(tmp_path, "model", "cpu", build)
    (tmp_path / "tabpfn").chmod(0o777)
    cached(tmp_path, "model", "cpu", build)
    assert build.builds == 2
    assert "mode 700" in caplog.text


def test_two_builds_at_once_leave_one_good_file(tmp_path, build):
    together = Barrier(2)

    def build_together():
        together.wait(30)
        return torch.arange(100)

    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda _: cached(tmp_path, "model", "cpu", build_together), range(2)))
    assert only_file(tmp_path).suffix == ".pt"
    assert cached(tmp_path, "model", "cpu", build).tolist() == list(range(100))
    assert build.builds == 0
