"""Draco files come from glTF-Transform, which has its own build of the encoder, or from DracoPy."""

import sys

import DracoPy
import numpy as np
import pytest

from sprue import SprueError, read_asset
from sprue.core.errors import LimitError, MissingLibraryError
from sprue.formats.gltf.compression import draco
from tests.formats.compressed_files import (
    POINTS,
    TRIANGLES,
    Glb,
    assert_same_faces,
    faces,
    follow_advice,
    mutations,
    sail,
    uninstall,
)
from tests.formats.reading import close, read, refusal
from tests.peers import npx
from tests.support import CORPUS, needs_shared

NAME = "KHR_draco_mesh_compression"
STREAM = DracoPy.encode(POINTS, TRIANGLES, quantization_bits=14)
DAMAGED = "a.glb: the Draco data of mesh 'Canvas', in buffer view 12, is damaged: "


def packed(stream=STREAM, fallback=False):
    """The sail's positions alone, as this Draco stream."""
    glb = sail(morphs=False)
    extension = {"bufferView": glb.add_view(stream), "attributes": {"POSITION": 0}}
    glb.primitive.update(attributes={"POSITION": 0}, extensions={NAME: extension})
    glb.declare(NAME, required=not fallback)
    for index in () if fallback else (0, glb.primitive["indices"]):
        del glb.json["accessors"][index]["bufferView"]
    return glb


def changed(accessor, **changes):
    glb = packed()
    glb.json["accessors"][accessor] |= changes
    return bytes(glb)


def assert_is_the_sail(data):
    found = faces(read("a.glb", data))["positions"]
    assert_same_faces({"positions": found}, {"positions": POINTS[TRIANGLES]}, 1e-4)


def transformed(folder, source, *commands):
    for number, command in enumerate(commands):
        name, *flags = command.split()
        npx("@gltf-transform/cli", name, source, source := folder / f"{number}.glb", *flags)
    return source


@pytest.mark.parametrize(
    ("morphs", "commands"),
    [
        (False, ["draco --encode-speed 0 --decode-speed 0"]),
        (True, ["draco"]),
        (False, ["quantize", "draco --method sequential"]),
    ],
    ids=["edgebreaker", "morphs", "integers"],
)
def test_every_attribute_is_that_of_the_uncompressed_twin(tmp_path, morphs, commands):
    (twin := tmp_path / "twin.glb").write_bytes(bytes(sail(morphs)))
    file = transformed(tmp_path, twin, *commands)
    assert NAME in Glb(file.read_bytes()).json["extensionsRequired"]
    asset, expected = read_asset(file), faces(read_asset(twin), "Sway", 1)
    assert len(expected) == 6 and not asset.notes
    assert [target.name for target in asset.drawables[0].morphs] == ["Billow"] * morphs
    assert_same_faces(faces(asset, "Sway", 1), expected, 0.006)


@needs_shared
def test_the_corpus_file_is_what_another_decoder_makes_of_it(tmp_path):
    file = CORPUS / "khronos/RiggedFigure/RiggedFigure.gltf"
    twin = read_asset(transformed(tmp_path, file, "copy"))
    assert_same_faces(faces(read_asset(file), "clip0", 0.5), faces(twin, "clip0", 0.5), 1e-6)


@needs_shared
@pytest.mark.parametrize("name", ["gltf/cesium_man.gltf", "rigs/RobotExpressive.glb"])
def test_a_compressed_corpus_file_moves_as_its_twin_does(tmp_path, name):
    twin, asset = read_asset(CORPUS / name), read_asset(transformed(tmp_path, CORPUS / name, "draco"))
    for clip in twin.clips:
        np.testing.assert_allclose(asset.bounds(clip, 0.4), twin.bounds(clip, 0.4), atol=2e-3)


@pytest.mark.parametrize("count", [3, 200])
def test_the_decoded_number_of_vertices_counts(count):
    assert_is_the_sail(changed(0, count=count))


def test_a_strip_is_decoded_to_a_list():
    glb = packed()
    glb.primitive["mode"] = 5
    assert_is_the_sail(bytes(glb))


def test_primitives_may_share_their_accessors():
    glb = packed()
    half = glb.add_view(DracoPy.encode(POINTS, TRIANGLES[:64]))
    second = glb.primitive | {"extensions": {NAME: {"bufferView": half, "attributes": {"POSITION": 0}}}}
    glb.json["meshes"][0]["primitives"] += [second, second]
    assert read("a.glb", bytes(glb)).triangle_count == 128 + 64 + 64


