import json
import shutil
from collections.abc import Mapping

import numpy as np
import pytest

import sprue
from sprue.api.bake import bake
from sprue.core.errors import ContentError, SprueError, UsageError
from tests.pack.kit import FILES, OUTFITS, TRIANGLE, contents, observed, png, write_kit
from tests.support import CORPUS, name_in_a_code_page, needs_shared, run_sprue, write_tree

MANIFEST, METADATA = "sprue-bake.json", "ModelAnimationInfo.foinfo"
MESHES = {f"art/{name}" for name in ("flag.glb", "other.glb", "blade.obj", "cutter.obj", "unused.obj")}
MODELS = {"flag.fo3d", "pennant.fo3d"}


@pytest.fixture
def source(tmp_path):
    return write_kit(tmp_path / "исходник and more")


@pytest.fixture
def out(source, tmp_path):
    return bake(source, tmp_path / "out", workers=1).folder


def everything(root):
    library, seen = sprue.open(root), []
    for layers in OUTFITS:
        for action in ("Wave", "Run"):
            for seconds in (0.2, 0.9):
                flag = library.instance("FLAG.fo3d", layers)
                assert flag.play("Unarmed", action, fade=0)
                flag.update(seconds)
                seen.append(observed(library, flag))
    mast = library.spawn("mast")
    return [
        seen,
        observed(library, mast.instance),
        mast.save(),
        library.instance("art/unused.obj").bounds().tolist(),
    ]


def test_the_baked_tree_behaves_as_its_source_did(source, out):
    expected = everything(source)
    shutil.rmtree(source)
    assert everything(out) == expected


def test_what_is_emitted_and_what_is_carried(out):
    manifest = json.loads((out / MANIFEST).read_text())
    assert manifest["models"].keys() == MODELS and manifest["meshes"].keys() == MESHES
    carried = {"art/blue.png", "art/crest.png", "art/flag.vis", "effects/glow.fofx", "effects/smoke.spark"}
    assert manifest["files"].keys() == {*carried, "mast.lua"}
    assert (out / "sprue-data" / manifest["files"]["art/blue.png"]).read_bytes() == FILES["art/blue.png"]
    assert {path.name for path in out.iterdir()} == {MANIFEST, METADATA, "sprue-data"}
    text = (out / METADATA).read_text()
    assert [line for line in text.split("\n") if line[:1] == "["] == ["[flag.fo3d]", "[pennant.fo3d]"]
    assert "ActionAnimations = 41 3 5\nDurationsMs = 1000 500 500\n" in text


def test_the_bytes_depend_on_neither_folder_nor_cache_nor_workers(source, out, tmp_path, monkeypatch):
    monkeypatch.setenv("SPRUE_CACHE_DIR", str(tmp_path / "cache"))
    other = shutil.copytree(source, tmp_path / "elsewhere")
    assert contents(bake(other, other / "build", workers=2).folder) == contents(out)
    assert bake(other, other / "build").made == []


def test_a_rebake_with_nothing_changed_writes_nothing(source, out):
    stamps = {path: path.stat().st_mtime_ns for path in out.rglob("*") if path.is_file()}
    write_kit(source)
    outcome = bake(source, out)
    assert (outcome.made, outcome.written, outcome.models) == ([], 0, 2)
    assert stamps == {path: path.stat().st_mtime_ns for path in stamps}


@pytest.mark.parametrize(
    ("path", "content", "made"),
    [
        ("flag.fo3d", FILES["flag.fo3d"] + "Root RotY 5\n", {"flag.fo3d"}),
        ("TEMPLATE_gear.fo3d", FILES["TEMPLATE_gear.fo3d"].replace("0.5", "0.7"), {"flag.fo3d"}),
        ("pennant.fo3d", "Model art/other.glb\nScale 0.7\n", MODELS),
        ("art/blade.obj", TRIANGLE.format(1.5), {"art/blade.obj", "flag.fo3d"}),
        ("art/blade.mtl", "newmtl Steel\nKd 1 0 0\n", {"art/blade.obj", "flag.fo3d"}),
        ("art/cutter.obj", TRIANGLE.format(0.6), {"art/cutter.obj", "flag.fo3d"}),
        ("art/unused.obj", None, set()),
        ("art/blue.png", png((0, 255, 0), 16), set()),
        ("mast.lua", FILES["mast.lua"].replace("2", "3"), set()),
        ("new.fo3d", "Model art/blade.obj\n", {"new.fo3d"}),
        ("sprue.toml", FILES["sprue.toml"].replace("41", "42"), MODELS | MESHES),
    ],
    ids=lambda value: value if value in ("new.fo3d", *FILES) else "",
)
def test_a_rebake_makes_only_what_changed_and_equals_a_cold_one(source, out, tmp_path, path, content, made):
    before = contents(out)
    write_tree(source, {path: content}) if content else (source / path).unlink()
    assert set(bake(source, out, workers=1).made) == made
    assert before != contents(out) == contents(bake(source, tmp_path / "cold", workers=1).folder)


