import pytest

from sprue.core.errors import SprueError
from sprue.fo3d import Editor, set_link_fields
from tests.fo3d.texts import parse, tree_of

HAT = "Layer 1 Value 1 Attach hat.obj"


def edited(text, fields, files=None):
    description = parse(text, files)
    changed = set_link_fields(tree_of(text, files), description, description.links[0], fields)
    return {path: data.decode() for path, data in changed.items()}


@pytest.mark.parametrize(
    ("before", "fields", "after"),
    [
        (
            "  Link   Head\tMoveX 1 # note",
            {"MoveX": -0.25, "Link": "Hand"},
            "  Link   Hand\tMoveX -0.25 # note",
        ),
        (" ; note\r\nValue 2", {"RotY": 90}, " RotY 90 ; note\r\nValue 2"),
        (" MoveX 1\nMoveX+ 2 RotX 3", {"MoveX": 5}, " MoveX 1\nMoveX+ 2 MoveX 5 RotX 3"),
        (" Scale 2", {"ScaleX": 3, "ScaleY": 3, "ScaleZ": 3}, " Scale 3"),
        (" Scale 2", {"ScaleY": 3}, " Scale 2 ScaleY 3"),
        (" Link A RotX 1 Link B", {"Link": ""}, " RotX 1"),
    ],
)
def test_a_field_is_written_where_it_is_set(before, fields, after):
    assert edited(HAT + before, fields) == {"x.fo3d": HAT + after}


def test_an_unchanged_value_keeps_its_spelling():
    assert edited(HAT + " MoveX 0x2 RotY 0.10f", {"MoveX": 2, "RotY": 0.1, "Speed": 0}) == {}


def test_a_template_is_edited_but_not_its_placeholders():
    text, files = "Include TEMPLATE_t.fo3d turn 9", {"TEMPLATE_t.fo3d": HAT + " RotY %turn% MoveX 1"}
    assert edited(text, {"MoveX": 2}, files) == {"TEMPLATE_t.fo3d": HAT + " RotY %turn% MoveX 2"}
    with pytest.raises(SprueError, match="RotY comes from a %name%"):
        edited(text, {"RotY": 1}, files)


@pytest.mark.parametrize(
    "fields", [{"Link": "A\nModel b"}, {"Link": 1}, {"MoveX": float("nan")}, {"MoveX": "1"}, {"Move": 1}]
)
def test_what_a_description_cannot_say_is_refused(fields):
    with pytest.raises(SprueError):
        edited(HAT, fields)


def test_a_statement_is_commented_out_and_its_neighbours_stay_live():
    data = b"  Scale 2 Subset 1 Speed 3\r\nRotX 1"
    editor = Editor("x.fo3d", data)
    editor.comment_out(parse(data).statements[1], "obsolete")
    editor.insert_line(3, "RotY 2")
    assert editor.result() == b"  Scale 2 # obsolete: Subset 1 \r\n  Speed 3\r\nRotX 1\r\nRotY 2\r\n"


def test_a_name_that_the_files_encoding_cannot_spell_is_refused():
    with pytest.raises(SprueError, match="cp1252"):
        edited(f"{HAT} # tête".encode("cp1252"), {"Link": "Рука"})
