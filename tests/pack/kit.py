"""A tiny source tree that uses every kind of file and link, and what can be seen of a library on it."""

import io
from pathlib import Path

import numpy as np
from PIL import Image

from fuzz.samples import flag
from sprue import nnl
from sprue.formats.gltf_writer import write_glb
from tests.support import write_tree

TRIANGLE = "o Blade\nv 0 0 0\nv 1 0 0\nv 0 {} 0\nvt 0 0\nf 1/1 2/1 3/1\n"


def png(colour, side=2):
    """A plain image. One of 16 pixels a side has enough noise in a corner to take some room."""
    pixels = np.full((side, side, 3), colour, np.uint8)
    pixels[2:, 2:] = np.random.default_rng(0).integers(0, 256, (side - 2, side - 2, 3))
    stream = io.BytesIO()
    Image.fromarray(pixels).save(stream, "PNG")
    return stream.getvalue()


FILES = {
    "sprue.toml": """
[enums.CritterActionAnim]
Wave = 41

[layers]
tool = { index = 1, values = { blade = 1 } }

[visibility."flag.fo3d"]
file = "art/flag.vis"
groups = { 0 = "Cloth" }
""",
    "flag.fo3d": """
Model art/flag.glb
RotationBone Pole
FastTransitionBone Tip
Anim CritterStateAnim::Unarmed CritterActionAnim::Wave ModelFile Wave
Anim CritterStateAnim::Unarmed CritterActionAnim::Walk art/other.glb ~Wave
AnimSpeed CritterStateAnim::Unarmed CritterActionAnim::Walk 2
ActionAnimEqual CritterActionAnim::Run CritterActionAnim::Walk
AnimLayerValue CritterStateAnim::Unarmed CritterActionAnim::Walk 2 1
Include TEMPLATE_gear.fo3d bone Tip
""",
    "TEMPLATE_gear.fo3d": """
Layer 1
Value 1 Attach art/blade.obj Link %bone% MoveX 0.5 Texture 0 Parent
Value 2 Attach pennant.fo3d DisableLayer 4
Layer 2 Value 1 AttachParticles effects/smoke.spk Link %bone%
Layer 3 Value 1 Root Texture 0 blue.png Effect effects/glow.fofx Cut art/cutter.obj 0 All - - -
""",
    "pennant.fo3d": "Model art/other.glb\nScale 0.5\n",
    "mast.lua": """
Model "flag" { mesh = "flag.fo3d" }
Model "blade" { mesh = "art/blade.obj", data = { weight = 2 } }
Object "mast" { parts = { { "flag" }, { "blade", at = "flag.Tip" } } }
""",
    "art/flag.glb": write_glb(flag()),
    "art/other.glb": write_glb(flag()),
    "art/flag.vis": nnl.encode(nnl.from_tracks([{0: [(0, True), (24, False)]}, {0: [(0, True)]}])),
    "art/blade.obj": "mtllib blade.mtl\nusemtl Steel\n" + TRIANGLE.format(1),
    "art/blade.mtl": "newmtl Steel\nKd 0.5 0.5 0.5\n",
    "art/cutter.obj": TRIANGLE.format(0.5),
    "art/unused.obj": TRIANGLE.format(2),
    "art/crest.png": png((255, 0, 0)),
    "art/blue.png": png((0, 0, 255), 16),
    "effects/glow.fofx": "[Effect]\n",
    "effects/smoke.spark": "<SPARK/>\n",
    "notes.txt": "Not a resource.\n",
}
OUTFITS = ({}, {1: 1}, {1: 2, 3: 1})


def write_kit(root):
    return write_tree(root, FILES)


def contents(folder):
    """Every file under a folder, with its bytes."""
    files = (path for path in Path(folder).rglob("*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in files}


def observed(library, instance):
    """All that a game would take from an instance, as plain values."""
    seen = [instance.joint_names, instance.matrices.tolist(), instance.frame_rectangle()]
    for batch in (batch for joined in instance.walk() for batch in joined.batches):
        seen += [batch.positions.tolist(), batch.triangles.tolist(), batch.textures, batch.effect]
        seen += [library.texture(key).tobytes() for key in batch.textures if key]
    return [*seen, len(instance.particles)]
