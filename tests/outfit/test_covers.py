"""`Cover` and `EnableMesh`. The body is a tube 2 high with a radius of 0.2, so skin may stick out by 0.07."""

import json
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

import sprue
from sprue.assets import Material
from sprue.core.errors import MissingLibraryError
from sprue.core.extras import Extra
from sprue.covering import Coverage, surface
from sprue.migrate import migrate
from tests.baking.trees import obj
from tests.cards import image
from tests.outfit.tubes import SIDES, corners, gap, glb, tube
from tests.support import run_sprue, write_tree

CLEAR = np.full((4, 4, 4), 255, np.uint8)
CLEAR[2:, :, 3] = 0
LACE = Material("lace", alpha="mask").with_texture("lace.png")
FILES = {
    "body.glb": glb(tube(0.2, 0, 2)),
    "loose.glb": glb(tube(0.21, 0.52, 1.48)),
    "tight.glb": glb(tube(0.17, 0.52, 1.48)),
    "wire.glb": glb(tube(0.05, 0.52, 1.48)),
    "tent.glb": glb(tube(0.4, 0.52, 1.48)),
    "front.glb": glb(tube(0.23, 0.52, 1.48, (-90, 90))),
    "rear.glb": glb(tube(0.23, 0.52, 1.48, (90, 270))),
    "long.glb": glb(tube(0.19, 0.22, 1.78)),
    "gauze.glb": glb(tube(0.17, 0.52, 1.48, material=Material(color=(1, 1, 1, 0.5)))),
    "lace.glb": glb(tube(0.17, 0.52, 1.48, material=LACE)),
    "lace.png": image(CLEAR),
    "plain.png": image(),
}


def project(root, *links, **files):
    lines = (f"Layer {layer} Value 1 {link}" for layer, link in enumerate(links, 1))
    return write_tree(root, FILES | {"x.fo3d": "\n".join(["Model body.glb", *lines])} | files)


def wearing(root, *layers):
    return sprue.open(root).instance("x.fo3d", dict.fromkeys(layers, 1))


@pytest.mark.parametrize(
    ("link", "hidden"),
    [
        ("loose.glb Cover 0", (0.55, 1.45)),
        ("tight.glb Cover 0", (0.55, 1.45)),
        ("tight.glb Cover All", (0.55, 1.45)),
        ("tight.glb Link High MoveY -0.8 Cover 0", (0.75, 1.65)),
        ("tight.glb", None),
        ("tight.glb Cover 2", None),
        ("tight.glb Cover 0 DisableMesh All", None),
        ("wire.glb Cover 0", None),
        ("tent.glb Cover 0", None),
        ("gauze.glb Cover 0", None),
        ("lace.glb Cover 0 Texture 0 plain.png", (0.55, 1.45)),
    ],
)
def test_the_faces_under_a_garment_go_and_all_others_stay(tmp_path, link, hidden):
    assert gap(wearing(project(tmp_path, f"Attach {link}"), 1)) == hidden


def test_only_the_solid_half_of_a_cut_out_garment_covers(tmp_path):
    assert gap(wearing(project(tmp_path, "Attach lace.glb Cover 0"), 1)) == (0.55, 0.95)


def test_the_edge_of_the_skin_is_tucked_under_a_tight_garment(tmp_path):
    points = corners(wearing(project(tmp_path, "Attach tight.glb Cover 0"), 1)).reshape(-1, 3)
    radii, under = np.hypot(points[:, 0], points[:, 2]), (points[:, 1] > 0.52) & (points[:, 1] < 1.48)
    assert under.any() and (radii[under] < 0.17).all() and radii[~under] == pytest.approx(0.2)


def test_two_parts_may_cover_only_together(tmp_path):
    project(tmp_path, "Attach front.glb Cover 0", "Attach rear.glb Cover 0")
    middle = [
        (np.abs(corners(wearing(tmp_path, *worn))[..., 1].mean(1) - 1.025) < 0.025).sum()
        for worn in ([1], [2], [1, 2])
    ]
    assert middle[0] > SIDES and middle[1] > SIDES and middle[2] == 0


