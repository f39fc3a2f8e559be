"""Copies and selects arrays of records as plain bytes, which is several times as fast as NumPy's own way."""

import numpy as np

from sprue.core.arrays import Array


def copied(records: Array) -> Array:
    """Return a writable copy."""
    return np.ndarray(records.shape, records.dtype, bytearray(records.tobytes()))


def overwrite(records: Array, values: Array) -> None:
    """Give contiguous records the bytes of as many others."""
    records.view(np.uint8)[...] = values.view(np.uint8)


def taken(records: Array, which: Array, blank: Array | None = None) -> Array:
    """Return some rows, in this order. Each -1 among `which` stands for the row `blank`, or for zeros."""
    rows = (
        records.take(which, 0) if len(records) else np.zeros((len(which), *records.shape[1:]), records.dtype)
    )
    if rows.size and len(new := np.flatnonzero(which < 0)):
        content = 0 if blank is None else np.frombuffer(blank.tobytes(), np.uint8)
        rows.view(np.uint8).reshape(len(which), -1)[new] = content
    return rows


def widened(records: Array, blank: Array) -> Array:
    """Return (n, m) records with one more column, which holds the record `blank`."""
    wider = np.empty((len(records), records.shape[1] + 1), records.dtype)
    octets, size = wider.view(np.uint8), records.itemsize
    octets[:, :-size], octets[:, -size:] = records.view(np.uint8), np.frombuffer(blank.tobytes(), np.uint8)
    return wider
