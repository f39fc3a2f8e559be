"""Connects to a Dask scheduler, and says exactly what is wrong with an address or an installation."""

import asyncio
import logging
import socket
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

from sprue.core.digests import code_digest
from sprue.core.errors import SprueError, UsageError

_SECONDS_TO_CLOSE = 2
_LOGGERS = "distributed", "distributed.client", "distributed.gc"
"""The loggers of a client to which Dask gives a handler."""
_RIGHT_ADDRESS = "give the address that `dask scheduler` prints after 'Scheduler at', as tcp://host:8786"


@contextmanager
def open_client(address: str, seconds: float) -> Iterator[Any]:
    """Yield a client of the scheduler at an address, which has `seconds` to answer."""
    try:
        from distributed import Client
    except ImportError as error:
        raise UsageError("`scheduler` needs Dask", 'run pip install "sprue[cluster]"') from error

    class ClosingClient(Client):  # type: ignore[misc]
        def start(self, **options: Any) -> None:
            """Connect, or else close. Left to the collector, closing can deadlock inside a later client."""
            try:
                super().start(**options)
            except BaseException:
                self.close()
                raise

        def close(self, timeout: float = _SECONDS_TO_CLOSE) -> None:
            """Close, even if the scheduler is gone or hangs."""
            with suppress(OSError):
                super().close(timeout)
            self.status = "closed"

    with _quiet_loop() as runner:
        try:
            runner.run_sync(_examine, address, seconds)
            client = ClosingClient(address, loop=runner.loop, timeout=seconds, set_as_default=False)
        except SprueError:
            raise
        except Exception as error:  # what another program answers can make Dask raise anything
            raise _unreachable(address, error) from error
        with closing(client):
            yield client


def refuse_other_versions(who: str, versions: dict[str, Any]) -> None:
    """Refuse a scheduler or a worker with another Python or Dask, which may misread our pickles."""
    from distributed.versions import get_versions

    ours, theirs = _versions(get_versions()), _versions(versions)
    for mine, other in zip(ours, theirs, strict=True):
        if mine != other:
            hint = f"run the scheduler and every worker with {' and '.join(ours)}"
            raise SprueError(f"{who} has {other}, and this program has {mine}", hint)


def refuse_other_sprue(who: str, answer: object) -> None:
    """Refuse a scheduler or a worker by its answer to `code_digest`, which may be an exception."""
    if answer != code_digest() and not isinstance(answer, OSError):  # that one has gone meanwhile
        # A worker's exception may arrive as a plain one, with the original in its text.
        has = "has no Sprue" if "ModuleNotFoundError" in repr(answer) else "has another version of Sprue"
        hint = 'install the same checkout there with pip install ".[cluster]", and start it again'
        raise SprueError(f"{who} {has}", hint)


def _versions(answer: dict[str, Any]) -> tuple[str, str]:
    major, minor, *_ = answer["packages"]["python"].split(".")
    return f"Python {major}.{minor}", f"distributed {answer['packages']['distributed']}"


async def _examine(address: str, seconds: float) -> None:
    """Refuse what is no scheduler of our Python and Dask. A client might fail there before it could ask."""
    from distributed import Security, rpc

    arguments = Security().get_connection_args("client")
    async with (
        asyncio.timeout(seconds + 1),
        rpc(address, timeout=seconds, connection_args=arguments) as server,
    ):
        kind, versions = (await server.identity())["type"], await server.versions()
    if kind in ("Worker", "Nanny"):
        raise SprueError(f"`scheduler`: {address} is a Dask worker, not a scheduler", _RIGHT_ADDRESS)
    refuse_other_versions(f"the scheduler at {address}", versions)


def _unreachable(address: str, error: Exception) -> SprueError:
    """Return why there was no answer. Dask gives the same error for a closed port and another program's."""
    from distributed.comm import get_address_host_port

    try:
        socket.create_connection(get_address_host_port(address), _SECONDS_TO_CLOSE).close()
    except OSError as refusal:
        cause = refusal.strerror or "there is no answer"
        hint = "start one with `dask scheduler`, and give the address that it prints"
    except (ValueError, OverflowError):
        cause, hint = "that is not a scheduler's address", _RIGHT_ADDRESS
    else:
        cause, hint = f"the port is open, but does not answer as one ({type(error).__name__})", _RIGHT_ADDRESS
    return SprueError(f"`scheduler`: cannot reach a Dask scheduler at {address}: {cause}", hint)


@contextmanager
def _quiet_loop() -> Iterator[Any]:
    """Run an event loop for Dask, and silence Dask until that has stopped.

    Dask logs a traceback for each failure that it also raises, even while it closes.
    """
    from distributed.utils import LoopRunner

    runner, logs = LoopRunner(), [*map(logging.getLogger, _LOGGERS)]
    usual = [(log.propagate, log.handlers) for log in logs]
    for log in logs:
        log.propagate, log.handlers = False, [logging.NullHandler()]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", module="distributed")
        runner.start()
        try:
            yield runner
        finally:
            runner.stop()
            for log, settings in zip(logs, usual, strict=True):
                log.propagate, log.handlers = settings