def test_a_texture_that_appears_is_taken_up(tmp_path):
    files = {"a.obj": "mtllib a.mtl\nusemtl M\n" + TRIANGLE.format(1), "a.mtl": "newmtl M\nmap_Kd skin.png\n"}
    source = write_tree(tmp_path / "source", files)
    bake(source, tmp_path / "out", "legacy")
    write_tree(source, {"SKIN.png": png(9)})
    bake(source, tmp_path / "out", "legacy")
    assert sprue.open(tmp_path / "out").instance("a.obj").batches[0].textures[0] == "SKIN.png"


def test_files_that_the_listing_hides_are_baked_if_they_are_named(tmp_path):
    files = {
        "a.fo3d": "Model .art/a.obj\nLayer 1 Value 1 Attach _b.fo3d Link Blade Texture 0 a.skin\n",
        "_b.fo3d": "Model .art/a.obj\n",
        "_unused.fo3d": "Scale 2\n",
        ".art/a.obj": TRIANGLE.format(1),
        ".art/a.skin": png(7),
    }
    outcome = bake(write_tree(tmp_path / "source", files), tmp_path / "out", "legacy")
    assert outcome.manifest.models.keys() == {"a.fo3d", "_b.fo3d"}
    library = sprue.open(outcome.folder)
    assert len(library.instance("a.fo3d", {1: 1}).children) == 1
    assert library.texture(".art/a.skin")[0, 0].tolist() == [7, 7, 7, 255]


def test_damaged_outputs_are_made_again_and_only_ours_are_removed(source, out):
    expected, theirs = contents(out), {"readme.txt": b"mine", "sprue-data/notes.pack": b"mine too"}
    write_tree(
        out, {**dict.fromkeys(expected, b"damaged"), **theirs, f"sprue-data/{'0' * 32}.pack": b"stale"}
    )
    bake(source, out)
    assert contents(out) == expected | theirs


@pytest.mark.parametrize(
    ("path", "content", "code"),
    [
        ("TEMPLATE_gear.fo3d", "Layer 1 Value 1 Attach art/blade.obj Link Nowhere\n", "link-bone-missing"),
        ("art/unused.obj", "f 1 2 3\n", "file-unreadable"),
        ("art/flag.vis", "not visibility", "sidecar-faulty"),
        ("mast.lua", 'Model "a" {', "lua-syntax"),
    ],
)
def test_a_faulty_tree_leaves_the_last_good_bake(source, out, tmp_path, path, content, code):
    before = contents(out)
    write_tree(source, {path: content, "new.obj": TRIANGLE.format(3)})
    for folder in (out, out, tmp_path / "new"):
        with pytest.raises(ContentError) as caught:
            bake(source, folder, workers=1)
        assert code in [found.code for found in caught.value.diagnostics]
    assert contents(out) == before and not (tmp_path / "new").exists()


def test_a_mesh_that_the_dialect_refuses_fails_as_it_did_in_the_source(tmp_path):
    source = write_tree(tmp_path / "source", {"a.obj": TRIANGLE.format(1), "b.glb": "broken"})
    bake(source, tmp_path / "out", "fonline")
    failures = []
    for root in (source, tmp_path / "out"):
        with pytest.raises(ContentError) as caught:
            sprue.open(root, "fonline").instance("b.glb")
        failures.append(caught.value.diagnostics)
    assert failures[0] == failures[1]


def test_a_file_that_is_saved_during_the_bake_is_baked_again(source, tmp_path):
    def save(done, total):
        write_tree(source, {"art/blade.obj": TRIANGLE.format(4)})

    bake(source, tmp_path / "out", workers=1, progress=save)
    assert sprue.open(tmp_path / "out").instance("art/blade.obj").bounds()[1, 1] == 4


@pytest.mark.parametrize("place", [".", "..", "art"])
def test_the_output_may_not_hold_sources(source, place):
    (source / "sprue.toml").unlink()
    before = contents(source.parent)
    with pytest.raises(UsageError, match="holds source files"):
        bake(source, source / place)
    assert contents(source.parent) == before


