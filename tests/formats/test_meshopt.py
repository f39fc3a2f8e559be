"""meshopt files come from gltfpack, which has its own build of the encoder, or from the Python binding."""

import meshopt
import numpy as np
import pytest

from sprue import SprueError, read_asset
from sprue.core.errors import LimitError, MissingLibraryError
from tests.formats.compressed_files import (
    POINTS,
    Glb,
    assert_same_faces,
    faces,
    follow_advice,
    mutations,
    sail,
    uninstall,
)
from tests.formats.reading import read, refusal
from tests.peers import npx
from tests.support import CORPUS, needs_shared

NAME = "EXT_meshopt_compression"
STREAM = meshopt.encode_gltf_buffer(POINTS, "ATTRIBUTES")
DAMAGED = f"a.glb: the meshopt data ({NAME}) of buffer view 0 is damaged: "
TWIN = faces(read("a.glb", bytes(sail())), "Sway", 1)


def packed(stream=STREAM, required=True, **changes):
    """The sail, with its positions as this meshopt stream."""
    glb = sail()
    extension = glb.add_bytes(stream) | {"count": len(POINTS), "byteStride": 12, "mode": "ATTRIBUTES"}
    view = {"buffer": 1, "byteLength": POINTS.nbytes, "extensions": {NAME: extension | changes}}
    glb.json["bufferViews"][0] = view
    glb.json["buffers"].append({"byteLength": POINTS.nbytes})
    glb.declare(NAME, required)
    return glb


def by_gltfpack(folder, flags, source=None):
    if source is None:
        (source := folder / "twin.glb").write_bytes(bytes(sail()))
        # With no material, there is no transform that could undo quantised UVs.
        flags += " -noq" if flags == "-cf" else " -vtf"
    npx("gltfpack", "-i", source, "-o", file := folder / "sail.glb", "-kn", "-ke", "-kv", *flags.split())
    return file


def assert_is_the_sail(asset):
    assert [target.name for target in asset.drawables[0].morphs] == ["Billow"] and not asset.notes
    assert_same_faces(faces(asset, "Sway", 1), TWIN, 0.02)


@pytest.mark.parametrize(
    ("flags", "extension", "filters"),
    [
        ("-c", NAME, set()),
        ("-cc -vpf", NAME, {"OCTAHEDRAL", "QUATERNION", "EXPONENTIAL"}),
        ("-cz -ce khr", "KHR_meshopt_compression", {"OCTAHEDRAL", "COLOR"}),
    ],
)
def test_every_attribute_and_key_is_that_of_the_uncompressed_twin(tmp_path, flags, extension, filters):
    file = by_gltfpack(tmp_path, flags)
    json = Glb(file.read_bytes()).json
    assert {extension, "KHR_mesh_quantization"} <= {*json["extensionsRequired"]}
    assert filters <= {view["extensions"][extension].get("filter") for view in json["bufferViews"]}
    assert_is_the_sail(read_asset(file))


@needs_shared
def test_a_compressed_corpus_file_moves_as_its_twin_does(tmp_path):
    source = CORPUS / "rigs/RobotExpressive.glb"
    twin, asset = read_asset(source), read_asset(by_gltfpack(tmp_path, "-cc -af 0", source))
    for clip in twin.clips:
        np.testing.assert_allclose(asset.bounds(clip, 0.4), twin.bounds(clip, 0.4), atol=0.01)


@needs_shared
def test_quantised_uvs_lie_where_they_did(tmp_path):
    source = CORPUS / "gltf/BoxTextured.glb"
    twin, box = (read_asset(file).drawables[0] for file in (source, by_gltfpack(tmp_path, "-cc", source)))
    np.testing.assert_allclose(*(np.unique(each.uvs.round(2), axis=0) for each in (box, twin)))


def test_a_fallback_opens_without_the_library_and_the_library_needs_no_fallback(tmp_path, monkeypatch):
    file = by_gltfpack(tmp_path, "-cf")
    with monkeypatch.context() as patch:
        uninstall(patch, "meshopt")
        assert_is_the_sail(read_asset(file))
    (tmp_path / "sail.fallback.bin").unlink()
    assert_is_the_sail(read_asset(file))


def test_a_placeholder_is_no_fallback():
    assert_is_the_sail(read("a.glb", bytes(packed(required=False))))


@pytest.mark.parametrize("version", ["ext", "khr"])
def test_without_the_library_the_refusal_names_the_extra_and_a_command_that_works(
    tmp_path, monkeypatch, version
):
    uninstall(monkeypatch, "meshopt")
    with pytest.raises(
        MissingLibraryError, match=f"sail.glb, which uses {version.upper()}_meshopt"
    ) as raised:
        read_asset(by_gltfpack(tmp_path, f"-cc -ce {version}"))
    assert raised.value.hint.startswith('run pip install "sprue[meshopt]"; or')
    assert_is_the_sail(follow_advice(raised.value.hint, tmp_path))


@pytest.mark.parametrize(
    ("glb", "cause"),
    [
        (packed(STREAM[:-9]), "the decoder refuses it"),
        (packed(b""), "the decoder refuses it"),
        (packed(mode="TRIANGLES"), "the decoder refuses it"),
        (packed(filter="QUATERNION"), "the decoder refuses it"),
        (packed(byteLength=10**6), "it runs past the end of its buffer"),
        (packed(count=80), "it has 960 bytes for a view of 972"),
        (packed(meshopt.encode_gltf_buffer(POINTS + 1, "ATTRIBUTES")), "its positions lie outside the box"),
    ],
    ids=["cut", "empty", "mode", "filter", "length", "count", "garbled"],
)
def test_damage_is_refused_by_name(glb, cause):
    assert refusal("a.glb", bytes(glb)).startswith(DAMAGED + cause)


def test_a_stated_size_past_the_limit_is_refused_before_decoding():
    glb = packed(count=10**9)
    glb.json["bufferViews"][0]["byteLength"] = 12 * 10**9
    with pytest.raises(LimitError, match="bytes after decompression"):
        read("a.glb", bytes(glb))


def test_a_mutated_stream_is_refused_by_name_or_stays_near_its_box():
    outcomes = []
    for stream in mutations(STREAM, 200):
        try:
            outcomes.append(np.abs(read("a.glb", bytes(packed(stream))).drawables[0].positions).max() < 1.06)
        except SprueError as error:
            outcomes.append(error.message.startswith(DAMAGED))
    assert all(outcomes)
