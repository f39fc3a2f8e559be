"""A rebake gives what a cold bake gives, and skips the work that an edit leaves alone."""

import os
import random
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path
from unittest import mock

import pytest

import sprue
from fuzz.samples import flag
from sprue.api.bake import bake
from sprue.baking.mesh_store import MeshStore
from sprue.core import limits
from sprue.core.errors import ContentError
from sprue.fo3d import Parser
from sprue.formats.gltf_writer import write_glb
from tests.pack.kit import TRIANGLE, contents, png
from tests.support import write_tree

BODY = write_glb(flag())
TEXTS = {
    "a.fo3d": "Model body.glb\nAnim 1 1 ModelFile Wave\nInclude TEMPLATE_gear.fo3d bone Tip layer 1\n"
    "Include TEMPLATE_gear.fo3d bone Pole layer 2\nLayer 3 Value 1 Attach child.fo3d Link Tip\n",
    "b.fo3d": "# Another wearer\nModel body.glb Anim 1 3 moves.glb Wave AnimLayerValue 1 3 5 1\n"
    "Include TEMPLATE_gear.fo3d bone Tip layer 1\n",
    "child.fo3d": "Model p0.obj\nScale 0.5\n",
    "TEMPLATE_gear.fo3d": """Layer %layer%
Value 1 Attach p0.obj Link %bone% MoveX 0.5
Value 2 Attach p1.obj Link %bone% Mesh Blade Texture 0 blue.png
Value 3 Attach p2.obj Link Tip DisableMesh Blade-Blade
Value 4 Attach moves.glb
Value 5 Root Cut p2.obj 0 All - - - DisableLayer 7-8
Value 6 Attach p1.obj Link Pole Texture 0 Parent
""",
}
OTHERS = {
    "body.glb": BODY,
    "moves.glb": BODY,
    "p0.obj": "mtllib p0.mtl\nusemtl M\n" + TRIANGLE.format(1),
    "p0.mtl": "newmtl M\n",
    "p1.obj": TRIANGLE.format(1),
    "p2.obj": TRIANGLE.format(1),
    "blue.png": png(9),
    "crest.png": png(8),
}
LINES = [
    "Layer 4 Value 1 Attach p1.obj Link Tip",
    "Layer 4 Value 2 Attach P2.obj Link Tip Scale 900",
    "Layer 4 Value 3 Attach new.obj Link Tip",
    "Layer 4 Value 4 Attach p2.obj Link Tip Mesh 0 Texture 0 red.png",
    "Layer 4 Value 5 Attach p0.obj Link Tip Cut p1.obj 0 All - - -",
    "Layer 4 Value 6 Attach child.fo3d Link Tip DisableLayer 1",
    "Layer 4 Value 7 Root Texture 0 blue.png",
    "Layer 4 Value 8 Attach .hidden/c.fo3d Link Tip",
    "Layer 4 Value 9 Attach b.fo3d Link Tip",
    "AnimSpeed 1 1 2",
    "DisableAnimationInterpolation",
    "Scale 2",
]
SWAPS = [("0.5", "0.75"), ("Tip", "Pole"), ("p1", "p2"), ("blue", "red"), ("Blade", "Edge"), (" ", "  ")]
VERSIONS = {
    "body.glb": [write_glb(replace(flag(), clips={"Wave": replace(flag().clips["Wave"], duration=0.5)}))],
    "p0.mtl": ["newmtl M\nmap_Kd red.png\n", "newmtl M\nKd 1 0 0\n", None],
    "p1.obj": [TRIANGLE.format(2), TRIANGLE.format(700), TRIANGLE.format(1).replace("Blade", "Edge"), None],
    "p2.obj": [TRIANGLE.format(3), TRIANGLE.format(800), "f 1 2 3\n"],
    "new.obj": [TRIANGLE.format(1), None],
    "red.png": [png(1), png(2, 16), "no image", None],
    "RED.png": [png(3), None],
    "blue.png": [png(4, 16), None],
    ".hidden/c.fo3d": ["Model ../p1.obj\n", "Model ../p1.obj\nMesh Blade\n", None],
    "ship.lua": ['Model "a" { mesh = "a.fo3d" }\nObject "o" { parts = { { "a" } } }\n', None],
}


