"""What a baked model holds, what is opened for it, and what is forgotten."""

import logging
from dataclasses import replace

import numpy as np
import pytest

import sprue
from sprue.baking import Baker
from sprue.core.errors import ContentError
from sprue.core.settings import Settings
from sprue.core.tree import MemoryTree
from sprue.formats import nnl, parse_assets
from sprue.formats.fbx_writer import write_fbx
from sprue.formats.gltf_writer import write_glb
from sprue.runtime import Context, Instance
from tests.baking.trees import PARTS, baker, codes, found, image, obj
from tests.runtime.kit import TRIANGLE, asset, close, drawable, prop, skeleton, slide
from tests.support import write_tree

WEAR = "Model body.obj Layer 1 Value 1 "


def instance(text, layers=None, files=None, dialect=None):
    resources = baker({"x.fo3d": text, **(files or {})}, dialect)
    return Instance(Context(resources), resources.model("x.fo3d"), layers)


def triangles(hero):
    return sum(len(batch.triangles) for batch in hero.batches)


def test_a_faulty_description_stops_only_the_outfits_that_need_it():
    files = {"bad.fo3d": "Model hat.obj\nScale x", "broken.obj": "f 1 2 3"}
    text = (
        WEAR
        + "Attach bad.fo3d Link Head Value 2 Attach broken.obj Link Head Value 3 Attach hat.obj Link Head"
    )
    hero = instance(text, {1: 3}, files)
    for value, words in ((1, r"bad\.fo3d:2:7"), (2, r"broken\.obj")):
        with pytest.raises(ContentError, match=words):
            hero.set_layers({1: value})
    assert triangles(hero) == 3 + 2


def test_only_the_meshes_that_are_worn_are_read():
    read = []
    files = {k: v.encode() for k, v in PARTS.items() if k.endswith(".obj")}
    tree = MemoryTree(
        files | {"x.fo3d": (WEAR + "Attach hat.obj Link Head Value 2 Attach coat.obj").encode()}
    )
    resources = Baker(tree, Settings(), lambda paths, tree: read.extend(paths) or parse_assets(paths, tree))
    Instance(Context(resources), resources.model("x.fo3d"), {1: 1})
    assert read == ["body.obj", "hat.obj"]


def test_a_refusal_has_every_error_and_no_warning():
    with pytest.raises(ContentError) as caught:
        instance("Model body.obj\nScale x\nSubset 1\nRotationBone No")
    assert [fault.excerpt.marked for fault in caught.value.diagnostics] == ["x", "No"]


def test_a_template_is_not_a_model():
    with pytest.raises(ContentError, match="template-not-a-model"):
        baker({"TEMPLATE_a.fo3d": "Model body.obj"}).model("TEMPLATE_a.fo3d")


@pytest.mark.parametrize(
    ("line", "dialect", "worn", "words"),
    [
        ("AttachParticles fx/smoke.spk", "fonline", 0, "need a bone"),
        ("Attach hat.obj", "fonline", 0, "no joint in common"),
        ("Attach TEMPLATE_cap.fo3d Link Head", "fonline", 0, "template"),
        ("Attach hat.obj Link Head Texture 0 Parent", "fonline", 2, "no texture in slot 0"),
        ("Attach hat.obj Link Head Effect Parent", "fonline", 2, "no effect"),
        ("Attach cap.fo3d Link Head Texture 0 ghost.png", "fonline", 2, "ghost.png"),
        ("Attach ghost.glb Link Head", "standard", 1, "ghost.png"),
        ("Attach ghost.obj Link Head", "legacy", 0, "ghost.obj does not exist"),
        ("Attach hat.obj Link Ghost", "legacy", 0, "no bone 'Ghost'"),
        ("Attach hat.obj Link Head Texture 0 Parent_Ghost", "legacy", 2, "Parent_Ghost"),
        ("Root Cut ghost.obj 0 All - - -", "legacy", 0, "ghost.obj"),
    ],
)
def test_what_fails_at_run_time_is_warned_of_then_skipped_and_logged(line, dialect, worn, words, caplog):
    files = {"TEMPLATE_cap.fo3d": "Model hat.obj", "cap.fo3d": "Model hat.obj"}
    files["ghost.glb"] = write_glb(prop(texture="ghost.png"))
    assert [fault.severity for fault in found(WEAR + line, dialect, files)] == ["warning"]
    with caplog.at_level(logging.WARNING, "sprue"):
        hero = instance(WEAR + line, {1: 1}, files, dialect)
    assert triangles(hero) == 3 + worn and not hero.particles
    assert len(caplog.messages) == 1 and words in caplog.messages[0]


