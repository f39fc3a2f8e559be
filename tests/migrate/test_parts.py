"""Drawables are split and moved to other nodes, while cuts and garments stay where they were."""

import numpy as np
import pytest

from tests.formats.fbx_files import Fbx
from tests.formats.reading import close
from tests.migrate.kit import Migration
from tests.x_files import frame, mesh, x_file

GEOMETRIC = [
    {"GeometricTranslation": (0, 5, 0)},
    {"GeometricScaling": (3, 1, 2), "GeometricRotation": (10, 20, 70)},
    {"GeometricTranslation": (0, 5, 0), "Lcl_Scaling": (1, 1, -1)},
    {"GeometricScaling": (1, -1, 1), "Lcl_Scaling": (1, 1, -1)},
    {"GeometricScaling": (1, -1, 1)},
]


def rewritten(name, at, **values):
    """A file that migration has to rewrite, with one triangle."""
    fbx = Fbx()
    fbx.mesh(name, fbx.node("Holder", Lcl_Scaling=(4, 4, 4), Lcl_Translation=at), InheritType=2, **values)
    return fbx.binary()


def corners(library, layers):
    parts = library.instance("x.fo3d", layers=layers).walk()
    return np.concatenate([batch.positions for part in parts for batch in part.batches])


@pytest.mark.parametrize("geometric", GEOMETRIC)
@pytest.mark.parametrize(
    "text",
    [
        "Model m.fbx\nCut s.fbx 0 Ball - - -",
        "Model m.fbx\nCut s.fbx 0 Ball - - -\nLayer 1 Value 1 Attach s.fbx Link Holder",
        "Model p.fbx\nCut s.fbx 1 Ball - - -\nLayer 1 Value 1 Attach m.fbx Link Holder",
        "Model m.fbx\nLayer 1 Value 1 Attach knife.fo3d Link Holder",
    ],
)
def test_a_cut_ignores_geometric_transforms_as_it_did(tmp_path, geometric, text):
    files = {
        "m.fbx": rewritten("Body", (0, 0, 0), **geometric),
        "s.fbx": rewritten("Ball", (0.5, -1, -1.5 * geometric.get("Lcl_Scaling", (1, 1, 1))[2]), **geometric),
        "p.fbx": rewritten("Post", (0, 0, 0)),
        "knife.fo3d": "Model p.fbx\nCut s.fbx 0 Ball - - -",
        "x.fo3d": text,
    }
    done = Migration(tmp_path, files, stock={}, alike=[])  # a face that is rewound is trimmed to other faces
    before, after = (corners(library, {1: 1} if "Layer" in text else {}) for library in (done.old, done.new))
    assert len(before) == len(after) and len(after) % 3 == 1  # one triangle has lost a corner
    close(np.linalg.norm(before[:, None] - after, axis=-1).min(1), 0)


def test_the_material_parts_of_a_rigid_garment_follow_its_wearer(tmp_path):
    files = {
        "m.x": x_file(frame("Top", mesh("red.tga"), frame("Head", frame("Nose")))),
        "g.x": x_file(frame("Top", mesh("red.tga"), frame("Head", mesh("red.tga", "blue.tga")))),
        "x.fo3d": "Model m.x\nLayer 1 Value 1 Attach g.x\nValue 2 Attach g.x DisableMesh Head",
    }
    done = Migration(tmp_path, files)
    garment = done.asset("g.fbx")
    assert {garment.skeleton.names[j] for d in garment.drawables for j in d.joints} == {"Top", "Head"}
    assert "joints-left-behind" not in done.report


def test_a_shape_that_is_also_drawn_keeps_its_materials_and_cuts_in_one_piece(tmp_path):
    halves = "usemtl red\nf 1 2 3\nusemtl blue\nf 2 4 3\n"
    files = {
        "s.obj": f"mtllib s.mtl\no Ball\nv -2 -1 0\nv 0 -1 0\nv 0 1 0\nv 2 1 0\n{halves}",
        "s.mtl": "newmtl red\nmap_Kd red.tga\nnewmtl blue\nmap_Kd blue.tga\n",
        "m.obj": "o Body\nv 0 0 0\nv 5 0 0\nv 0 5 0\nf 1 2 3\n",
        "x.fo3d": "Model m.obj\nCut s.obj 0 Ball - - -\nLayer 1 Value 1 Attach s.obj Link Body",
    }
    done = Migration(tmp_path, files)
    close(np.sort(np.linalg.norm(corners(done.new, {}), axis=1)), [2, 2, 5, 5])
    assert "Cut s_shapes.fbx 0 Ball" in done.text("x.fo3d")
