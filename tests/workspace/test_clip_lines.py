"""`Clips` and `Event` lines are added, changed and removed with no other byte touched."""

import pytest

from sprue.core.errors import SprueError
from sprue.workspace.clip_lines import ClipLines
from sprue.workspace.project import Project
from sprue.workspace.workspace import Workspace


@pytest.fixture
def lines_of(tmp_path):
    def make(text, dialect=None, path="a.fo3d", template=b""):
        (tmp_path / path).parent.mkdir(exist_ok=True)
        (tmp_path / path).write_bytes(text)
        (tmp_path / "TEMPLATE_t.fo3d").write_bytes(template)
        return ClipLines(Workspace(Project(tmp_path, dialect)).baker, path)

    return make


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (b"", b"Clips c.bvh\n"),
        (b"Model m.glb", b"Model m.glb\nClips c.bvh\n"),
        (b"# a\r\nModel m.glb # b\r\nScale 2\r\n", b"# a\r\nModel m.glb # b\r\nClips c.bvh\r\nScale 2\r\n"),
        (b"Model m.glb\n\nClips b.bvh\n\nScale 2\n", b"Model m.glb\n\nClips b.bvh\nClips c.bvh\n\nScale 2\n"),
        (
            b"Model m.glb\nInclude TEMPLATE_t.fo3d\nScale 2\n",
            b"Model m.glb\nInclude TEMPLATE_t.fo3d\nClips c.bvh\nScale 2\n",
        ),
        (b"\xef\xbb\xbfModel m.glb\n", b"\xef\xbb\xbfModel m.glb\nClips c.bvh\n"),
        (b"Model m.glb # \xcb\xe8\xf1\xe0\n", b"Model m.glb # \xcb\xe8\xf1\xe0\nClips c.bvh\n"),
    ],
)
def test_a_library_comes_after_the_others_or_else_after_the_mesh(lines_of, before, after):
    assert lines_of(before, template=b"Clips b.bvh\n").add_library("c.bvh") == {"a.fo3d": after}


@pytest.mark.parametrize(
    "text",
    [
        b"Model m.glb Scale\n2\n",
        b"Model m.glb StopParsing\nx\n",
        b"Model m.glb StopParsing\nContinueParsing\n",
    ],
)
def test_a_new_line_splits_no_statement_and_is_not_skipped(lines_of, text):
    assert lines_of(text, "legacy").add_library("c.bvh") == {"a.fo3d": b"Clips c.bvh\n" + text}


def test_a_path_starts_at_the_description_and_is_quoted_if_it_must_be(lines_of):
    files = lines_of(b"", path="people/a.fo3d").add_library("Clips [1]/#2/*.fbx")
    assert files == {"people/a.fo3d": b'Clips "../Clips [1]/#2/*.fbx"\n'}


def test_an_event_joins_those_of_its_clip(lines_of):
    lines = lines_of(b"Event Walk step 0\nEvent Run step 0\n")
    after = b'Event Walk step 0\nEvent walk "left; foot" 0.3333\nEvent Run step 0\n'
    assert lines.add_event("walk", "left; foot", 1 / 3) == {"a.fo3d": after}


def test_an_event_changes_where_it_is_written(lines_of):
    lines = lines_of(b"Include TEMPLATE_t.fo3d\n", template=b"\tEvent  Walk  step  .50  # left\r\nScale 2")
    [event] = lines.events
    assert lines.move_event(event, 0.25) == {
        "TEMPLATE_t.fo3d": b"\tEvent  Walk  step  0.25  # left\r\nScale 2"
    }
    assert lines.rename_event(event, "a") == {"TEMPLATE_t.fo3d": b"\tEvent  Walk  a  .50  # left\r\nScale 2"}
    assert lines.remove([event]) == {"TEMPLATE_t.fo3d": b"\t# left\r\nScale 2"}


@pytest.mark.parametrize("name", ["", "a\nScale 9", "%name%", "a\0"])
def test_a_name_that_would_be_misread_is_refused(lines_of, name):
    with pytest.raises(SprueError, match="description"):
        lines_of(b"").add_event("Walk", name, 0)


def test_what_an_include_sets_is_left_alone(lines_of):
    lines = lines_of(b"Include TEMPLATE_t.fo3d when 0.5\n", template=b"Event Walk step %when%\n")
    with pytest.raises(SprueError, match="comes from a %name%"):
        lines.move_event(lines.events[0], 0.1)


def test_the_engines_dialect_takes_neither_line(lines_of):
    with pytest.raises(SprueError, match="Clips is Sprue's own"):
        lines_of(b"", "fonline").add_library("c.bvh")