def test_an_attachment_without_faces_is_only_a_warning():
    text, files = WEAR + "Attach dots.obj Link Head", {"dots.obj": "v 0 0 0"}
    assert codes(found(text, files=files)) == ["attachment-empty"]
    assert triangles(instance(text, {1: 1}, files)) == 3


def test_paths_become_true_and_all_is_spelt_out():
    text = """Model GEO/Hat.obj  Texture 1 STRAW.png  Effect FX\\Glow.fofx
        Layer 2 Value 1 Root Cut Volumes.obj All All - - -  AttachParticles fx/Fire.spk Link Brim"""
    files = {"x.fo3d": text, "geo/hat.obj": obj("Brim"), "geo/straw.png": image(), "fx/fire.spark": ""}
    definition = baker(files).definition("X.fo3d")
    root, particles = definition.links
    assert (definition.path, definition.mesh, particles.child) == ("x.fo3d", "geo/hat.obj", "fx/fire.spk")
    assert [override.name for override in definition.default.overrides] == ["geo/straw.png", "fx/glow.fofx"]
    (cut,) = root.cuts
    assert (cut.file, cut.shapes, cut.layers) == ("volumes.obj", ("Ball", "Seam"), (0, 1, *range(3, 30)))


def test_conversion_to_metres_and_y_up_is_opt_in():
    tall = replace(
        prop(positions=[(0, 0, 0), (50, 0, 0), (0, 0, 180)]), unit_metres=0.01, axes=("+X", "+Z", "-Y")
    )
    files = {"tall.fbx": write_fbx(tall)}
    close(baker(files).asset("tall.fbx").bounds()[1], (50, 0, 180))
    files["sprue.toml"] = "[convert]\nmetres = true\ny_up = true"
    close(baker(files).asset("tall.fbx").bounds()[1], (0.5, 1.8, 0))


class TestTheFourLimits:
    def test_layers(self):
        text = "Model body.obj Layer 99 Value 1 Attach hat.obj Link Head"
        assert codes(found(text)) == ["layer-out-of-range"]
        assert triangles(instance(text, {99: 1}, {"sprue.toml": "limits.layers = 100"})) == 5
        with pytest.raises(sprue.SprueError, match="layer 2 is out of range"):
            instance("Model body.obj", {2: 1}, {"sprue.toml": "limits.layers = 2"})

    def test_textures(self):
        text = "Model body.obj Texture 11 skin.png"
        assert codes(found(text)) == ["slot-out-of-range"]
        (batch,) = instance(text, files={"sprue.toml": "limits.textures = 12"}).batches
        assert batch.textures == (None,) * 11 + ("skin.png",)

    @pytest.mark.parametrize(("bones", "batches"), [(1, 3), (2, 2), (3, 1)])
    def test_bones(self, bones, batches):
        assert (
            len(instance("Model body.obj", files={"sprue.toml": f"limits.bones = {bones}"}).batches)
            == batches
        )

    @pytest.mark.parametrize("most", [1, 2, 4, 6])
    def test_bones_per_vertex(self, most):
        weights = np.array([6, 5, 4, 3, 2, 1]) / 21
        rig = skeleton(Body=("", (0, 0, 0)), **{f"B{n}": ("", (0, 0, n)) for n in range(6)})
        skinned = drawable(
            rig,
            "Body",
            joints=np.arange(2, 8),
            offsets=np.tile(np.eye(4), (6, 1, 1)),
            influences=np.tile(np.arange(6), (3, 1)),
            weights=np.tile(weights, (3, 1)),
        )
        files = {"six.glb": write_glb(asset(rig, skinned)), "sprue.toml": f"limits.bones_per_vertex = {most}"}
        (batch,) = instance("Model six.glb", files=files).batches
        depth = np.average(np.arange(most), weights=weights[:most])
        close(batch.positions, np.array(TRIANGLE) + np.array([0, 0, depth]))


