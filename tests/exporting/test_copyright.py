"""A glTF file's line of copyright, which many licences require in each copy."""

from dataclasses import replace

import pytest

import sprue
from sprue.api.export import encode
from sprue.formats.gltf_writer import write_glb
from tests.exporting.reading import gltf_json
from tests.runtime.faces import garment, head
from tests.support import write_tree

FILES = {
    "face.fo3d": "Model head.glb Layer 1 Value 1 Attach mask.glb Layer 2 Value 1 Attach mask.glb",
    "head.glb": write_glb(replace(head(), copyright="© Ann")),
    "mask.glb": write_glb(replace(garment(), copyright="CC-BY Bo")),
}


@pytest.mark.parametrize("baked", [False, True])
def test_a_glb_has_the_line_of_each_file_that_is_worn_once(tmp_path, baked):
    root = write_tree(tmp_path / "source", FILES)
    if baked:
        sprue.bake(root, root := tmp_path / "baked")
    for layers, expected in ({}, "© Ann"), ({1: 1, 2: 1}, "© Ann\nCC-BY Bo"):
        glb = encode(sprue.open(root).instance("face.fo3d", layers))
        assert gltf_json(glb.data)["asset"]["copyright"] == expected


def test_an_fbx_export_says_that_it_has_no_such_line(tmp_path):
    fbx = encode(sprue.open(write_tree(tmp_path, FILES)).instance("face.fo3d"), ".fbx")
    assert "FBX has no line of copyright: '© Ann'" in [loss.message for loss in fbx.diagnostics]
