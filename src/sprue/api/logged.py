"""Gathers what the library logs during one call."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collected_warnings() -> Iterator[list[str]]:
    """Yield a list that receives each warning which this thread logs, once.

    The program's own log handlers get each warning once too. If it has none, nothing is printed.
    """
    logger, thread, silent = logging.getLogger("sprue"), threading.get_ident(), logging.NullHandler()
    warnings: list[str] = []

    def is_new(record: logging.LogRecord) -> bool:
        if record.levelno < logging.WARNING or threading.get_ident() != thread:
            return True
        if new := record.getMessage() not in warnings:
            warnings.append(record.getMessage())
        return new

    logger.addFilter(is_new)
    logger.addHandler(silent)
    try:
        yield warnings
    finally:
        logger.removeFilter(is_new)
        logger.removeHandler(silent)
