"""The small trees in which descriptions, packs and saves are tried."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np

from fuzz import oddities, samples
from sprue import SprueError, nnl
from sprue.assets import Asset
from sprue.baking import Baker
from sprue.core.config import load_settings
from sprue.core.png import encode_png
from sprue.core.settings import Settings, Sidecar
from sprue.core.tree import MemoryTree
from sprue.demo.project import project_files
from sprue.formats import parse_assets
from sprue.formats.gltf_writer import write_glb
from sprue.library import Library
from sprue.model import Resources
from sprue.pack.bundle import Bundle, Bundler
from sprue.pack.manifest import Manifest
from sprue.pack.resources import BakedResources

MODEL = "flag.fo3d"
CREST = encode_png(np.full((2, 2, 4), 200, np.uint8))
DESCRIPTION = b"""\
Model flag.glb  # a comment
Scale 2 RotY+ 30 MoveZ* 0.5 Speed 1.5
Include TEMPLATE_wear.fo3d crest crest.png bone Tip
Anim CritterStateAnim::Unarmed CritterActionAnim::Idle ModelFile Wave
Anim 1 3 ModelFile ~Base
AnimSpeed 1 3 2
AnimLayerValue 1 3 2 1
ActionAnimEqual 5 3
Clips "flag.?"
Event Wave "high point" 0.5
RotationBone "Pole" FastTransitionBone Tip
"""
TEMPLATE = b"""\
Layer 1 Value 1 Attach flag.x Texture 0 Parent_Cloth Cover 0
Value 2 Attach flag.obj Link %bone% MoveX 1 ScaleZ -1 DisableLayer 2-3
Layer 2 Value 1 Root Mesh Cloth Texture 1 %crest% Effect glow.fofx
Cut box.obj All Box - - -
Layer 3 Value 1 Root DisableMesh Cloth AttachParticles smoke.spk Link Pole
"""

_BOX = "o Box\n{}f 1 2 4 3\nf 5 7 8 6\n".format(
    "".join(f"v {x} {y} {z}\n" for x in (0.5, 2) for y in (0.5, 2) for z in (-1, 1))
)


@cache
def _files() -> dict[str, bytes]:
    flag = samples.flag()
    return {
        "flag.glb": write_glb(flag),
        "flag.x": samples.x_binary(samples.x_objects(flag)),
        "flag.obj": samples.obj_text(flag),
        "flag.mtl": oddities.MTL,
        "flag.nnl": nnl.encode(nnl.from_tracks([{1: [(0, True), (9, False)]}])),
        "box.obj": _BOX.encode(),
        "crest.png": CREST,
        "glow.fofx": b"",
        "smoke.spk": b"",
    }


@cache
def _asset(path: str) -> Asset | SprueError:
    return parse_assets([path], MemoryTree(_files()))[path]


def baker(dialect: str = "standard", text: bytes = DESCRIPTION, template: bytes = TEMPLATE) -> Baker:
    """Open a small source tree that holds a description and its template. Its meshes are read only once."""
    tree = MemoryTree(_files() | {MODEL: text, "TEMPLATE_wear.fo3d": template})
    settings = Settings(
        dialect=dialect, visibility={"flag.glb": Sidecar(file="flag.nnl", groups={1: "Cloth"})}
    )
    return Baker(tree, settings, lambda paths, _: {path: _asset(path) for path in paths})


def bundle() -> Bundle:
    """Return the tree of `baker`, baked."""
    source = baker()
    bundler = Bundler(source, source.settings)
    play(bundler)
    return bundler.bundle()


def baked(manifest: bytes, stored: Mapping[str, bytes]) -> BakedResources:
    return BakedResources(Manifest.decode(manifest), lambda name: stored.get(name, b""))


def ships() -> Library:
    """Open the sample project, for its Objects."""
    tree = MemoryTree(project_files())
    return Library(Path(), Baker(tree, load_settings(tree)))


def play(resources: Resources) -> None:
    """Wear each of the first few layer values, play each of the first few pairs, and skin the result."""
    instance = Library(Path(), resources).instance(MODEL)
    definition = instance.model.definition
    for link in definition.links[:5]:
        instance.set_layers({link.layer: link.value})
        instance.bounds()
    for anim in definition.anims[:2]:
        instance.play(*anim.pair)
        instance.update(0.4)
        instance.bounds()
