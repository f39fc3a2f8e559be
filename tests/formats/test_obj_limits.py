"""An OBJ file is counted before it is parsed. The counts are exact, however the file is written."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sprue.core import limits
from sprue.core.errors import LimitError
from tests.formats.reading import SAVED_AS, read, refusal

POINTS = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0.5 2 0\nv 0 1 0\n"
FAULTY = "v one two three\n"
"""A line that the parser refuses. A file that starts with it can meet a limit only before it is parsed."""
TRIANGLES = {
    "f 1 2 3": 1,
    "  f  1 2 3 4  ": 2,
    "f -5/ -4/ -3/ -2/ -1/": 3,
    "f 1 2 3 # a comment of 4 5": 1,
    "f 1 2 3#4 5": 1,
    "f 1 2 \\\n 3 4 \\ # a comment\n5": 3,
    "f\\\n1 2 3": 1,
    "f 1 2": 0,
    "l 1 2 3 4": 0,
    "# f 1 2 3": 0,
    "fo 1 2 3": 0,
    "usemtl \\\nf 1 2 3": 0,
    "": 0,
}


def assert_counted(name, count, text, save=str.encode):
    """The text loads when the limit `name` is `count`, and is refused unparsed when it is one less."""
    limit = getattr(limits, name)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(limits, name, limit._replace(most=count))
        asset = read("a.obj", save(text))
        patch.setattr(limits, name, limit._replace(most=count - 1))
        with pytest.raises(LimitError, match=f": {count:,} is past the limit of .* {limit.what}"):
            read("a.obj", save(FAULTY + text))
    return asset


@given(st.lists(st.sampled_from([*TRIANGLES])), st.sampled_from([*SAVED_AS]))
def test_triangles_are_counted_however_faces_are_written(lines, saved_as):
    count = sum(map(TRIANGLES.get, lines))
    asset = assert_counted("TRIANGLES", count, POINTS + "\n".join(lines), SAVED_AS[saved_as])
    assert asset.triangle_count == count


@pytest.mark.parametrize("saved_as", ["crlf", "cr", "tabs"])
def test_statements_that_straddle_the_blocks_of_a_long_file_stay_whole(saved_as):
    text = POINTS + f"f 1 \\ #{'.' * 333}\n2 \\\n3 4\n" * 2000
    assert assert_counted("TRIANGLES", 4000, text, SAVED_AS[saved_as]).triangle_count == 4000
    assert "line 6006: 'x' is not a corner" in refusal("a.obj", SAVED_AS[saved_as](text + "f 1 2 x"))


@pytest.mark.parametrize(
    ("statements", "count"),
    [
        ("f;f;g A;f;g B;g C;f", 3),
        ("o A;f;g B;f;v 0 0 0;f;o C;o D;f;o E", 2),
        ("o A;f;o;g B;f;g C;f", 3),
        ("o # unnamed;f;g B;f;g C;f 1 2", 2),
        ("o A;" + "g B;f;" * 15_000 + "o C;f", 2),
    ],
    ids=lambda value: str(value)[:24],
)
def test_nodes_are_counted(statements, count):
    text = POINTS + "\n".join("f 1 2 3" if line == "f" else line for line in statements.split(";"))
    assert len(assert_counted("NODES", count, text).drawables) == count


def test_libraries_are_counted_once_each():
    text = "mtllib a.mtl b.mtl\n" + POINTS + " mtllib a.mtl\n# mtllib c.mtl\nmtllib\tmy kit.mtl\nf 1 2 3"
    assert assert_counted("OBJ_LIBRARIES", 3, text).triangle_count == 1


@pytest.mark.parametrize(
    ("ending", "words"),
    [
        (lambda: " v\t0 0 0\n" * 4_000_000, "a.obj: 4,000,006 is past the limit of 4,000,000 vertices"),
        (lambda: ("f" + " 1" * 102 + "\n") * 40_001, "4,000,100 is past the limit of 4,000,000 triangles"),
        (lambda: "\r" * 16_000_000, "past the limit of 16,000,000 lines"),
        (lambda: "l" + " 1 2 3 4 \\\n" * 200_000, "a.obj:7: "),
    ],
    ids=["vertices", "triangles", "lines", "statement"],
)
def test_a_limit_that_is_passed_at_the_end_is_met_before_the_first_line_is_parsed(ending, words):
    assert words in refusal("a.obj", FAULTY + POINTS + ending())
