"""`sprue check`: after an edit, and as a tree grows."""

import os
import shutil
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from unittest import mock

from benchmarks.harness import CORPUS, Result, race
from sprue.api.check import check
from sprue.baking.tree_check import CheckReport
from sprue.core.tree import FolderTree, suffix
from sprue.demo import write_project
from sprue.formats import MESH_SUFFIXES

FEW = 60
_SETTLED = 0.1
"""Seconds after which a file's timestamps are trusted."""


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as scratch, mock.patch.dict(os.environ):
        yield _growth(Path(scratch))
        if CORPUS.is_dir():
            yield from _edits(Path(scratch))


def _cold(root: Path, dialect: str | None = None, enums: Path | None = None) -> CheckReport:
    os.environ["SPRUE_CACHE_DIR"] = tempfile.mkdtemp(dir=root.parent)
    return check(root, None, dialect, enums)


def _growth(scratch: Path) -> Result:
    small, large = (_village(scratch / f"village{count}", count) for count in (FEW, 10 * FEW))
    assert len(_cold(large).errors) == 10 * len(_cold(small).errors) == 10 * FEW
    few, many = race(lambda: _cold(small), lambda: _cold(large), rounds=3)
    detail = f"{FEW} descriptions {few:.2f} s, {10 * FEW} descriptions {many:.2f} s, with an empty cache"
    return Result("Check ten times the descriptions", many / few, "the time", detail)


def _village(root: Path, count: int) -> Path:
    """The demo's fox many times over, each with a mesh of its own and a misspelt path."""
    demo = write_project(root.with_name(f"{root.name}-demo"))
    shutil.copytree(demo / "art", root / "art")
    for name in ("sprue.toml", "TEMPLATE_fox.fo3d"):
        shutil.copy(demo / name, root)
    hero = (demo / "hero.fo3d").read_text("utf-8")
    for number in range(count):
        shutil.copy(demo / "art/hat_cap.glb", root / f"art/cap_{number}.glb")
        own = f"Layer 9 Value 1 Attach art/cap_{number}.glb Link Head Value 2 Attach art/cpa_{number}.glb\n"
        (root / f"fox_{number}.fo3d").write_text(hero + own, "utf-8")
    return root


def _edits(scratch: Path) -> Iterator[Result]:
    root = shutil.copytree(CORPUS / "tla", scratch / "tla", copy_function=shutil.copyfile)
    options = "legacy", CORPUS / "tla-enums.json"
    time.sleep(_SETTLED)
    (cold,) = race(lambda: _cold(root, *options), rounds=2)
    expected = check(root, None, *options)
    for what, name in (("a description", "VbDeathclaw.fo3d"), ("the humans' template", "_VBHuman.fo3d")):

        def edit_and_check(file: Path = root / "art/critters" / name) -> None:
            file.write_bytes(file.read_bytes() + b"\nRotX 0\n")
            assert check(root, None, *options) == expected

        with mock.patch.object(FolderTree, "_read", autospec=True, side_effect=FolderTree._read) as read:
            edit_and_check()
        meshes = sum(suffix(call.args[1]) in MESH_SUFFIXES for call in read.call_args_list)
        assert meshes == 0, f"{meshes} mesh files were read again"
        (warm,) = race(edit_and_check, rounds=3)
        detail = f"cold {cold:.2f} s, after the edit {warm:.2f} s; no mesh file is read"
        yield Result(f"Check the TLA tree after editing {what}", cold / warm, "faster than cold", detail)
