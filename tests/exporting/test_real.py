"""The demo, the TLA models and the KayKit kit, as other people's programs see them."""

import shutil

import numpy as np

import sprue
from sprue.api.export import encode
from tests.exporting.reading import assert_plays_alike, gltf_json, read_back
from tests.likeness import faces_of_asset
from tests.peers import blender_import, validate_gltf
from tests.support import CORPUS, needs_shared, write_tree

KNIGHT = """
Model characters/Knight.glb
Anim 1 1 ModelFile Idle
Anim 1 15 ModelFile ~Walking_A
DisableMesh 1H_Sword-2H_Sword
Layer 1 Value 1 Attach gltf/axe_2handed.gltf Link handslot.r Attach fbx/shield_round.fbx Link handslot.l
Layer 2 Value 1 Attach characters/Rogue.glb
"""


def assert_peers_agree(folder, makers, poses):
    """Each export poses as its instance and passes the validator. Blender plays `poses` alike."""
    assets, timed = {}, {}
    for name, make in makers.items():
        path = write_tree(folder, {name: encode(make(), name[-4:]).data}) / name
        assets[path] = asset = read_back(path.read_bytes(), path.suffix)
        assert_plays_alike(make, asset, list(asset.clips)[:2], phases=[0.37])
        if name in poses:
            timed[path] = poses[name], 0.0 if path.suffix == ".fbx" else 0.25
    assert validate_gltf(*folder.glob("*.glb")) == []
    for (path, pose), found in zip(timed.items(), blender_import(*timed, poses=timed), strict=True):
        asset = assets[path]
        assert len(found["armatures"]) == 1 and len(found["actions"]) == len(asset.clips)
        assert found["faces"] == asset.triangle_count and all(map(all, found["images"]))
        box = asset.bounds(*pose)
        assert np.abs(found["box"] - box).max() < 2e-3 * np.linalg.norm(box[1] - box[0]), path


def test_the_demo(demo_root, tmp_path):
    library = sprue.open(demo_root)

    def freighter():
        ship = library.spawn("freighter", seed=7)
        ship["bearing"] = 40.0
        return ship.instance

    makers = {
        "hero.glb": lambda: library.instance("hero.fo3d", {1: 2, 2: 2, 3: 1, 4: 1, 5: 1}),
        "cub.glb": lambda: library.instance("cub.fo3d", {1: 3, 3: 2}),
        "freighter.glb": freighter,
        "freighter.fbx": freighter,
    }
    poses = {"hero.glb": "Unarmed:Walk", "freighter.glb": "Deploy", "freighter.fbx": "Stow"}
    assert_peers_agree(tmp_path, makers, poses)


def test_visibility_tracks_are_stepped_pointers_at_nodes_of_their_own(demo_root):
    library = sprue.open(demo_root)
    data = encode(library.instance("hero.fo3d")).data
    document, asset = gltf_json(data), read_back(data)
    assert document["extensionsUsed"] == ["KHR_animation_pointer", "KHR_node_visibility"]
    assert "extensionsRequired" not in document
    for animation in document["animations"]:
        pointers = [channel for channel in animation["channels"] if channel["target"]["path"] == "pointer"]
        assert len(pointers) == 2
        for channel in pointers:
            pointer = channel["target"]["extensions"]["KHR_animation_pointer"]["pointer"]
            node = document["nodes"][int(pointer.split("/")[2])]
            assert "mesh" in node and "visible" in node["extensions"]["KHR_node_visibility"]
            assert animation["samplers"][channel["sampler"]]["interpolation"] == "STEP"
    switching = [name for name, clip in asset.clips.items() if max(map(len, clip.visibility.values())) > 1]
    assert switching and len(faces_of_asset(asset)) < asset.triangle_count
    assert_plays_alike(lambda: library.instance("hero.fo3d"), asset, switching[:1], np.arange(0.03, 1, 0.19))


@needs_shared
def test_tla_and_kaykit(tmp_path):
    tla = sprue.open(CORPUS / "tla", "legacy", CORPUS / "tla-enums.json")
    shutil.copytree(CORPUS / "kaykit", tmp_path / "kit", copy_function=shutil.copyfile)
    (tmp_path / "kit").chmod(0o755)
    kit = sprue.open(write_tree(tmp_path / "kit", {"knight.fo3d": KNIGHT}))
    makers = {
        "dog.glb": lambda: tla.instance("art/critters/VbDog.fo3d"),
        "centipede.glb": lambda: tla.instance("art/critters/VbCentipede.fo3d", {0: 2}),
        "minigun.glb": lambda: tla.instance("art/critters/WP_223Minigun.fo3d"),
        "soldier.glb": lambda: tla.instance("art/critters/VbMaleFat.fo3d", {1: 4, 3: 3, 7: 91, 12: 5, 13: 2}),
        "knight.glb": lambda: kit.instance("knight.fo3d", {1: 1}),
        "twins.glb": lambda: kit.instance("knight.fo3d", {2: 1}),
    }
    assert_peers_agree(
        tmp_path / "out", makers, {"dog.glb": "Unarmed:Walk", "knight.glb": "Unarmed:WalkBack"}
    )
