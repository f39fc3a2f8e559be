"""A check that remembers, or a baker that forgets, must say what a fresh one says."""

import random
import time

import pytest

from sprue.api.check import check
from sprue.baking import Baker, checking, tree_check
from sprue.baking.tree_check import check_tree
from sprue.core.config import load_settings
from sprue.core.tree import FolderTree
from tests.baking.trees import PARTS, codes, image, obj
from tests.support import write_tree

VERSIONS = {
    "a.fo3d": [
        "Model body.obj\nInclude TEMPLATE_t.fo3d\nLayer 2 Value 1 Attach cap.fo3d Link Head Effect e",
        "Model crate.obj Cut volumes.obj 0 Ball - - - Layer 1 Value 1 Attach cap.fo3d Mesh Brim Effect e",
    ],
    "b.fo3d": ["Model body.obj\nInclude TEMPLATE_t.fo3d", "Model coat.obj"],
    "TEMPLATE_t.fo3d": ["Layer 1 Value 1 Attach crate.obj Link Hand", "DisableMesh Head", None],
    "cap.fo3d": ["Include TEMPLATE_cap.fo3d", "Model hat.obj", None],
    "TEMPLATE_cap.fo3d": ["Model hat.obj", "Model body.obj", "Model hat.obj Layer 1 Value 1 Attach a.fo3d"],
    "body.obj": [obj("Torso", "Head", "Hand"), obj("Torso"), "junk"],
    "hat.obj": [obj("Brim"), obj("Crown", size=40), None],
    "volumes.obj": [obj("Ball"), obj("Cube")],
    "crate.obj": ["mtllib crate.mtl\nusemtl Wood\n" + obj("Crate"), obj("Crate", size=80)],
    "crate.mtl": ["newmtl Wood\nmap_Kd skin.png", "newmtl Wood\nmap_Kd ghost.png", None],
    "skin.png": [image(), b"", None],
}


@pytest.fixture
def root(tmp_path, monkeypatch):
    """Its files count as settled at once, where a real check needs them to be a clock tick old."""
    monkeypatch.setenv("SPRUE_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(tree_check, "time", type("Later", (), {"time": lambda: time.time() + 10}))
    return write_tree(tmp_path / "tree", PARTS | {path: texts[0] for path, texts in VERSIONS.items()})


@pytest.fixture
def checked(monkeypatch):
    paths, real = [], checking.check_model
    monkeypatch.setattr(checking, "check_model", lambda model: paths.append(model.path) or real(model))
    return paths


def fresh(root):
    tree = FolderTree(root)
    return Baker(tree, load_settings(tree))


def test_any_run_of_edits_gives_what_a_fresh_check_gives(root):
    rng, live = random.Random(3), fresh(root)
    for _ in range(100):
        path = rng.choice(list(VERSIONS))
        if (content := rng.choice(VERSIONS[path])) is None:
            (root / path).unlink(missing_ok=True)
        else:
            write_tree(root, {path: content})
        live.forget([path])
        expected = check_tree(fresh(root))
        assert check(root) == expected, path
        assert codes(check_tree(live).diagnostics) == codes(expected.diagnostics), path


def test_only_what_an_edit_bears_on_is_checked_again(root, checked):
    check(root)
    for path, expected in (
        ("b.fo3d", "b"),
        ("TEMPLATE_t.fo3d", "a b"),
        ("hat.obj", "a cap"),
        ("felt.png", ""),
    ):
        checked.clear()
        write_tree(root, {path: (root / path).read_bytes() + b"\n"})
        check(root)
        assert checked == [f"{name}.fo3d" for name in expected.split()]


def test_no_mesh_is_read_after_an_edit_of_a_line(root, monkeypatch):
    time.sleep(0.1)  # the mesh cache trusts only files that are a clock tick old
    check(root)
    read, real = [], FolderTree._read
    monkeypatch.setattr(FolderTree, "_read", lambda tree, path: read.append(path) or real(tree, path))
    write_tree(root, {"TEMPLATE_t.fo3d": "Layer 1 Value 1 Attach crate.obj Link Hnad"})
    assert "link-bone-missing" in codes(check(root).diagnostics)
    assert "TEMPLATE_t.fo3d" in read and not [path for path in read if path.endswith(".obj")]


def test_other_settings_or_a_damaged_record_start_afresh(root, checked):
    write_tree(root, {"sprue.toml": ""})
    expected = check(root)
    (record,) = (f for f in (root.parent / "cache/content").iterdir() if b"does not exist" in f.read_bytes())
    record.write_bytes(record.read_bytes().replace(b"does not exist", b"does not exits"))
    assert check(root) == expected and len(checked) == 6
    write_tree(root, {"sprue.toml": 'rules.child-link-faulty = "off"'})
    assert codes(expected.diagnostics) == ["child-link-faulty"] and check(root).diagnostics == []


def test_a_file_that_changes_during_a_check_is_not_trusted(root, monkeypatch):
    monkeypatch.setattr(tree_check, "time", time)
    time.sleep(0.1)

    def edit(done, total):
        if done == total:
            write_tree(root, {"b.fo3d": "Model ghost.obj"})

    assert not check(root, progress=edit).errors
    assert codes(check(root).errors) == ["model-file-missing"]