def test_an_uncompressed_attribute_may_lie_beside_the_compressed():
    glb = packed(DracoPy.encode(POINTS, TRIANGLES, quantization_bits=20, preserve_order=True))
    glb.primitive["attributes"]["TEXCOORD_0"] = 3
    (drawable,) = read("a.glb", bytes(glb)).drawables
    close(drawable.uvs, drawable.positions[:, :2] * (1, -1) + (0.25, 1))


def test_a_morph_target_must_have_the_decoded_length():
    glb = packed()
    glb.json["accessors"][0]["count"] = 80
    glb.primitive["targets"] = [{"POSITION": glb.add_accessor(POINTS[:80])}]
    assert "it has 80 values for 81 vertices" in refusal("a.glb", bytes(glb))


def test_a_fallback_opens_without_the_library(monkeypatch):
    uninstall(monkeypatch, "DracoPy")
    assert_is_the_sail(bytes(packed(fallback=True)))


def test_a_file_without_a_fallback_is_decoded_though_it_does_not_declare_draco():
    glb = packed()
    del glb.json["extensionsRequired"], glb.json["extensionsUsed"]
    assert_is_the_sail(bytes(glb))


def test_without_the_library_the_refusal_names_the_extra_and_a_command_that_works(tmp_path, monkeypatch):
    uninstall(monkeypatch, "DracoPy")
    (file := tmp_path / "my sail.glb").write_bytes(bytes(packed()))
    with pytest.raises(MissingLibraryError, match=f"reading my sail.glb, which uses {NAME}") as raised:
        read_asset(file)
    assert raised.value.hint.startswith('run pip install "sprue[draco]"; or')
    close(follow_advice(raised.value.hint, tmp_path).bounds().round(3), [POINTS.min(0), POINTS.max(0)])


def test_a_name_that_a_shell_would_expand_stays_out_of_the_command(monkeypatch):
    uninstall(monkeypatch, "DracoPy")
    assert refusal("$HOME.glb", bytes(packed())).endswith("copy FILE.glb FILE.plain.glb)")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (bytes(packed(b"")), "it does not start as a Draco mesh does"),
        (bytes(packed(DracoPy.encode(POINTS))), "it does not start as a Draco mesh does"),
        (bytes(packed(STREAM[:-30])), "the decoder refuses it"),
        (bytes(packed(DracoPy.encode(POINTS * 2, TRIANGLES))), "its positions lie outside the box"),
        (changed(8, count=30), "it has 128 triangles, and not 10"),
        (changed(0, type="VEC4"), "it has no POSITION of the type VEC4"),
    ],
    ids=["empty", "points", "cut", "garbled", "triangles", "type"],
)
def test_damage_is_refused_by_name(data, cause):
    assert refusal("a.glb", data).startswith(DAMAGED + cause)


def test_a_stated_size_past_the_limit_is_refused_before_decoding():
    with pytest.raises(LimitError, match="bytes after decompression"):
        read("a.glb", changed(0, count=10**9))


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("os._exit(9)", "the reader stopped with status 9"),
        ("time.sleep(60)", "it took more than 3 seconds"),
        pytest.param(
            f"bytearray({draco._BASE_MEMORY * 2})",
            "it asks for far more memory",
            marks=pytest.mark.skipif(sys.platform != "linux", reason="only Linux caps a process's memory"),
        ),
    ],
    ids=["crash", "hang", "memory"],
)
def test_a_decoder_that_runs_wild_is_contained(tmp_path, monkeypatch, fault, cause):
    (tmp_path / "DracoPy.py").write_text(f"import os, time\ndef decode(data): {fault}")
    monkeypatch.syspath_prepend(tmp_path)  # this process has the real one already
    if "sleep" in fault:
        monkeypatch.setattr("sprue.core.contained._SECONDS", 3)
    assert refusal("a.glb", bytes(packed())).startswith(DAMAGED + cause)


def test_a_mutated_stream_is_refused_by_name_or_stays_near_its_box():
    outcomes = []
    for stream in mutations(STREAM, 16):
        try:
            outcomes.append(np.abs(read("a.glb", bytes(packed(stream))).bounds()).max() < 1.06)
        except SprueError as error:
            outcomes.append(error.message.startswith(DAMAGED))
    assert all(outcomes)
