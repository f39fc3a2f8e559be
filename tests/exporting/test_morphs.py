"""Morph targets and tints in exports."""

import numpy as np
import pytest

import sprue
from sprue.api.export import encode
from sprue.formats.gltf_writer import write_glb
from tests.exporting.reading import assert_plays_alike, gltf_json, read_back
from tests.peers import validate_gltf
from tests.runtime.faces import Y, Z, garment, head, target
from tests.support import write_tree

FACE = """
Model head.glb  Scale 2 RotY 30 Speed 2
Anim 1 1 ModelFile Nod
Anim 1 3 ModelFile Grin
Anim 1 15 ModelFile ~Grin  AnimSpeed 1 15 0.25
Anim 1 5 ModelFile Scowl
Layer 1 Value 1 Attach mask.glb
        Value 2 Attach mask.glb Morph Smile 0.75
        Value 3 Attach mask.glb Link Head ScaleX -3 RotZ 40
        Value 4 Root Morph Smile 0.5 Tint 1 0.5 0.25
        Value 5 Root Cut ball.obj 0 Ball - - -
        Value 6 Attach puppet.fo3d Link Neck
"""
FILES = {
    "face.fo3d": FACE,
    "head.glb": write_glb(head()),
    "mask.glb": write_glb(garment(target("Smile", 0, 2 * Z, 0.5, normals=Y), target("Flap", 2, Y))),
    "puppet.fo3d": "Model head.glb MoveX 2 Anim 1 3 ModelFile Scowl",
    "ball.obj": "o Ball\nv .5 0 0\nv 1.5 0 0\nv 1 .5 0\nv 1 -.5 0\nf 1 2 3\nf 1 2 4\n",
}
VALUES = range(7)


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    return sprue.open(write_tree(tmp_path_factory.mktemp("kit"), FILES))


def weights_of(subject):
    (mesh,) = gltf_json(encode(subject).data)["meshes"]
    return dict(zip(mesh["extras"]["targetNames"], mesh["weights"], strict=True))


@pytest.mark.parametrize("suffix", [".glb", ".fbx"])
@pytest.mark.parametrize("value", VALUES)
def test_read_back_it_morphs_as_the_instance_did(library, value, suffix):
    def make():
        return library.instance("face.fo3d", {1: value})

    assert_plays_alike(make, read_back(encode(make(), suffix).data, suffix))


def test_the_validator_has_no_complaint(library, tmp_path):
    write_tree(tmp_path, {f"{v}.glb": encode(library.instance("face.fo3d", {1: v})).data for v in VALUES})
    assert validate_gltf(*tmp_path.iterdir(), severity=1) == []


def test_a_garment_shares_its_wearers_target_unless_their_weights_differ(library):
    assert weights_of(library.instance("face.fo3d", {1: 1})) == {"Smile": 0, "Frown": 0.25, "Flap": 0}
    apart = weights_of(library.instance("face.fo3d", {1: 2}))
    assert apart == {"Smile": 0, "Frown": 0.25, "Smile_2": 0.75, "Flap": 0}


def test_a_set_weight_is_the_files_default_and_no_clip_changes_it(library):
    face = library.instance("face.fo3d", {1: 1})
    face.set_morph("Smile", 0.625)
    assert weights_of(face)["Smile"] == 0.625
    assert_plays_alike(face.copy, read_back(encode(face).data))


def test_every_clip_keys_the_weights_that_any_clip_changes(library):
    asset = read_back(encode(library.instance("face.fo3d")).data)
    node = asset.drawables[0].joint
    nod, walk = (asset.clips[f"Unarmed:{action}"].morph_weights(node, 0.5) for action in ("Idle", "Walk"))
    assert nod == {"Smile": 0, "Frown": 0.25} and walk == {"Smile": 0.5, "Frown": 0.25}


@pytest.mark.parametrize(("bone", "names"), [(None, ["Smile"]), ("Neck", ["Smile", "Smile_2"])])
def test_a_joined_instance_follows_the_host_whose_skeleton_it_shares(library, bone, names):
    def make():
        hero = library.instance("head.glb")
        hero.attach(library.instance("mask.glb"), bone)
        return hero

    assert [name for name in weights_of(make()) if "Smile" in name] == names
    assert_plays_alike(make, read_back(encode(make()).data))


def test_the_members_of_a_crowd_keep_their_own_weights_and_tints(library):
    crowd = library.crowd("face.fo3d", 3)
    crowd.set_morph("Smile", [0.5, 1, 0.5])
    crowd.set_tint([(1, 1, 1), (1, 0.5, 0), (1, 1, 1)])
    assert weights_of(crowd) == {"Smile": 0.5, "Frown": 0.25, "Smile_2": 1}
    factors = [
        m["pbrMetallicRoughness"]["baseColorFactor"] for m in gltf_json(encode(crowd).data)["materials"]
    ]
    np.testing.assert_allclose(factors, [(1, 1, 1, 1), (1, 0.21404, 0, 1)], atol=1e-5)  # sRGB 0.5, linear
