"""The digest of Sprue's own code, which keys every cache."""

import shutil

from sprue.core.digests import code_digest
from tests.support import REPOSITORY

SOURCE = REPOSITORY / "src" / "sprue"


def test_an_edit_in_any_package_changes_the_code_digest(tmp_path):
    copy = shutil.copytree(SOURCE, tmp_path / "sprue", ignore=shutil.ignore_patterns("__pycache__"))
    (copy / "new_package").mkdir()
    edited = [*copy.rglob("__init__.py"), *copy.rglob("sandbox.lua"), copy / "new_package" / "module.py"]
    digests = [code_digest.__wrapped__(copy)]
    for file in edited:
        with file.open("a") as text:
            text.write("\n")
        digests.append(code_digest.__wrapped__(copy))
    assert digests[0] == code_digest() and len(set(digests)) == len(edited) + 1


def test_line_ends_do_not_change_the_code_digest(tmp_path):
    for name, text in {"unix": b"a = 1\n", "windows": b"a = 1\r\n"}.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "module.py").write_bytes(text)
    assert code_digest(tmp_path / "unix") == code_digest(tmp_path / "windows")
