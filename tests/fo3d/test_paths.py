"""How the engine joins a path to its folder, for every directive that takes one."""

import pytest

from sprue.fo3d.paths import engine_join
from sprue.formats.fbx_writer import write_fbx
from tests.baking.trees import baker, errors, image, obj
from tests.runtime.kit import asset, drawable, skeleton, slide

RIG = skeleton(Hips=("", (0, 1, 0)))
WALKER = write_fbx(
    asset(RIG, drawable(RIG, "Hips"), Walk=[slide(RIG, "Hips", (0, (0, 0, 0)), (1, (1, 0, 0)))])
)
ART = {"m.obj": obj("Hips"), "w.fbx": WALKER, "t.png": image(), "TEMPLATE_i.fo3d": "Scale 2"}

# A line that names a file at @, the file, and the code of its absence.
LINES = [
    ("Model @", "m.obj", "model-file-missing"),
    ("Include @", "TEMPLATE_i.fo3d", "include-missing"),
    ("Layer 1 Value 1 Attach @ Link Hips", "m.obj", "attachment-missing"),
    ("Cut @ 0 All - - -", "m.obj", "cut-file-missing"),
    ("Texture 0 @", "t.png", "texture-missing"),
    ("Model art/w.fbx Anim 1 3 @ Walk", "w.fbx", "anim-file-missing"),
    ("Anim 1 3 art/w.fbx Walk AllowAnimationGeometry @", "w.fbx", "geometry-exception-stale"),
]


@pytest.mark.parametrize(
    ("folder", "argument", "key"),
    [
        ("", "./a\\./b", "a/b"),
        ("d", "/a", "d/a"),
        ("d/e", "../../a", "a"),
        ("d", "../../a", "../a"),
        ("", "../../a/../b", "../../b"),
        ("", "/a", "/a"),
        ("", "\\a", "/a"),
        ("d", "\\a", "d//a"),
        ("", ".//a", "/a"),
        ("", "a\\\\b", "a//b"),
        ("", "a/", "a/"),
        ("", "a/.", "a/."),
        ("", "a/b/..", "a/b/.."),
        ("d", "e//../a", "d/e/a"),
        ("d", "../../../a", "a"),
        ("", "/../a/../b", "/../a/../b"),
        ("", ".././a", ".././a"),
        ("", "a/../", "."),
        ("d", "a.png ", "d/a.png"),
    ],
)
def test_the_key_that_the_engine_looks_for(folder, argument, key):
    assert engine_join(folder, argument) == key


def faults(line, folder, dialect, *, included):
    """The errors of a description in `folder`, whose line may stand in a template beside it."""
    files = {f"{folder}art/{name}": data for name, data in ART.items()} | {f"{folder}top.obj": obj("Hips")}
    files[f"{folder}x.fo3d"] = "Model top.obj\n" + ("Include TEMPLATE_x.fo3d" if included else line)
    files[f"{folder}TEMPLATE_x.fo3d"] = line
    return errors(baker(files, dialect).diagnostics(f"{folder}x.fo3d"))


@pytest.mark.parametrize("included", [False, True])
@pytest.mark.parametrize(("line", "name", "code"), LINES)
@pytest.mark.parametrize(
    ("folder", "written", "key"),
    [
        ("", "/art/@", "/art/@"),
        ("", "art\\\\@", "art//@"),
        ("d/", "\\art\\@", "d//art/@"),
        ("d/", "ART//@", "d/ART//@"),
        ("d/", "art/@/", "d/art/@/"),
        ("d/", "art/e//../@", "d/art/e/@"),
    ],
)
def test_an_untidy_path_is_refused_with_a_spelling_that_works(
    folder, written, key, line, name, code, included
):
    untidy = line.replace("@", written.replace("@", name))
    (fault,) = [f for f in faults(untidy, folder, "fonline", included=included) if f.code == code]
    assert key.replace("@", name) in fault.message and fault.hint.endswith(f"write art/{name}")
    assert fault.excerpt.marked == written.replace("@", name)
    assert faults(line.replace("@", f"art/{name}"), folder, "fonline", included=included) == []
    assert faults(untidy, folder, "standard", included=included) == []
    assert faults(untidy, folder, "legacy", included=included) == []


@pytest.mark.parametrize(("line", "name", "_"), LINES)
@pytest.mark.parametrize("written", ["/art/@", ".\\art\\@", "../d/./art/@", "art//../@", "../../../d/art/@"])
def test_whatever_the_engine_finds_is_found(written, line, name, _):
    assert faults(line.replace("@", written.replace("@", name)), "d/", "fonline", included=False) == []


def test_each_path_of_a_template_starts_where_the_engine_starts_it():
    files = {f"art/{name}": data for name, data in ART.items()} | {"x.fo3d": "Include art/TEMPLATE_x.fo3d"}
    files["art/TEMPLATE_x.fo3d"] = "Model /w.fbx Texture 0 /t.png Anim 1 3 /art/w.fbx Walk"
    (fault,) = errors(baker(files, "fonline").diagnostics("x.fo3d"))
    assert fault.code == "anim-file-missing" and fault.hint.endswith("write art/w.fbx")


@pytest.mark.parametrize(("line", "name", "_"), LINES[:1] + LINES[2:6])
def test_the_engine_looks_for_nothing_whose_path_starts_with_a_dot(line, name, _):
    files = {f".art/{name}": ART[name], "top.obj": obj("Hips")}
    files["x.fo3d"] = "Model top.obj " + line.replace("art/", ".art/").replace("@", f".art/{name}")
    found = errors(baker(files, "fonline").diagnostics("x.fo3d"))
    assert {(fault.code, fault.hint) for fault in found} == {("resource-unreachable", "rename .art")}
    assert errors(baker(files).diagnostics("x.fo3d")) == []