def test_other_wrong_folders(source, out, tmp_path):
    with pytest.raises(UsageError, match="is a baked tree"):
        bake(out, tmp_path / "again")
    with pytest.raises(SprueError, match="has no descriptions"):
        bake(source / "effects", out)
    with pytest.raises(SprueError, match="`out` must be a folder"):
        bake(source, source / "notes.txt")
    with pytest.raises(SprueError, match="that Sprue did not write"):
        bake(source, write_tree(tmp_path / "engine", {METADATA: "[theirs]"}))


def test_a_newer_bake_is_neither_read_nor_written_over(source, out):
    (out / MANIFEST).write_text('{"version": 3, "models": []}')
    before = contents(out)
    for call in (lambda: bake(source, out), lambda: sprue.open(out)):
        with pytest.raises(SprueError, match="has format version 3"):
            call()
    assert contents(out) == before


def test_a_baked_tree_keeps_its_dialect_and_takes_other_enums(out, tmp_path):
    with pytest.raises(UsageError, match="baked under the standard dialect"):
        sprue.open(out, "legacy")
    (tmp_path / "enums.json").write_text('{"CritterActionAnim": {"Greet": 41}}')
    assert sprue.open(out, "standard", tmp_path / "enums.json").instance("flag.fo3d").play(1, "Greet")


def test_the_command(source, tmp_path):
    result = run_sprue("bake", source, "-o", tmp_path / "out")
    assert result.returncode == 0 and result.stdout.startswith("Baked 2 models, 5 meshes and 6 other files")
    write_tree(source, {"pennant.fo3d": "Model art/othre.glb\n"})
    result = run_sprue("bake", source, "-o", tmp_path / "out")
    assert result.returncode == 1 and "pennant.fo3d:1:7" in result.stderr and not result.stdout


@needs_shared
def test_the_tla_tree_without_its_two_faulty_descriptions(tmp_path):
    options = "legacy", CORPUS / "tla-enums.json"
    source = shutil.copytree(
        CORPUS / "tla", tmp_path / "tla", ignore=shutil.ignore_patterns("Vb*aleNormal.*")
    )
    outcome = bake(source, tmp_path / "out", *options)
    assert outcome.models == 44 and outcome.warnings
    original, baked = sprue.open(source, *options), sprue.open(outcome.folder)
    for path in original.resources.descriptions():
        assert baked.model(path).definition == original.model(path).definition
    path = "art/critters/VbMaleStrong.fo3d"
    layers = {layer: values[-1] for layer, values in original.model(path).layer_values.items()}
    assert observed(baked, baked.instance(path, layers)) == observed(
        original, original.instance(path, layers)
    )


@pytest.mark.parametrize("file", ["{}.obj", "{}.fo3d", "{}/a.obj"])
def test_a_name_that_is_not_unicode_is_refused_by_name(source, tmp_path, file):
    write_tree(source, {file.format(name_in_a_code_page(tmp_path)): TRIANGLE})
    with pytest.raises(SprueError, match="is not Unicode text"):
        bake(source, tmp_path / "out", workers=1)
    assert not (tmp_path / "out").exists()


def arrays_in(value, seen):
    """Every array that can be reached through public attributes and containers."""
    if isinstance(value, np.ndarray):
        yield value
    elif id(value) not in seen:
        seen[id(value)] = value
        if isinstance(value, Mapping | list | tuple):
            members = value.values() if isinstance(value, Mapping) else value
        else:
            names = dir(value) if type(value).__module__.startswith("sprue") else ()
            members = [getattr(value, name) for name in names if name[0] != "_"]
        for member in members:
            yield from arrays_in(member, seen)


@pytest.mark.parametrize("baked", [False, True])
def test_the_arrays_that_a_library_shares_are_read_only(source, out, baked):
    library = sprue.open(out if baked else source)
    model = library.model("flag.fo3d")
    shared = [library.texture("art/blue.png"), model, library.model("art/blade.obj")]
    first, second = ([*arrays_in(shared, {})] for _ in range(2))
    kept = [array for array in first if any(array is other for other in second)]
    assert len(kept) > 20 and kept[0] is library.texture("art/blue.png")
    assert [array.shape for array in kept if array.flags.writeable] == []


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1251"])
def test_a_manifest_that_an_editor_saved_again_opens(source, tmp_path, encoding):
    out = bake(write_tree(source, {"меч.obj": TRIANGLE.format(3)}), tmp_path / "out", workers=1).folder
    (out / MANIFEST).write_text((out / MANIFEST).read_text("utf-8"), encoding, newline="\r\n")
    assert sprue.open(out).model("меч.obj").mesh.bounds()[1, 1] == 3
