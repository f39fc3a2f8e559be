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


@pytest.mark.parametrize(
    ("before", "doomed", "after"),
    [
        ("RotX 1\r\n  RotY 2 \r\nRotZ 3", [1], "RotX 1\r\nRotZ 3"),
        ("RotX 1\nRotY 2", [1], "RotX 1\n"),
        ("  RotX 1  RotY 2 RotZ 3\n", [0], "  RotY 2 RotZ 3\n"),
        ("RotX 1  RotY 2 RotZ 3 # why\n", [1], "RotX 1 RotZ 3 # why\n"),
        ("RotX 1 RotY 2 RotZ 3\n# end\n", [0, 1, 2], "# end\n"),
        ("RotX 1 RotY 2 RotZ 3\n", [0, 2], "RotY 2\n"),
        ("\tRotX 1  ; шлем\n", [0], "\t; шлем\n"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1251", "utf-16"])
def test_a_deleted_statement_takes_an_emptied_line_along(before, doomed, after, encoding):
    data = before.encode(encoding)
    editor = Editor("x.fo3d", data)
    for index in doomed:
        editor.delete(parse(data).statements[index])
    assert editor.result() == after.encode(encoding)


def test_a_comment_can_go_with_the_last_words_of_its_line():
    data = b"RotX 1  # one\nRotY 2 RotZ 3  # two\n"
    editor = Editor("x.fo3d", data)
    for statement in parse(data).statements[:2]:
        editor.delete(statement, with_comment=True)
    assert editor.result() == b"RotZ 3  # two\n"


@pytest.mark.parametrize(
    ("before", "after"),
    [(b"", b"A\nB\nC\n"), (b"# x", b"# x\nA\nB\nC\n"), (b"# x\r\n", b"# x\r\nA\r\nB\r\nC\r\n")],
)
def test_lines_are_appended_in_order_with_the_line_ends_of_the_file(before, after):
    editor = Editor("x.fo3d", before)
    editor.append_line("A\nB")
    editor.append_line("C")
    assert editor.result() == after


@pytest.mark.parametrize(
    ("before", "old", "after"),
    [
        ("RotX 1 ;  a b \n", "a b", "RotX 1 ;  c \n"),
        ("RotX 1\n", "", "RotX 1  # c\n"),
        ("RotX 1 #", "", "RotX 1 # c"),
    ],
)
def test_a_comment_is_read_and_replaced(before, old, after):
    editor, source = Editor("x.fo3d", before.encode()), parse(before).statements[0].source
    assert editor.comment(source) == old
    editor.set_comment(source, "c")
    assert editor.result() == after.encode()
