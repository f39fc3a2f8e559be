"""A crafted pack has a checksum that matches. It may be refused or played, and nothing else may happen."""

import dataclasses
import json
import os
from collections import Counter
from itertools import islice
from pathlib import Path

import numpy as np
import pytest

import sprue
from sprue.api.bake import bake
from sprue.library import Library
from sprue.meshops.select import with_faces
from sprue.pack import pack_asset, unpack_asset
from sprue.pack.manifest import Manifest
from sprue.pack.resources import BakedResources
from sprue.rendering.camera import Camera
from tests.pack.kit import contents, write_kit
from tests.pack.samples import header_of, mutated, resealed, with_crafted_numbers
from tests.rendering.scenes import render

# Numbers that are finite but absurd may overflow. What matters is that no index does.
pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

STEP = int(os.environ.get("SPRUE_TEST_DAMAGE_STEP", "23"))
"""Every so-manieth mutation is tried. For all of them, set it to 1, and NUMBA_BOUNDSCHECK=1 too."""


@pytest.fixture(scope="module")
def baked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("damage")
    outcome = bake(write_kit(folder / "source"), folder / "out", workers=1)
    return outcome.manifest, contents(outcome.folder / "sprue-data")


def outcome(manifest, stored):
    """Run every kernel on a baked tree."""
    try:
        library = Library(Path(), BakedResources(Manifest.decode(manifest), stored.__getitem__))
        flag = library.instance("flag.fo3d")
        for layers, action in ({1: 1, 3: 1}, 41), ({1: 2}, 5):
            flag.play(1, action, layers=layers)
            flag.move(30, 70)
            flag.update(0.3)
            render([flag], Camera(16, 16, (8, 8), 4.0))
            flag.view_rectangle()
        crowd = library.crowd("flag.fo3d", 2, {1: 1})
        crowd.play(1, 41)
        crowd.update(0.4)
        crowd.skin()
        crowd.bounds()
    except sprue.SprueError:
        return "refused"
    return "played"


def test_a_crafted_manifest(baked):
    manifest, stored = baked
    texts = islice(mutated(json.loads(manifest.encode())), 0, None, STEP)
    assert {outcome(json.dumps(text).encode(), stored) for text in texts} == {"played", "refused"}


@pytest.mark.parametrize("path", ["flag.fo3d", "art/flag.glb", "art/other.glb", "art/blade.obj"])
def test_a_crafted_pack(baked, path):
    manifest, stored = baked
    name = (manifest.models | manifest.meshes)[path]
    pack = stored[name]
    crafted = [
        *(resealed(pack, header) for header in islice(mutated(header_of(pack)), 0, None, STEP)),
        *islice(with_crafted_numbers(pack), 0, None, 1 + STEP // 8),
        *stored.values(),
    ]
    counts = Counter(outcome(manifest.encode(), stored | {name: data}) for data in crafted)
    assert counts["played"] and counts["refused"] > counts["played"] / 2


@pytest.mark.parametrize("path", ["art/flag.glb", "art/blade.obj", "art/cutter.obj"])
@pytest.mark.parametrize("emptied", ["faces", "vertices", "influences", "bindings", "drawables"])
def test_a_mesh_with_nothing_in_it(baked, path, emptied):
    """A mesh may be empty. Vertices that nothing moves are damage, and a cut needs its shape."""
    manifest, stored = baked
    asset = unpack_asset(stored[manifest.meshes[path]], path)
    (mesh,) = asset.drawables
    if emptied == "influences":
        mesh.vertices.influences, mesh.vertices.weights = mesh.influences[:, :0], mesh.weights[:, :0]
    else:
        mesh = with_faces(mesh, np.s_[:0])
    if emptied in ("vertices", "bindings"):
        mesh = dataclasses.replace(mesh, vertices=mesh.vertices.take(np.arange(0)))
    if emptied == "bindings":
        mesh = dataclasses.replace(mesh, joints=mesh.joints[:0], offsets=mesh.offsets[:0])
    pack = pack_asset(dataclasses.replace(asset, drawables=() if emptied == "drawables" else (mesh,)))
    refused = emptied == "influences" or (path, emptied) == ("art/cutter.obj", "drawables")
    result = outcome(manifest.encode(), stored | {manifest.meshes[path]: pack})
    assert result == ("refused" if refused else "played")


def test_a_manifest_cannot_name_a_file_outside_its_folder(baked):
    manifest, _ = baked
    text = manifest.encode().replace(manifest.files["art/blue.png"].encode(), b"../../secret.bin")
    with pytest.raises(sprue.SprueError, match=r"sprue-bake\.json is damaged"):
        Manifest.decode(text)


def test_a_damaged_texture_is_named(baked):
    manifest, stored = baked
    resources = BakedResources(manifest, (stored | {manifest.files["art/blue.png"]: b"?"}).__getitem__)
    with pytest.raises(sprue.SprueError, match=r"art/blue\.png \(sprue-data/\w+\.bin\) is damaged"):
        resources.texture("art/blue.png")