def test_a_garment_covers_the_parts_of_the_layers_that_it_names(tmp_path):
    worn = wearing(project(tmp_path, "Attach long.glb", "Attach loose.glb Cover 1-2"), 1, 2)
    heights = corners(worn, 1)[..., 1].mean(1)
    assert gap(worn) is None and len(corners(worn, 2)) == 19 * 2 * SIDES
    assert not ((heights > 0.65) & (heights < 1.35)).any() and (heights < 0.5).sum() >= 5 * 2 * SIDES


def test_each_material_of_a_body_keeps_its_own_faces(tmp_path):
    body = tube(0.2, 0, 2)
    materials = (body.materials[0], Material("top", alpha="opaque").with_texture("plain.png"))
    body = replace(
        body, materials=materials, triangle_materials=np.arange(len(body.triangles)) // (20 * 2 * SIDES)
    )
    worn = wearing(project(tmp_path, "Attach tight.glb Cover 0", **{"body.glb": glb(body)}), 1)
    assert gap(worn) == (0.55, 1.45)
    (top,) = (span for batch in worn.batches for span in batch.ranges if span.material.name == "top")
    assert top.faces.stop - top.faces.start == 11 * 2 * SIDES


def test_a_bake_stores_each_pair_and_no_combination(tmp_path, monkeypatch):
    links = (
        "Attach front.glb Cover 0",
        "Attach rear.glb Cover 0",
        "Attach long.glb Cover 0",
        "Attach loose.glb Cover 0-3",
    )
    source, mixes = project(tmp_path / "source", *links), ([1, 2], [3, 4], [1, 2, 3, 4])
    sprue.bake(source, tmp_path / "baked", workers=1)
    assert len(json.loads((tmp_path / "baked/sprue-bake.json").read_text())["derived"]) == 5
    monkeypatch.setattr(surface.Surface, "_cast", None)
    cached = [corners(wearing(source, *mix)) for mix in mixes]
    monkeypatch.setenv("SPRUE_CACHE_DIR", str(tmp_path / "empty"))
    for mix, expected in zip(mixes, cached, strict=True):
        assert (
            np.array_equal(corners(wearing(tmp_path / "baked", *mix)), expected)
            and len(expected) < 30 * 2 * SIDES
        )


@pytest.mark.parametrize(
    ("link", "change", "hidden"),
    [
        ("lace.glb", {"lace.png": image()}, (0.55, 1.45)),
        ("tight.glb", {"tight.glb": FILES["long.glb"]}, (0.25, 1.75)),
    ],
)
def test_an_edit_reaches_the_cache_and_the_bake(tmp_path, link, change, hidden):
    source = project(tmp_path / "source", f"Attach {link} Cover 0")
    sprue.bake(source, tmp_path / "baked", workers=1)
    sprue.bake(write_tree(source, change), tmp_path / "baked", workers=1)
    assert gap(wearing(source, 1)) == gap(wearing(tmp_path / "baked", 1)) == hidden


def test_stored_arrays_that_do_not_fit_are_refused():
    mesh, none = tube(0.2, 0, 2), np.zeros(0, np.int32)
    good = Coverage(np.arange(len(mesh.positions)), none, none, np.zeros((0, 3)))._asdict()
    assert len(Coverage.checked(good, [mesh], "a.glb").point_of) == 41 * 25
    for change in (
        {"point_of": none},
        {"points": np.array([10**6])},
        {"tucks": np.zeros((1, 3))},
        {"more": none},
    ):
        with pytest.raises(sprue.SprueError, match=r"a\.glb is damaged"):
            Coverage.checked(good | change, [mesh], "a.glb")


def test_crowds_exports_and_sprites_have_it(tmp_path):
    worn = wearing(project(tmp_path / "kit", "Attach tight.glb Cover 0 Tint 0 0 1"), 1)
    sprue.export(worn, tmp_path / "out.glb")
    (group,) = sprue.open(tmp_path / "kit").crowd("x.fo3d", 2, {1: 1}).groups
    assert (
        sum(len(b.triangles) for b in group.batches)
        == sprue.read_asset(tmp_path / "out.glb").triangle_count
        == (22 + 19) * 48
    )
    sprue.sprites(worn, tmp_path / "sheets", directions=1, scale=32, workers=2)
    (sheet,) = (tmp_path / "sheets").glob("*.png")
    red, _, blue, _ = np.asarray(picture := Image.open(sheet).convert("RGBA"))[
        picture.height // 2, picture.width // 2
    ]
    assert red < 60 < blue


