"""Edits that were left unsaved in release 2's workbench, on the root `/kits/post`."""

import contextlib
import shutil
from pathlib import Path, PurePosixPath

from sprue.workspace.journal import Journal


def test_a_changed_a_new_and_a_deleted_file_come_back(tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).with_name("drafts_v2"), tmp_path / "drafts")
    monkeypatch.setenv("SPRUE_CACHE_DIR", str(tmp_path))
    with contextlib.closing(Journal(PurePosixPath("/kits/post"))) as journal:
        assert journal.adopt(None, or_latest=True) == {
            "post.fo3d": (b"Model post.glb\r\n", "Model post.glb  # столб\r\n".encode("cp1251")),
            "new.lua": (None, b'Model "new" {}\n'),
            "old.fo3d": (b"Model old.glb\n", None),
        }