def edit(root, rng):
    """Change one file in some way, and return its path and what it held."""
    path = rng.choice([*TEXTS, *TEXTS, *TEXTS, *VERSIONS])
    before = (root / path).read_bytes() if (root / path).exists() else None
    put(root, path, edited_text(before, rng) if path in TEXTS else rng.choice(VERSIONS[path]))
    return path, before


def edited_text(data, rng):
    encoding = "utf-16" if data.startswith(b"\xff\xfe") else "utf-8"
    lines, end = data.decode(encoding).splitlines(), "\r\n" if b"\r" in data else "\n"
    at = rng.randrange(len(lines))
    match rng.randrange(9):
        case 0 | 1:
            lines.insert(at, rng.choice(["# a remark", "; замечание", "", "  "]))
        case 2:
            lines[at] += " # on its line"
        case 3:
            end, encoding = rng.choice(["\n", "\r\n"]), rng.choice(["utf-8", "utf-8", "utf-16"])
        case 4 | 5:
            lines.insert(rng.choice([at, len(lines)]), rng.choice(LINES))
        case 6:
            lines[at] = ""
        case 7:
            lines[at] = lines[at].replace(*rng.choice([s for s in SWAPS if s[0] in lines[at]] or SWAPS), 1)
        case 8:
            lines.append(lines.pop(at))
    return (end.join(lines) + end).encode(encoding)


def put(root, path, content):
    (root / path).unlink(missing_ok=True) if content is None else write_tree(root, {path: content})


def outcome(source, out, dialect=None):
    """The baked bytes and whether there are warnings, or else the errors."""
    try:
        report = bake(source, out, dialect, workers=1)
    except ContentError as error:
        return list(error.diagnostics)
    return contents(out), report.warnings


def cold(source, dialect=None):
    with tempfile.TemporaryDirectory() as folder, mock.patch.dict(os.environ, SPRUE_CACHE_DIR=f"{folder}/c"):
        return outcome(source, Path(folder, "out"), dialect)


@pytest.fixture
def source(tmp_path):
    return write_tree(tmp_path / "source", TEXTS | OTHERS)


@pytest.fixture
def out(source, tmp_path):
    return bake(source, tmp_path / "out", workers=1).folder


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("dialect", ["standard", "legacy"])
def test_after_any_edits_a_rebake_equals_a_cold_bake(source, tmp_path, dialect, seed):
    rng, baked = random.Random(f"{dialect} {seed}"), 0
    for _ in range(30):
        edits = [edit(source, rng) for _ in range(rng.choice([1, 1, 1, 2]))]
        again = outcome(source, tmp_path / "out", dialect)
        assert again == cold(source, dialect), edits
        report = sprue.check(source, dialect=dialect)
        if report.ok:
            assert again[1] == bool(report.diagnostics)
            baked += 1
        else:
            assert again == report.errors
            for path, before in reversed(edits):
                put(source, path, before)
    assert baked > 10


@pytest.mark.parametrize("path", TEXTS)
def test_a_comment_parses_nothing_and_moves_the_stored_places(source, out, path):
    write_tree(source, {path: "# один\n\n" + TEXTS[path].replace("\n", " ; two\r\n")})
    with mock.patch.object(Parser, "parse", side_effect=AssertionError):
        assert bake(source, out, workers=1).made == []
    for model in ("a.fo3d", "b.fo3d", "child.fo3d"):
        assert sprue.open(out).model(model).definition == sprue.open(source).model(model).definition
    link = sprue.open(out).model("a.fo3d").definition.links[2]
    for place, line, word in (
        (link.disabled_meshes[1].source, 4, b"Blade"),
        (link.source.included_from, 3, b"Include"),
    ):
        assert place.line == line + 2 * (place.file == path)
        assert (source / place.file).read_bytes()[place.start : place.end] == word


