import http.client
import signal
import socket
import subprocess
import sys
from contextlib import closing
from urllib.parse import urlsplit

import pytest

from sprue.workbench.launch import listen
from tests.support import run_sprue, write_tree
from tests.workbench.driver import PATIENCE, serving

UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}
SOCKETS = ["/session", "/_nicegui_ws/socket.io/?EIO=4&transport=websocket"]


@pytest.fixture(scope="module")
def port(demo_root):
    with serving(demo_root) as server:
        yield urlsplit(server.address).port


def status(port, path, **headers):
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=PATIENCE)) as connection:
        connection.request("GET", path, headers=headers | (UPGRADE if path in SOCKETS else {}))
        return connection.getresponse().status


def test_it_listens_on_loopback_only():
    with listen(0) as listener:
        assert listener.getsockname()[0] == "127.0.0.1"


@pytest.mark.parametrize("name", ["127.0.0.1", "localhost"])
def test_its_own_page_is_answered(port, name):
    own = {"Host": f"{name}:{port}", "Origin": f"http://{name}:{port}"}
    assert [status(port, path, **own) for path in ("/", "/web/keys.js", "/session")] == [200, 200, 101]


@pytest.mark.parametrize("path", ["/", "/web/keys.js", *SOCKETS])
def test_a_foreign_host_or_origin_is_refused(port, path):
    for host in (f"other.example:{port}", f"localhost.other.example:{port}", "127.0.0.1:1"):
        assert status(port, path, Host=host, Origin=f"http://{host}") == status(port, path, Host=host) == 403
    for origin in ("http://other.example", "null", "http://127.0.0.1:1", f"https://127.0.0.1:{port}"):
        assert status(port, path, Origin=origin) == 403


@pytest.mark.parametrize("path", ["/hero.fo3d", "/web/../server.py", "/web/%2e%2e/server.py"])
def test_no_file_but_the_pages_own_is_served(port, path):
    assert status(port, path) == 404


def test_a_port_in_use_is_told(demo_root):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = run_sprue("workbench", demo_root, "--no-browser", "--port", taken.getsockname()[1])
    assert result.returncode == 1 and "--port" in result.stderr


def test_a_wrong_root_is_told_in_the_terminal(tmp_path):
    assert "not a folder" in run_sprue("workbench", tmp_path / "nowhere").stderr
    assert "sprue.toml" in run_sprue("workbench", write_tree(tmp_path, {"sprue.toml": "[x"})).stderr


def test_without_the_extra_it_says_how_to_install_it(demo_root):
    script = "import sys; sys.modules['nicegui'] = sys.modules['watchfiles'] = None\n"
    script += "from sprue.cli import main; main()"
    command = [sys.executable, "-c", script, "workbench", demo_root]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (
        result.returncode == 1 and '"sprue[workbench]"' in result.stderr and "Traceback" not in result.stderr
    )


@pytest.mark.skipif(sys.platform == "win32", reason="Windows cannot send Ctrl-C to one process")
def test_ctrl_c_stops_it_quietly_and_nothing_is_left_behind(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with serving(tmp_path) as server:
        assert status(urlsplit(server.address).port, "/") == 200
        server.process.send_signal(signal.SIGINT)
        assert server.process.wait(PATIENCE) in (0, 130)
    assert server.errors == "" and list(tmp_path.iterdir()) == []
