"""Each way to lose or mistake a cluster gives one message with its own advice, and no other output."""

import http.server
import os
import re
import signal
import socket
import subprocess
import sys
import threading
import time

import pytest

WORKER = "--no-nanny", "--nthreads", 1
NOTICES = "Compiling kernels", "Waiting for a worker", "60 outfits"
OTHER_INSTALLS = {
    "has no Sprue": "import sys; sys.modules['sprue'] = None",
    "has another version of Sprue": "from sprue.core import digests; digests.code_digest = lambda: 'other'",
    "has distributed 2020.1, and": "differ(distributed='2020.1')",
    "has Python 3.9, and": "differ(python='3.9.1.final.0')",
}
"""By what the message must say, code that makes a real process answer as another install does."""
DIFFER = """
def differ(**packages):
    from distributed import versions
    usual = versions.get_package_info
    versions.get_package_info = lambda names: usual(names) | packages
"""


@pytest.fixture
def refusal(cube, tmp_path):
    """Runs a job of 60 sheets with some waits shortened, and returns its only two lines: error and hint."""

    def run(address, after_the_first_sheet=None, **seconds):
        waits = "".join(f"cluster._SECONDS_{name.upper()} = {value}; " for name, value in seconds.items())
        script = f"from sprue.api.sprites import cluster; from sprue.cli import main; {waits}main()"
        outfits = "--in-place", "--layer", "1=" + ",".join(map(str, range(60)))
        command = [sys.executable, "-c", script, "sprites", cube, *outfits, "-o", tmp_path / "out"]
        with subprocess.Popen([*command, "--scheduler", address], stderr=subprocess.PIPE, text=True) as job:
            if after_the_first_sheet:
                while job.poll() is None and not any(tmp_path.glob("out/*.json")):
                    time.sleep(0.005)
                after_the_first_sheet()
            lines = [line for line in job.stderr.read().splitlines() if line and not line.startswith(NOTICES)]
        assert job.returncode == 1 and [line[:7] for line in lines] == ["error: ", "  hint:"], "\n".join(
            lines
        )
        return lines

    values = "".join(f"Value {value} Root MoveY 1\n" for value in range(1, 60))
    cube.write_text(f"Model cube.glb\nAnim 1 3 ModelFile Walk\nLayer 1\n{values}")
    return run


@pytest.mark.parametrize("stop", ["SIGKILL", "SIGINT", "SIGSTOP"])
@pytest.mark.skipif(os.name == "nt", reason="Windows has no such signals")
def test_a_scheduler_that_is_killed_or_closed_or_hangs(dask, scheduler, refusal, stop):
    process, address = scheduler(first="import signal; signal.signal(2, signal.default_int_handler)")
    dask("worker", address, *WORKER)
    error, hint = refusal(address, lambda: process.send_signal(signal.Signals[stop]), to_answer=5)
    assert f"the scheduler at {address} was lost" in error and "run again" in hint and "Sprue" not in hint


def test_the_last_worker_is_lost(dask, scheduler, refusal):
    from distributed import Client

    _, address = scheduler()
    worker = dask("worker", address, *WORKER)
    with Client(address, set_as_default=False) as client:
        client.wait_for_workers(1)
    error, hint = refusal(address, worker.kill, without_workers=1)
    assert "has no workers left" in error and f"`dask worker {address}`" in hint


def test_a_sheet_that_kills_its_worker(dask, scheduler, refusal):
    _, address = scheduler(
        first="import dask; dask.config.set({'distributed.scheduler.allowed-failures': 0})"
    )
    dying = "import os; from sprue.api.sprites import drawing; drawing.start = lambda setup: os._exit(9)"
    for _ in range(2):
        dask("worker", address, *WORKER, first=dying)
    error, hint = refusal(address)
    assert "workers died" in error and "more memory" in hint


@pytest.mark.parametrize("who", ["scheduler", "worker"])
@pytest.mark.parametrize("fault", OTHER_INSTALLS)
def test_another_install(dask, scheduler, refusal, tmp_path, who, fault):
    other = DIFFER + OTHER_INSTALLS[fault]
    _, address = scheduler(first=other if who == "scheduler" else "")
    if who == "worker":
        dask("worker", address, *WORKER, first=other)
    error, hint = refusal(address)
    assert re.match(rf"error: the {who} at tcp://127.0.0.1:\d+ {fault}", error)
    assert (
        "same checkout" if "Sprue" in fault else "with Python 3.{1} and".format(*sys.version_info)
    ) in hint
    assert not (tmp_path / "out").exists()


def test_the_address_of_a_worker(dask, scheduler, refusal):
    from distributed import Client

    _, address = scheduler()
    dask("worker", address, *WORKER)
    with Client(address, set_as_default=False) as client:
        client.wait_for_workers(1)
        [worker] = client.nthreads()
    error, hint = refusal(worker)
    assert "is a Dask worker" in error and "'Scheduler at'" in hint


def test_a_port_of_another_program(refusal):
    class Refusing(http.server.BaseHTTPRequestHandler):
        def handle(self):
            self.wfile.write(b"HTTP/1.1 400 Bad Request\r\n\r\n")

    with (
        http.server.HTTPServer(("127.0.0.1", 0), Refusing) as web,
        socket.create_server(("127.0.0.1", 0)) as mute,
    ):
        threading.Thread(target=web.serve_forever, daemon=True).start()
        for listener in (web.socket, mute):
            error, hint = refusal(f"tcp://127.0.0.1:{listener.getsockname()[1]}", to_connect=1)
            assert "the port is open" in error and "'Scheduler at'" in hint
        web.shutdown()


def test_a_closed_port(refusal):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        error, hint = refusal(f"tcp://127.0.0.1:{closed.getsockname()[1]}", to_connect=1)
    assert "cannot reach" in error and "start one with `dask scheduler`" in hint
