import gzip
import hashlib
import socket
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from strate import DataError
from strate.data import download
from strate.data.sources import open_dataset
from tests.data.files import tiny_mnist

FILES = tiny_mnist()
REAL_DIGESTS = download.DOWNLOADS["mnist"].digests


class Mirror(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.asked.append(self.path)
        content = self.server.files.get(self.path)
        self.send_response(200 if content else 404)
        self.end_headers()
        self.wfile.write(content or b"")

    def log_message(self, *_):
        pass


@pytest.fixture
def closed_port():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}"


@pytest.fixture(autouse=True)
def server(monkeypatch, tmp_path, closed_port):
    """Makes `mnist` a tiny data set, whose first mirror is down and whose second is this."""
    with HTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.asked = []
        server.files = {f"/mnist/{name}.gz": gzip.compress(data) for name, data in FILES.items()}
        mirrors = (closed_port, f"http://127.0.0.1:{server.server_port}/mnist")
        digests = tuple(hashlib.sha256(FILES[name]).hexdigest() for name in download.FILES)
        monkeypatch.setitem(download.DOWNLOADS, "mnist", download.Download(mirrors, digests))
        monkeypatch.setenv("STRATE_CACHE", str(tmp_path))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("STRATE_MIRROR", raising=False)
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_each_file_is_fetched_once_and_again_if_it_rots(server, tmp_path):
    for _ in range(2):
        assert len(open_dataset("mnist").read().X) == 30
    assert sorted(server.asked) == sorted(server.files)
    (tmp_path / "mnist" / download.FILES[2]).write_bytes(b"rot")
    assert len(open_dataset("mnist").read().X) == 30
    assert len(server.asked) == 5


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (gzip.compress(b"other"), "checksum"),
        (gzip.compress(b"other")[:-5], "checksum"),
        (b"<html>Log in</html>", "checksum"),
        (None, "answered 404"),
    ],
    ids=["other", "cut", "page", "absent"],
)
def test_a_wrong_file_is_not_kept(server, tmp_path, content, message):
    server.files[f"/mnist/{download.FILES[0]}.gz"] = content
    with pytest.raises(DataError, match=message):
        open_dataset("mnist")
    assert not list((tmp_path / "mnist").iterdir())


def test_offline_the_message_says_to_give_a_folder(server, closed_port, monkeypatch):
    monkeypatch.setenv("STRATE_MIRROR", closed_port)
    with pytest.raises(DataError, match=r"(?s)no connection.*strate train path/to/mnist"):
        open_dataset("mnist")
    assert not server.asked


def test_the_digests_are_those_of_mnist(shared_data):
    for name, digest in zip(download.FILES, REAL_DIGESTS, strict=True):
        content = gzip.decompress((shared_data / "mnist" / f"{name}.gz").read_bytes())
        assert hashlib.sha256(content).hexdigest() == digest
