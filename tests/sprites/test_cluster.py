"""A real scheduler and real workers on the loopback interface, started as the manual starts them."""

import asyncio
import gc
import socket
from functools import partial

import pytest

from sprue import SprueError
from sprue.api.sprites import cluster, connection, sprites
from tests.pack.kit import contents
from tests.sprites.sheets import draw, instance


def test_a_cluster_that_loses_a_worker_gives_the_same_bytes(
    dask, scheduler, demo_root, tmp_path, monkeypatch
):
    layers = {"hat": "all", "fur": [1, 2]}
    job = partial(sprites, instance(demo_root / "hero.fo3d"), layers=layers, directions=2, fps=3, split=True)
    job(tmp_path / "local", workers=1)

    process, address = scheduler()
    with monkeypatch.context() as patch:
        patch.setattr(cluster, "_SECONDS_WITHOUT_WORKERS", 0.2)
        with pytest.raises(SprueError, match="has no workers"):
            job(tmp_path / "cluster", scheduler=address)

    # Only the first worker is there at first, so it surely has tasks in hand when it is killed.
    first = dask("worker", address, "--no-nanny", "--nthreads", 1)

    def replace_the_worker(done, total):
        if done == 5:
            first.kill()
            dask("worker", address, "--no-nanny", "--nthreads", 2)

    outcome = job(tmp_path / "cluster", scheduler=address, progress=replace_the_worker)
    assert outcome.drawn == 32 and first.poll() is not None
    assert contents(tmp_path / "cluster") == contents(tmp_path / "local")

    art = {"pixel_art": True, "outline": "black", "normals": True, "anims": ["Unarmed:Walk"], "split": False}
    job(tmp_path / "local art", workers=1, **art)
    job(tmp_path / "cluster art", scheduler=address, **art)
    assert contents(tmp_path / "cluster art") == contents(tmp_path / "local art")

    with pytest.raises(SprueError, match="the cluster failed"):
        job(tmp_path / "cut", scheduler=address, progress=lambda done, _: done and process.kill())
    assert job(tmp_path / "cut", workers=1).kept > 0
    assert contents(tmp_path / "cut") == contents(tmp_path / "local")


def test_an_unreachable_scheduler(cube, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "_SECONDS_TO_CONNECT", 0.3)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        for address in (f"tcp://127.0.0.1:{closed.getsockname()[1]}", "tcp://127.0.0.1:port", "no://where"):
            with pytest.raises(SprueError, match=f"cannot reach a Dask scheduler at {address}"):
                draw(cube, tmp_path / "out", scheduler=address)
    assert not (tmp_path / "out").exists()


def test_a_client_that_cannot_connect_is_closed_at_once(monkeypatch):
    """One that is still open closes when it is collected, on any thread, and waits there for its own loop."""
    from distributed import Client

    monkeypatch.setattr(connection, "_examine", lambda *_: asyncio.sleep(0))
    gc.collect()
    with pytest.raises(SprueError) as failure, cluster.connect("tcp://127.0.0.1:port"):
        pass
    clients = [thing for thing in gc.get_objects() if issubclass(type(thing), Client)]
    assert failure.value.__cause__ and {client.status for client in clients} == {"closed"}