class TestSidecars:
    RIG = skeleton(Fist=("", (0, 0, 0)))
    HAND = asset(RIG, drawable(RIG, "Fist"), Grip=[slide(RIG, "Fist", (0, (0, 0, 0)), (1, (1, 0, 0)))])

    def files(self, *animations, drawable="Fist"):
        return {
            "hand.glb": write_glb(self.HAND),
            "hand.nnl": nnl.encode(nnl.from_tracks(animations)),
            "sprue.toml": f'[visibility."hand.glb"]\nfile = "hand.nnl"\ngroups = {{ 0 = "{drawable}" }}',
        }

    def test_a_sound_one_drives_its_drawable(self):
        files = self.files({0: [(0, True), (15, False)]})
        assert found("Model hand.glb", files=files) == []
        hand = instance("Model hand.glb", files=files)
        hand.play_clip("Grip", phase=0.6, fade=0)
        assert triangles(hand) == 0

    @pytest.mark.parametrize("text", ["Model hand.glb", WEAR + "Attach hand.glb Link Hand"])
    def test_each_fault(self, text):
        shown = {0: [(0, True)]}
        for files, code in (
            (self.files(shown, drawable="Fits"), "sidecar-drawable-unknown"),
            (self.files(shown, shown), "sidecar-animation-count"),
            (self.files({0: [(0, True), (31, False)]}), "sidecar-tick-late"),
            (self.files(shown) | {"hand.nnl": b"junk"}, "sidecar-faulty"),
        ):
            assert [(fault.code, fault.source.file) for fault in found(text, files=files)] == [
                (code, "hand.nnl")
            ]


def test_forgetting_a_file_keeps_what_does_not_depend_on_it(tmp_path):
    files = {
        "a.fo3d": "Model body.obj\nInclude TEMPLATE_t.fo3d",
        "TEMPLATE_t.fo3d": "",
        "b.fo3d": "Model hat.obj",
    }
    resources = sprue.open(write_tree(tmp_path, PARTS | files)).resources
    a, b = resources.model("a.fo3d"), resources.model("b.fo3d")
    write_tree(tmp_path, {"TEMPLATE_t.fo3d": "Speed 2"})
    resources.forget(["TEMPLATE_t.fo3d"])
    assert resources.model("b.fo3d") is b
    assert (
        resources.model("a.fo3d").mesh is a.mesh and resources.model("a.fo3d").definition.default.speed == 2
    )


@pytest.mark.parametrize(
    ("headings", "left"), [(("", "o Ball\n"), 0), (("o Ball\n", "o Ball\n"), 0), (("",), 1)]
)
@pytest.mark.parametrize("dialect", ["fonline", "standard"])
def test_a_cut_takes_all_its_shapes_whatever_their_names(headings, left, dialect):
    """Each shape is a sphere of radius 2 around one of two triangles, which lie 10 apart."""
    body = "".join(f"o At{z}\nv 0 0 {z}\nv 1 0 {z}\nv 0 1 {z}\nf -3 -2 -1\n" for z in (0, 10))
    balls = [f"v -2 -2 {z}\nv 2 -2 {z}\nv 0 2 {z}\nf -3 -2 -1\n" for z in (0, 10)]
    shapes = "".join(heading + ball for heading, ball in zip(headings, balls, strict=False))
    hero = instance("Model two.obj Cut c.obj 0 All - - -", None, {"two.obj": body, "c.obj": shapes}, dialect)
    assert sum(len(batch.triangles) for batch in hero.batches) == left
