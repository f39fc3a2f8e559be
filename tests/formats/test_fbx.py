"""FBX beyond the corpus's reference values: damage, encodings, and what the modelling tools exported."""

import json

import numpy as np
import pytest

from fuzz.samples import flag
from sprue import SprueError, read_asset
from sprue.core.tree import FolderTree, MemoryTree
from sprue.formats import parse_assets
from sprue.formats.fbx_writer import write_fbx
from tests.formats.reading import SAVED_AS, areas, close
from tests.support import CORPUS, needs_shared

ASCII = """\
; FBX 7.4.0 project file
; a comment
FBXHeaderExtension: {
 FBXVersion: 7400
}
Objects: {
 Geometry: 1, "Geometry::", "Mesh" {
  Vertices: *15 {
   a: 0,0,0,2,0,0,2,2,0,1,1,0,0,2,0
  }
  PolygonVertexIndex: *5 {
   a: 0,1,2,3,-5
  }
 }
 Model: 2, "Model::Dented", "Mesh" {
  Properties70: {
   P: "Lcl Translation", "Lcl Translation", "", "A",1,2,3
  }
 }
}
Connections: {
 C: "OO",2,0
 C: "OO",1,2
}
"""
WAYS = ("crlf", "cr", "bom", "utf-16", "windows-1251", "no-final-newline")


@pytest.fixture(scope="module")
def results():
    """All in one batch, which a faulty file must not spoil."""
    binary = write_fbx(flag())
    files = {
        "half.fbx": binary[: len(binary) // 2],
        "half-text.fbx": ASCII[: ASCII.index("PolygonVertexIndex")].encode(),
        "unconnected.fbx": ASCII[: ASCII.index("Connections")].encode(),
        "open.fbx": ASCII[: ASCII.rindex(" C: ")].encode(),
        "letter.fbx": b"Dear Ann,\nhere is the model.",
        "flag.fbx": binary,
        **{f"{way}.FBX": SAVED_AS[way](ASCII) for way in WAYS},
    }
    return parse_assets(files, MemoryTree(files))


@pytest.mark.parametrize("way", WAYS)
def test_text_as_people_save_it(results, way):
    asset = results[f"{way}.FBX"]
    close(asset.bounds(), [[1, 2, 3], [3, 4, 3]])
    close(np.abs(areas(asset.drawables[0])).sum(0), [0, 0, 3])


def test_skins_and_clips(results):
    close(results["flag.fbx"].bounds("Wave", 1), [[0, 0, 0], [1, 1, 2]])


@pytest.mark.parametrize("path", ["half.fbx", "half-text.fbx", "unconnected.fbx", "open.fbx", "letter.fbx"])
def test_damage_is_named_in_words(results, path):
    assert isinstance(results[path], SprueError)
    assert path in results[path].message and "0x" not in results[path].message
    assert "cut short" in results[path].hint


@needs_shared
def test_vertices_lie_where_the_modelling_tool_put_them():
    files = json.loads((CORPUS / "expected.json").read_bytes())["files"]
    exact = [p for p, e in files.items() if e.get("ground_truth") and "dual_quaternion" not in e["features"]]
    assert len(exact) > 10
    for path, asset in parse_assets(exact, FolderTree(CORPUS)).items():
        for truth in files[path]["ground_truth"]:
            wanted = np.concatenate(
                [d.positions for d in read_asset(CORPUS / "fbx" / truth["obj"]).drawables]
            )
            wanted = wanted * truth.get("scale", 1)
            world = asset.skeleton.rest_world
            if clip := asset.clips.get(truth.get("clip")):
                time = truth["time"] - clip.start
                world = clip.pose(asset.skeleton, [time])[0]
            points = np.concatenate(
                [d.posed(world, clip and clip.morph_weights(d.joint, time)) for d in asset.drawables]
            )
            gaps = np.linalg.norm(wanted[:: len(wanted) // 200 + 1, None] - points, axis=2).min(1)
            assert gaps.max() < 1e-2 * np.linalg.norm(np.ptp(wanted, axis=0)), truth
