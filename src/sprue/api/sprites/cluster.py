"""Runs a sprite job's tasks on a Dask cluster. Workers get the baked models with the job."""

import logging
import threading
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

from sprue.api.sprites import drawing
from sprue.core.digests import digest
from sprue.core.errors import SprueError, UsageError
from sprue.core.workers import Results

_SECONDS_TO_CONNECT = 10
_SECONDS_WITHOUT_WORKERS = 120
_TASKS_PER_THREAD = 3
"""Enough tasks to keep a thread busy, and few enough that finished sheets do not pile up."""

_opened = threading.local()


@contextmanager
def connect(address: str) -> Iterator[Any]:
    """Yield a client of the scheduler at an address such as `tcp://host:8786`."""
    try:
        from distributed import Client
    except ImportError as error:
        raise UsageError("`scheduler` needs Dask", "pip install 'sprue[cluster]'") from error

    class ClosingClient(Client):  # type: ignore[misc]
        def start(self, **options: Any) -> None:
            """Connect, or else close. Left to the collector, closing can deadlock inside a later client."""
            try:
                super().start(**options)
            except BaseException:
                self.close()
                raise

    try:
        client = ClosingClient(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        hint = "start one with `dask scheduler`, and give the address that it prints"
        raise SprueError(f"`scheduler`: cannot reach a Dask scheduler at {address}: {error}", hint) from error
    # Dask logs a traceback for each failure that it also raises, and goes on doing so as it closes.
    log = logging.getLogger("distributed")
    usual = log.propagate, log.handlers
    log.propagate, log.handlers = False, [logging.NullHandler()]
    try:
        with client:
            yield client
    finally:
        log.propagate, log.handlers = usual


def run(client: Any, setup: bytes, tasks: Iterable[bytes]) -> Results:
    """Yield each task with its result, as they finish. Dask does the tasks of a lost worker again."""
    try:
        yield from _run(client, setup, iter(tasks))
    except SprueError:
        raise
    except Exception as error:  # Dask passes on whatever a worker, the scheduler or the network raised
        cause = " ".join(str(error).splitlines()[:3])
        hint = (
            "see that the scheduler runs, and that it and every worker have this Sprue; run again to resume"
        )
        raise SprueError(f"the cluster failed: {type(error).__name__}: {cause}", hint) from error


def _run(client: Any, setup: bytes, tasks: Iterator[bytes]) -> Iterator[tuple[bytes, bytes]]:
    from distributed import wait

    name = digest(setup)
    # Data that is scattered dies with its worker, while the scheduler keeps a task's arguments.
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        job = client.submit(bytes, setup, key=f"sprue-job-{name}")
    running: dict[Any, bytes] = {}
    while True:
        for task in islice(tasks, max(0, _TASKS_PER_THREAD * _threads(client) - len(running))):
            running[client.submit(_draw, name, job, task, key=f"sprue-sheet-{digest(name, task)}")] = task
        if not running:
            return
        try:
            with client.as_current():
                finished = wait(list(running), timeout=5, return_when="FIRST_COMPLETED").done
        except TimeoutError:
            continue
        for future in (future for future in finished if future.status != "lost"):
            yield running.pop(future), future.result()
            future.release()


def _threads(client: Any) -> int:
    """Return how many tasks the cluster can do at once. If it has no worker, wait a while for one."""
    if not client.nthreads():
        logging.getLogger("sprue").info("Waiting for a worker to join the scheduler")
        try:
            client.wait_for_workers(1, timeout=_SECONDS_WITHOUT_WORKERS)
        except TimeoutError as error:
            hint = "start one with `dask worker ADDRESS`"
            raise SprueError(f"the scheduler at {client.scheduler.address} has no workers", hint) from error
    return max(1, sum(client.nthreads().values()))


def _draw(name: str, setup: bytes, task: bytes) -> bytes:
    """Do a task on a worker. Each thread keeps its own copy of the job, since instances have no locks."""
    if getattr(_opened, "name", None) != name:
        _opened.work, _opened.name = drawing.start(setup), name
    return bytes(_opened.work(task))
