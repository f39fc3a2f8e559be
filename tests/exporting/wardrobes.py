"""Projects whose layers do all that a layer can, and a reader of the rules that follows docs/outfits.md."""

from dataclasses import replace
from functools import lru_cache
from itertools import product

import numpy as np

from sprue.assets import Skeleton
from sprue.assets.transforms import compose
from tests.exporting import test_morphs, test_scenes
from tests.exporting.reading import gltf_json, read_back
from tests.outfit import test_covers
from tests.x_files import STOCK

LINKS = """
Model body.x
Scale 2 RotY 30 MoveX 1
Anim 1 3 ModelFile Walk
Anim 1 15 ModelFile ~Walk
AnimLayerValue 1 15 1 2
Layer 1
  Value 1 Attach hat.x Link Arm RotX 20 MoveY 0.1 Attach hat.x Link Hip
  Value 2 Attach coat.x Texture 0 Parent_Skin_2
  Value 3 Attach fan.fo3d Link Arm
  Value 4 Attach hat.x Link Arm ScaleX -1
Layer 2
  Value 1 Root Texture 0 green.tga
  Value 2 Root DisableMesh Skin-Skin_3
  Value 3 Root Cut ball.x 0 Ball - - -
  Value 4 Root DisableLayer 1
Layer 3
  Value 1 Root Scale 1.5 RotZ 10 MoveY 2
  Value 2 Attach copy.x Link Hip DisableLayer 2
  Value 3 Root Tint 1 0.5 0.25
"""
FAN = """
Model fan.x
Anim 1 3 ModelFile Spin
Layer 2 Value 1 Attach hat.x Link Blade
Layer 3 Value 3 Root MoveX 0.5
"""
FACE = """
Model head.glb  Scale 2 RotY 30
Anim 1 1 ModelFile Nod
Anim 1 3 ModelFile Grin
Layer 1 Value 1 Attach mask.glb
        Value 2 Attach mask.glb Morph Smile 0.75
        Value 3 Attach mask.glb Link Head ScaleX -3 RotZ 40
Layer 2 Value 1 Root Morph Smile 0.5 Tint 1 0.5 0.25
        Value 2 Root Cut ball.obj 0 Ball - - -
"""
COVERS = """
Model body.glb
Layer 1 Value 1 Attach tight.glb Cover 0
        Value 2 Attach long.glb Cover 0
        Value 3 Attach front.glb Cover 0
Layer 2 Value 1 Attach tent.glb
        Value 2 Root Texture 0 plain.png
"""
PROJECTS = {
    "links": STOCK
    | test_scenes.FILES
    | {"x.fo3d": LINKS, "fan.fo3d": FAN, "sprue.toml": 'dialect = "legacy"'},
    "morphs": test_morphs.FILES | {"x.fo3d": FACE},
    "covers": test_covers.FILES | {"x.fo3d": COVERS},
}


_read_once = lru_cache(1)(read_back)


@lru_cache(1)
def top_extras(data):
    return next(node["extras"] for node in gltf_json(data)["nodes"] if "extras" in node)


def outfits(rules):
    """Yield every choice of layer values."""
    choices = ([0, *(value["value"] for value in layer["values"])] for layer in rules["layers"])
    for values in product(*choices):
        yield dict(zip((layer["layer"] for layer in rules["layers"]), values, strict=True))


def dressed(data, values):
    """The asset of a file after its rules, for some layer values."""

    def decide(cases):
        chosen = {*values.items()}
        holding = (
            case
            for case in reversed(cases)
            if chosen.issuperset(map(tuple, case.get("if", ())))
            and chosen.isdisjoint(map(tuple, case.get("unless", ())))
        )
        return next(holding, {})

    asset, rules = _read_once(data), top_extras(data)["layerRules"]
    rig, shown = asset.skeleton, {decide(cases).get("show") for cases in rules["meshes"]}
    weights = {
        (rig.index[node], rule["target"]): case["weight"]
        for rule in rules["morphs"]
        if (case := decide(rule["cases"]))
        for node in rule["nodes"]
    }
    rest, moved = rig.rest.copy(), set()
    for rule in rules["transforms"]:
        if case := decide(rule["cases"]):
            moved.add(rig.index[rule["node"]])
            rest[rig.index[rule["node"]]] = compose(
                np.r_[case["translation"], case["rotation"], case["scale"]]
            )

    def weighted(mesh):
        targets = [replace(t, weight=weights.get((mesh.joint, t.name), t.weight)) for t in mesh.morphs]
        return replace(mesh, vertices=mesh.vertices.with_morphs(targets))

    def overruled(clip):
        curves = tuple(curve for curve in clip.curves if (curve.joint, curve.name) not in weights)
        return replace(clip.with_channels(c for c in clip.channels() if c.joint not in moved), curves=curves)

    return replace(
        asset,
        skeleton=Skeleton.from_matrices(rig.names, rig.parents, rest),
        drawables=tuple(weighted(mesh) for mesh in asset.drawables if rig.names[mesh.joint] in shown),
        clips={name: overruled(clip) for name, clip in asset.clips.items()},
        visible={},
    )
