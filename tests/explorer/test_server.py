import json
import signal
import subprocess
import sys
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from strate.cli import main
from strate.explorer.limits import MAX_TABS

UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}


def status(url, path="/", **headers):
    with closing(HTTPConnection(urlsplit(url).netloc)) as connection:
        connection.request("GET", path, headers=headers)
        return connection.getresponse().status


def socket_to(url, origin):
    return connect(f"ws://{urlsplit(url).netloc}/socket", origin=origin, proxy=None)


def test_only_the_page_is_served_and_only_to_this_computer(explorer):
    assert explorer.url.startswith("http://127.0.0.1:")
    assert status(explorer.url) == status(explorer.url, Host="localhost:1") == 200
    assert status(explorer.url, Host="localhost.example") == 403
    assert status(explorer.url, Origin="http://other.example") == 403
    assert status(explorer.url, "/../server.py") == 404


@pytest.mark.parametrize("origin", [None, "null", "http://other.example", "http://127.0.0.1:1"])
def test_the_socket_refuses_other_origins(explorer, origin):
    with pytest.raises(InvalidStatus, match="403"), socket_to(explorer.url, origin):
        pass


@pytest.mark.parametrize(("host", "expected"), [("other.example", 403), ("localhost", 101)])
def test_the_socket_refuses_other_hosts(explorer, host, expected):
    headers = {"Host": host, "Origin": f"http://{host}", **UPGRADE}
    assert status(explorer.url, "/socket", **headers) == expected


def test_one_tab_too_many_is_told_so(serving):
    with serving() as explorer, ExitStack() as tabs:
        greetings = [
            json.loads(tabs.enter_context(socket_to(explorer.url, explorer.url[:-1])).recv())
            for _ in range(MAX_TABS + 1)
        ]
    assert all("result" in greeting for greeting in greetings[:-1])
    assert greetings[-1] == {"refusal": {"key": "tabs", "values": {"most": MAX_TABS}}}


def test_a_port_in_use_is_named(explorer, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(["explore", "--no-browser", "--port", str(urlsplit(explorer.url).port)])
    assert "is in use" in capsys.readouterr().err


def test_the_command_serves_until_interrupted():
    command = [sys.executable, "-m", "strate", "explore", "--port", "0", "--no-browser"]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        # A shell starts background jobs, such as a test run, deaf to Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as server:
        try:
            assert status(server.stdout.readline().split()[4]) == 200
        finally:
            server.send_signal(signal.SIGINT)
        assert "Traceback" not in server.communicate()[1]
    assert server.returncode == 130
