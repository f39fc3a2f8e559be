"""Exports, read back and held to the instance that they came from."""

import json
import struct

from sprue.core.tree import MemoryTree
from sprue.formats.loading import parse_asset
from tests.likeness import faces_of_asset, faces_of_instance, mismatch


def read_back(data, suffix=".glb"):
    return parse_asset(data, f"exported{suffix}", MemoryTree({}))


def gltf_json(data):
    return json.loads(data[20 : 20 + struct.unpack_from("<I", data, 12)[0]])


def assert_plays_alike(make, asset, clips=None, phases=(0.13, 0.58, 0.91)):
    """`make` gives a fresh instance. The file must stand as it does, and follow it through each clip."""
    assert mismatch(faces_of_instance(make()), faces_of_asset(asset)) < 1e-3
    for name in asset.clips if clips is None else clips:
        instance, now = make(), 0.0
        for part in instance.walk():
            if ":" in name:
                part.play(*name.split(":"), fade=0)
            elif name in part.clip_names:
                part.play_clip(name, fade=0)
        for time in (phase * asset.clips[name].duration for phase in phases):
            instance.update(time - now)
            now = time
            assert mismatch(faces_of_instance(instance), faces_of_asset(asset, name, time)) < 1e-3, (
                name,
                time,
            )