@pytest.mark.parametrize(
    ("path", "content", "opened"),
    [
        ("p1.obj", TRIANGLE.format(2), "p1.obj"),
        ("p0.mtl", "newmtl M\nKd 1 0 0\n", "p0.obj"),
        ("TEMPLATE_gear.fo3d", TEXTS["TEMPLATE_gear.fo3d"].replace("0.5", "0.75"), "p0.obj"),
    ],
    ids=["mesh", "side file", "line"],
)
def test_an_edit_of_one_part_opens_no_other_and_poses_no_clip(source, out, path, content, opened):
    write_tree(source, {path: content})
    with (
        mock.patch.object(MeshStore, "_keep", autospec=True, side_effect=MeshStore._keep) as keep,
        mock.patch("sprue.model.bounds.sampled_poses", side_effect=AssertionError),
    ):
        again = outcome(source, out)
    of_the_wearers = {"body.glb", "moves.glb", "p2.obj"}
    assert {call.args[1] for call in keep.call_args_list} == {opened, *of_the_wearers}
    assert again == cold(source)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Anim 1 1 ModelFile Wave", ""),
        ("Anim 1 1 ModelFile Wave", "Anim 1 1 ModelFile Wave AnimSpeed 1 1 2"),
        ("Anim 1 1 ModelFile Wave", "Anim 1 1 ModelFile Wave ActionAnimEqual 3 1"),
        ("Model body.glb", "Model p1.obj"),
    ],
)
def test_an_edit_of_the_wearer_voids_what_was_kept(source, out, old, new):
    before = outcome(source, out)
    write_tree(source, {"a.fo3d": TEXTS["a.fo3d"].replace(old, new)})
    assert before != outcome(source, out) == cold(source)


def test_faulty_lines_of_parts_that_did_not_change_are_still_left_out(source, tmp_path):
    links = "".join(f"Value {n} Attach p1.obj Link Tip Mesh Hilt Texture 0 blue.png\n" for n in range(1, 9))
    write_tree(source, {"a.fo3d": f"Model body.glb\nLayer 1\n{links}Value 9 Attach p2.obj Link Tip\n"})
    bake(source, tmp_path / "out", "legacy", workers=1)
    write_tree(source, {"p2.obj": TRIANGLE.format(2)})
    bake(source, tmp_path / "out", "legacy", workers=1)
    assert len(sprue.open(tmp_path / "out").model("a.fo3d").definition.skipped) == 8


def test_the_warnings_of_parts_that_are_not_opened_still_count(tmp_path):
    links = "".join(f"Value {n + 1} Attach {n}.obj Link Tip\n" for n in range(8))
    giants = {f"{n}.obj": TRIANGLE.format(500) for n in range(8)}
    files = {"a.fo3d": f"Model body.glb\nLayer 1\n{links}", **OTHERS, **giants}
    source, seen = write_tree(tmp_path / "source", files), []
    for name in reversed(giants):
        seen.append(bake(source, tmp_path / "out", workers=1).warnings)
        write_tree(source, {name: TRIANGLE.format(1)})
    assert [*seen, bake(source, tmp_path / "out", workers=1).warnings] == [True] * 8 + [False]


def test_a_comment_that_takes_the_text_past_its_limit_is_refused(source, out):
    half = "#" * (limits.INCLUDE_BYTES.most // 2)  # a.fo3d includes the template twice
    write_tree(source, {"TEMPLATE_gear.fo3d": TEXTS["TEMPLATE_gear.fo3d"] + half})
    with pytest.raises(ContentError, match="with its includes expanded"):
        bake(source, out, workers=1)


def test_lost_packs_are_made_again_from_an_earlier_verdict(source, out):
    shutil.rmtree(out)
    write_tree(source, {"a.fo3d": "# moved\n" + TEXTS["a.fo3d"]})
    assert outcome(source, out) == cold(source)


def test_an_attachments_boxes_are_the_same_in_the_baked_tree(source, out):
    boxes = []
    for library in (sprue.open(source), sprue.open(out)):
        bounds = library.resources.bounds(library.model("a.fo3d"))
        boxes.append([bounds.link(link, clip).tolist() for link in (0, 3) for clip in (0, None)])
    assert boxes[0] == boxes[1]