def test_explain_says_what_covers_what(tmp_path):
    shown = run_sprue(
        "explain", project(tmp_path, "Attach tight.glb Cover 0") / "x.fo3d", "--layer", "1=1"
    ).stdout
    assert f"{22 * 48:,} triangles after covers, from {40 * 48:,}" in shown
    assert f"tight.glb  covers {18 * 48} triangles  [x.fo3d:2:" in shown


@pytest.mark.parametrize(
    ("link", "codes"),
    [
        ("Attach tight.glb", ["skin-shows-through"]),
        ("Attach tight.glb Cover 1", ["skin-shows-through"]),
        ("Attach tight.glb Cover 0", []),
        ("Attach tight.glb Cover All", []),
        ("Root DisableMesh Skin Attach tight.glb", []),
        ("Attach loose.glb", []),
        ("Attach gauze.glb", ["skin-shows-through"]),
        ("Attach loose.glb Cover 0-7", ["cover-ignored"]),
        ("Attach loose.glb Cover -", ["cover-ignored"]),
        ("Root Cover 0", ["cover-ignored"]),
    ],
)
def test_check_warns_of_skin_that_shows_through(tmp_path, link, codes):
    found = sprue.check(project(tmp_path, link), "x.fo3d").diagnostics
    assert [(fault.code, fault.line) for fault in found] == [(code, 2) for code in codes]


def test_without_its_library_only_cover_fails(tmp_path, monkeypatch):
    monkeypatch.setenv("SPRUE_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(Extra, "origin", lambda extra: None)
    monkeypatch.setattr(surface, "EMBREE", Extra("cover", "no_such_module"))
    source = project(tmp_path / "source", "Attach tight.glb Cover 0", "Attach tight.glb")
    assert [fault.code for fault in sprue.check(source, "x.fo3d").diagnostics] == ["cover-ignored"]
    assert sprue.bake(source, tmp_path / "baked", workers=1).warnings and gap(wearing(source, 2)) is None
    with pytest.raises(MissingLibraryError, match=r"sprue\[cover\]"):
        gap(wearing(source, 1))


GEAR = {"gear.obj": obj("Body", "Sword", "Shield")}


@pytest.mark.parametrize(
    ("layers", "shown"),
    [
        ((), ["Body"]),
        ((1,), ["Body", "Sword"]),
        ((2,), ["Body", "Sword", "Shield"]),
        ((1, 3), ["Body"]),
        ((1, 4), ["Body"]),
    ],
)
def test_enable_mesh_overrules_only_the_default_link(tmp_path, layers, shown):
    text = """Model gear.obj DisableMesh Sword-Shield Value 1
        Layer 1 Root EnableMesh Sword   Layer 2 Root EnableMesh All
        Layer 3 Root DisableMesh Sword  Layer 4 Root DisableLayer 1"""
    worn = wearing(write_tree(tmp_path, GEAR | {"x.fo3d": text}), *layers)
    assert [worn.model.mesh.drawables[span.drawable].name for b in worn.batches for span in b.ranges] == shown
    assert worn.context.resources.bounds(worn.model).aggregate[1, 2] > 0.5  # it has room for the shield


def test_enable_mesh_must_name_what_is_hidden(tmp_path):
    write_tree(tmp_path, GEAR | {"x.fo3d": "Model gear.obj Layer 1 Value 1 Root EnableMesh Swrod-Body"})
    assert [fault.code for fault in sprue.check(tmp_path).diagnostics] == ["enabled-mesh-unknown"] * 2


def test_migration_reports_both_as_losses(tmp_path):
    source = project(tmp_path / "old", "Attach tight.glb Cover 0 Scale 1", "Root EnableMesh Skin")
    migrated = migrate(source, tmp_path / "new", "standard")
    assert migrated.errors == [] and wearing(tmp_path / "new", 1).children
    assert all(f"the engine has no {word}" in migrated.report.text() for word in ("Cover", "EnableMesh"))
