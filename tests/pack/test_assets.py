import dataclasses
import json
import struct
import zlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sprue import SprueError
from sprue.assets import MorphTarget, Vertices
from sprue.pack import pack_asset, unpack_asset
from sprue.pack.container import load
from tests.pack.samples import assert_same, body, header_of, mutated, random_asset, resealed, slide

PACK = pack_asset(body(slide("Walk", 2)), "standard")


@settings(max_examples=30)
@given(st.integers(0, 2**32))
def test_an_asset_comes_back_as_it_was_and_packs_to_the_same_bytes(seed):
    asset = random_asset(seed)
    data = pack_asset(asset)
    assert_same(unpack_asset(data, "a.pack"), asset)
    assert pack_asset(unpack_asset(data, "a.pack")) == data


def test_the_layout_is_as_documented():
    magic, version, checksum, length = struct.unpack_from("<8sIIQ", PACK)
    assert (magic, version, checksum) == (b"\x89SPRUE\r\n", 2, zlib.crc32(PACK[16:]))
    header = header_of(PACK)
    assert json.dumps(header, sort_keys=True, separators=(",", ":")).encode() == PACK[24 : 24 + length]
    assert (header["kind"], header["dialect"], header["arrays"][0]) == ("mesh", "standard", ["<i4", [3]])
    assert struct.unpack_from("<3i", PACK, (24 + length + 63) // 64 * 64) == (-1, 0, 1)


@pytest.mark.parametrize("padding", [0, 1 << 20])
def test_arrays_from_a_file_are_aligned_views_that_cannot_be_written(tmp_path, padding):
    (tmp_path / "a").write_bytes(pack_asset(dataclasses.replace(body(), images={"big": bytes(padding)})))
    data = load(tmp_path / "a")
    positions = unpack_asset(data, "a").drawables[1].positions
    assert positions.ctypes.data % 64 == 0 and not positions.flags.writeable
    assert np.shares_memory(positions, np.frombuffer(data, np.uint8))
    assert (type(data.obj).__name__ == "mmap") == bool(padding)


def test_every_changed_byte_and_every_cut_is_noticed():
    for place in range(len(PACK)):
        for damaged in (PACK[:place], PACK[:place] + bytes([PACK[place] ^ 1]) + PACK[place + 1 :]):
            with pytest.raises(SprueError, match=r"^a\.pack "):
                unpack_asset(damaged, "a.pack")


def test_a_newer_version_is_refused_by_name():
    with pytest.raises(SprueError, match=r"a\.pack has format version 3.*upgrade"):
        unpack_asset(PACK[:8] + b"\3" + PACK[9:], "a.pack")


@pytest.mark.parametrize("field", ["triangles", "triangle_materials", "joints", "influences"])
@pytest.mark.parametrize("index", [-1, 99])
def test_a_crafted_index_is_refused_though_the_checksum_is_right(field, index):
    asset = body()
    owner = asset.drawables[0].vertices if field == "influences" else asset.drawables[0]
    object.__setattr__(owner, field, np.full_like(getattr(owner, field), index))
    with pytest.raises(SprueError, match=f"damaged: .* {index} is referred to"):
        unpack_asset(pack_asset(asset), "a.pack")


def test_a_material_of_version_1_has_its_texture_as_the_base_colour_map():
    header = header_of(PACK)
    header["content"]["drawables"][0]["materials"] = [{"name": "skin", "texture": "a.png"}]
    data = resealed(PACK[:8] + b"\1" + PACK[9:], header)
    (material,) = unpack_asset(data, "a.pack").drawables[0].materials
    assert (material.texture, material.texture_keys(), material.metallic) == ("a.png", ["a.png"], 0)


def test_an_attribute_or_a_map_that_has_no_row_is_refused_not_dropped():
    with_map, with_array = header_of(PACK), header_of(PACK)
    with_map["content"]["drawables"][0]["materials"][0]["maps"] = {"rust": {"key": "a.png"}}
    first, second = (drawable["arrays"] for drawable in with_array["content"]["drawables"])
    first["wind"] = second["uvs"]
    for header, words in ((with_map, "material map 'rust'"), (with_array, "vertex attribute 'wind'")):
        with pytest.raises(SprueError, match=f"damaged: there is no {words}"):
            unpack_asset(resealed(PACK, header), "a.pack")


def test_one_array_cannot_serve_twice():
    header = header_of(PACK)
    header["content"]["drawables"] *= 2
    with pytest.raises(SprueError, match="is missing"):
        unpack_asset(resealed(PACK, header), "a.pack")


def test_a_crafted_header_gives_a_usable_asset_or_an_error():
    outcomes = set()
    for header in mutated(header_of(PACK)):
        try:
            asset = unpack_asset(resealed(PACK, header), "a.pack")
        except SprueError:
            outcomes.add("refused")
        else:
            outcomes.add("read")
            assert all(np.isfinite(asset.bounds(clip, 0.5)).all() for clip in [None, *asset.clips])
    assert outcomes == {"read", "refused"}


def test_morph_targets_take_room_only_for_the_vertices_that_they_move():
    count, moved = 30_000, 100
    skin = {"influences": np.zeros((count, 1)), "weights": np.ones((count, 1))}
    deltas = {"positions": np.ones((moved, 3))}
    targets = [MorphTarget(f"shape{n}", np.arange(moved) + n, deltas) for n in range(60)]

    def size(morphs):
        vertices = Vertices(morphs, positions=np.zeros((count, 3)), **skin)
        mesh = dataclasses.replace(body().drawables[0], vertices=vertices)
        return len(pack_asset(dataclasses.replace(body(), drawables=(mesh,))))

    # A moved vertex takes 16 bytes, and each target a little for its header and its alignment.
    assert 60 * moved * 16 <= size(targets) - size([]) <= 60 * (moved * 16 + 300)
