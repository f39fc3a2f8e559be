"""Converts Sprue's own files: `sprue.toml`, and any Lua that names a converted mesh."""

import posixpath
import re
from collections.abc import Iterator

from sprue.core.config import CONFIG_FILE, load_settings
from sprue.core.config.document import toml_key
from sprue.core.enums import BUILT_IN, Enums
from sprue.core.errors import SprueError
from sprue.core.text import decode_limited
from sprue.core.tree import beside
from sprue.migrate.meshes import NewMeshes
from sprue.migrate.new_tree import NewTree, spelling
from sprue.migrate.old_tree import OldTree
from sprue.migrate.report import Report

_DIALECT = 'dialect = "fonline"'
_OLD_DIALECT = re.compile(r"""^[^\S\n]*["']?dialect["']?\s*=\s*["']+\w+["']+""", re.MULTILINE)
_SETTING = (
    r"""(?m)^[ \t]*(?:\[[ "']*KEY\b.*(?:\n(?![ \t]*\[).*)*|["']?KEY\b[^=\n]*=\s*(?:\[[^\]]*\])?.*)\n?"""
)
"""A table or a key that is called KEY, with its lines."""
_QUOTED = re.compile(r"""(?<=["'])[^"'\n]+\.\w+(?=["'])""")


def carry_project(old: OldTree, new: NewTree, meshes: NewMeshes, report: Report) -> None:
    """Add the Lua files, and always a `sprue.toml`, so that commands find the root, dialect and enums."""

    def repointed(path: str) -> str:
        def renamed(match: re.Match[str]) -> str:
            found = old.tree.find(beside(path, name := old.renaming.of(match[0])))
            if found not in meshes.of or (meshes.of[found].path, name) == (found, match[0]):
                return match[0]
            written = spelling(match[0], posixpath.dirname(path), meshes.of[found].path)
            report.add("change", path, f"{match[0]} → {written}")
            return written

        return _QUOTED.sub(renamed, decode_limited(old.tree.read(path), path).text)

    for path in old.tree.paths(".lua"):
        try:
            text = decode_limited(old.tree.read(path), path)
        except SprueError:
            continue  # it is copied as it is, and the check of the new tree says what is wrong with it
        new.put(path, text.encode(repointed(path)))

    config = old.tree.find(CONFIG_FILE)
    settings, count = _OLD_DIALECT.subn(_DIALECT, repointed(config) if config else "", 1)
    settings = settings if count else f"{_DIALECT}\n{settings}"
    report.add("change", config or CONFIG_FILE, f"says {_DIALECT}")
    if old.settings.retarget:
        settings = _without("retarget", settings)
        report.add("change", config or CONFIG_FILE, "has no [retarget], since no Clips line is left")
    if old.enums.had_list:
        settings = _without("enums", settings) + "".join(_enum_tables(old.enums.members))
        said = "has the states and actions of the list of names, which the game's scripts must declare too"
        report.add("change", config or CONFIG_FILE, said)
    elif old.knows_enums and (own := load_settings(old.tree).enums) == BUILT_IN:
        settings += "".join(_enum_tables(old.settings.enums))
    elif old.knows_enums and own != old.settings.enums:
        report.add(
            "warning", CONFIG_FILE, "it keeps its own enums, so open the new tree with the same enums file"
        )
    new.put(config or CONFIG_FILE, settings.encode())
    for path in old.settings.visibility:
        report.add("warning", path, "the engine does not read its visibility sidecar, and shows every group")


def _enum_tables(enums: Enums) -> Iterator[str]:
    for kind, members in enums.items():
        if added := {name: value for name, value in members.items() if name not in BUILT_IN.get(kind, {})}:
            yield f"\n[enums.{toml_key(kind)}]\n"
            yield from (f"{toml_key(name)} = {value}\n" for name, value in added.items())


def _without(key: str, settings: str) -> str:
    return re.sub(_SETTING.replace("KEY", key), "", settings)
