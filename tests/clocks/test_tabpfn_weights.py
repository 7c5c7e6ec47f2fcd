"""Getting the weights, from a stand-in for the hub on this machine."""

import socket
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from io import BytesIO

import pytest

from tests.checkpoints import tiny_checkpoint
from tgage_jobs.clocks.tabpfn import hub, weights
from tgage_jobs.errors import WeightsUnavailableError


def archive(content=b"first weights"):
    with zipfile.ZipFile(buffer := BytesIO(), "w") as file:
        file.writestr(zipfile.ZipInfo("data"), content)
    return buffer.getvalue()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        self.send_response(self.server.status)
        self.end_headers()
        self.wfile.write(self.server.body)

    def log_message(self, *_):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.status, server.body = [], 200, archive()
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("TABPFN_MODEL_CACHE_DIR", str(tmp_path / "downloads"))
        monkeypatch.delenv("HF_HUB_OFFLINE", raising=False)
        monkeypatch.delenv("TABPFN_TOKEN", raising=False)
        yield server
        server.shutdown()


def test_weights_are_downloaded_once_and_nothing_else_is_asked(server):
    first = weights.find("v2")
    assert weights.find("v2") == first
    assert first.path.read_bytes() == archive()
    assert server.asked == [f"/Prior-Labs/TabPFN-v2-clf/resolve/main/{first.path.name}"]


def test_releases_are_the_librarys_own_defaults():
    from tabpfn.model_loading import ModelSource

    for name, release in hub.RELEASES.items():
        source = getattr(ModelSource, f"get_classifier_{name}")()
        assert source.repo_id == f"Prior-Labs/{release.repository}"
        assert source.default_filename == release.filename


@pytest.mark.parametrize(
    ("status", "body", "reason"),
    [
        (403, b"", "403"),
        (200, b"<html>Log in to the guest network</html>", "not a whole checkpoint"),
        (200, archive()[:-30], "not a whole checkpoint"),
    ],
    ids=["refused", "captive portal", "cut short"],
)
def test_failed_download_says_why_and_leaves_nothing(server, status, body, reason):
    server.status, server.body = status, body
    with pytest.raises(WeightsUnavailableError, match=reason):
        weights.find("v2")
    assert list(hub.local_path("v2").parent.iterdir()) == []


@pytest.mark.parametrize(("listening", "reason"), [(True, "no answer"), (False, "refused")])
def test_hub_that_is_silent_or_down_is_given_up_on(monkeypatch, listening, reason):
    monkeypatch.setattr(hub, "SILENCE_SECONDS", 0.3)
    with socket.socket() as port:
        port.bind(("127.0.0.1", 0))
        if listening:
            port.listen()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{port.getsockname()[1]}")
        with pytest.raises(WeightsUnavailableError, match=reason):
            weights.find("v2")


def test_offline_mode_asks_nobody(server, monkeypatch):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    with pytest.raises(WeightsUnavailableError, match="HF_HUB_OFFLINE"):
        weights.find("v2")
    assert server.asked == []


def test_v3_is_not_fetched_without_its_licence(server):
    with pytest.raises(WeightsUnavailableError, match=r"licence.*TABPFN_TOKEN"):
        weights.find("v3")
    assert server.asked == []


def test_missing_or_damaged_file_is_named(tmp_path):
    with pytest.raises(WeightsUnavailableError, match=r"absent\.ckpt: No such file"):
        weights.find(str(tmp_path / "absent.ckpt"))
    flipped = tmp_path / "flipped.ckpt"
    flipped.write_bytes(archive().replace(b"first", b"firsu"))
    cut = tiny_checkpoint(tmp_path)
    cut.write_bytes(cut.read_bytes()[:-1])
    for path in (flipped, cut):
        with pytest.raises(WeightsUnavailableError, match=f"{path.name} is damaged"):
            weights.find(str(path))


def test_model_fitted_on_v2_keeps_it_when_the_setting_changes(tmp_path):
    fitted = weights.find("v2")
    for setting in ("v3", str(tiny_checkpoint(tmp_path)), str(tmp_path / "absent.ckpt")):
        assert weights.find_again("v2", fitted.sha256, setting) == fitted


def test_weights_that_changed_on_the_hub_are_refused_until_a_copy_is_given(server, tmp_path):
    fitted = weights.find("v2")
    copy = fitted.path.rename(tmp_path / "copy.ckpt")
    server.body = archive(b"later weights")
    with pytest.raises(WeightsUnavailableError, match="fitted with other"):
        weights.find_again("v2", fitted.sha256, "v2")
    assert weights.find_again("v2", fitted.sha256, str(copy)).path == copy
