"""Today's structs still read all that a released version could have stored.

`schemas_vN.json` is `schemas.shapes()` at release N. A field may be added with a default, and that is all.
"""

import json
from pathlib import Path

import msgspec
import pytest

from tests.compatibility.schemas import breaks, shape, shapes

RELEASED = {
    f"{file.stem}: {name}": (name, released)
    for file in sorted(Path(__file__).parent.glob("schemas_v*.json"))
    for name, released in json.loads(file.read_text("utf-8")).items()
}


@pytest.mark.parametrize(("name", "released"), RELEASED.values(), ids=RELEASED)
def test_what_a_release_stored_is_still_read(name, released):
    assert [*breaks(released, shapes()[name], name)] == []


@pytest.mark.parametrize(
    ("fields", "array_like", "expected"),
    [
        ([("file", str), ("line", int, 0), ("column", int, 0)], True, []),
        ([("file", str | None), ("line", int, 0)], True, []),
        ([("file", str), ("row", int, 0)], False, ["s.line is gone"]),
        ([("file", str), ("line", int, 1)], False, ["s.line has another default"]),
        ([("file", bytes), ("line", int, 0)], False, ["s.file has another type"]),
        ([("file", str), ("end", int), ("line", int, 0)], False, ["s.end is required"]),
        ([("file", str), ("end", int, 0), ("line", int, 0)], True, ["s has its fields in another order"]),
    ],
)
def test_each_kind_of_break_is_seen(fields, array_like, expected):
    old, new = (
        shape(msgspec.inspect.type_info(msgspec.defstruct("S", each, array_like=array_like)))
        for each in ([("file", str), ("line", int, 0)], fields)
    )
    assert [*breaks(old, new, "s")] == expected
