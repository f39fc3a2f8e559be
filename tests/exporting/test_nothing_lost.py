"""Every feature of every corpus file is in its export or in a diagnostic, and `check` foretells each loss."""

import re
from itertools import groupby

import pytest

import sprue
from sprue.api.export import encode
from tests.exporting.features import COLOR_MAP, METAL_MAP, features_of, gltf_features
from tests.support import CORPUS, needs_shared, write_tree

pytestmark = needs_shared

MESHES = ".fbx", ".glb", ".gltf", ".obj", ".x"
NO_IMAGE = (
    r"the texture \S+ was not found|textures were not found|a texture is left out|is named by the bytes"
)
WORDS = {
    "cameras?": "cameras are not read",
    "lights": "lights are not read",
    "highlight": "specular highlight",
    "LodGroup": "level of detail",
    "WEIGHTS_1": "of the weight of",
    f"({COLOR_MAP}|{METAL_MAP}|normalTexture)(/.*)?": NO_IMAGE,
}
"""The words of the diagnostic that may stand for a feature. Any other must be named by its last word."""
FBX_WORDS = {
    "doubleSided.*": "double-sided",
    "copyright.*": "copyright",
    "alphaMode = MASK|alphaCutoff.*": "cut out by alpha",
    ".*KHR_materials_unlit": "unlit",
    "extensions/KHR_materials_clearcoat.*": "no place for KHR_materials_clearcoat",
    ".*/(min|mag)Filter.*": "no texture filters",
    ".*/wrap. = 33648.*": "no mirrored wrap",
    "morphed TANGENT": "cannot turn tangents",
}
BAKED_INTO_FBX = (
    ".*/KHR_texture_transform/.*|.*/texCoord.*|(.*Factor|.*emissiveStrength) = .*|TEXCOORD_.|alphaMode.*"
)
"""What an FBX holds in another form: in its UVs or its images. The FBX writer's tests check those."""
NOT_LOSSES = {"export-units", "export-joint-mirrored"}
"""These point out what the export keeps as it is, though engines may show it wrongly."""


def unexplained(lost, diagnostics, words):
    said = "\n".join(diagnostic.message for diagnostic in diagnostics)

    def pattern(feature):
        known = [text for features, text in words.items() if re.fullmatch(features, feature)]
        return "|".join(known) or rf"\b{re.escape(feature.rpartition('/')[2])}\b"

    return sorted(feature for feature in lost if not re.search(pattern(feature), said))


def unforetold(export, checked):
    """The losses of an export that `check` does not give in the same words, nor by the texture's name."""
    said = "\n".join(diagnostic.message for diagnostic in checked)
    losses = (each.message for each in export.diagnostics if each.code not in NOT_LOSSES)
    several = "these textures were not found: "
    losses = (
        each
        for loss in losses
        for each in (loss.removeprefix(several).split(", ") if loss.startswith(several) else [loss])
    )
    gist = re.compile(r"the texture (\S+) was not found|(FBX .*?): .*")  # the order of names may differ
    return [loss for loss in losses if gist.sub(r"\1\2", loss) not in said]


def lost_in_fbx(instance, features, folder):
    """The features that are neither in an FBX export, once that is made a GLB, nor in its diagnostics."""
    fbx = encode(instance, ".fbx")
    again = encode(sprue.open(write_tree(folder, {"a.fbx": fbx.data})).instance("a.fbx"))
    lost = {each for each in features - gltf_features(again.data) if not re.fullmatch(BAKED_INTO_FBX, each)}
    return unexplained(lost, fbx.diagnostics, WORDS | FBX_WORDS)


def corpus_files(suffix):
    """Yield each file with its instance and what `check` says of it. In a folder, the smallest come first."""
    paths = [path for path in CORPUS.rglob("*") if path.suffix.lower() == suffix]
    paths.sort(key=lambda path: (path.parent, path.stat().st_size, path.name))
    for folder, group in groupby(paths, lambda path: path.parent):
        names = [path.name for path in group]
        checked, library = sprue.check(folder, names, "standard").diagnostics, sprue.open(folder, "standard")
        for name in names:
            yield folder / name, library.instance(name), [each for each in checked if each.file == name]


@pytest.mark.parametrize("suffix", MESHES)
def test_each_feature_is_exported_or_reported(suffix, tmp_path):
    faults, tried_as_fbx = {}, []
    for path, instance, checked in corpus_files(suffix):
        if not instance.batches:  # an export of clips alone is refused
            continue
        features, glb = features_of(path), encode(instance)
        faults[path.name] = unexplained(features - gltf_features(glb.data), glb.diagnostics, WORDS)
        faults[path.name] += unforetold(glb, checked)
        if features not in tried_as_fbx:
            tried_as_fbx.append(features)
            faults[path.name] += lost_in_fbx(instance, features, tmp_path)
    assert len(faults) > 10
    faults = {name: found for name, found in faults.items() if found}
    assert not faults, str(faults)


def test_the_walk_notices_a_silent_loss():
    path = CORPUS / "khronos/MultiUVTest.glb"
    glb = encode(sprue.open(path.parent).instance(path.name))
    features = features_of(path)
    assert {"TEXCOORD_1", "emissiveTexture/texCoord = 1.0", "cameras"} <= features
    assert unexplained(features - gltf_features(glb.data), [], WORDS) == ["camera", "cameras"]
    assert unforetold(glb, []) == ["cameras are not read"]


def test_a_rule_makes_check_show_what_an_fbx_export_would_lose(tmp_path):
    files = {"a.glb": (CORPUS / "khronos/TextureSettingsTest.glb").read_bytes()}
    fbx = encode(sprue.open(write_tree(tmp_path, files)).instance("a.glb"), ".fbx")
    assert len(unforetold(fbx, sprue.check(tmp_path).diagnostics)) > 2
    write_tree(tmp_path, {"sprue.toml": '[rules]\nmesh-lost-in-fbx = "warning"'})
    assert unforetold(fbx, sprue.check(tmp_path).diagnostics) == []
