"""Loads a tree's `Settings` from its `sprue.toml` and the caller's overrides."""

import fnmatch
import os
import re
from pathlib import Path
from typing import Any

import msgspec

from sprue.core import arguments
from sprue.core.config.document import Keys, TomlFile
from sprue.core.config.enum_sources import EnumReader
from sprue.core.config.name_list import LIST_FILE
from sprue.core.diagnostics import Diagnostic, Finding, Source
from sprue.core.dialects import DIALECTS
from sprue.core.enums import LISTED
from sprue.core.errors import ContentError, SprueError
from sprue.core.excerpts import with_excerpts
from sprue.core.files import AnyPath, nearest_file, read_file
from sprue.core.nearby_tree import old_game_root
from sprue.core.rules import RULES
from sprue.core.settings import Engine, Settings
from sprue.core.suggest import nearest, nearest_or_all
from sprue.core.tree import Tree, join
from sprue.core.wildcards import matching

CONFIG_FILE = "sprue.toml"
MANIFEST_FILE = "sprue-bake.json"


def find_root(folder: Path, dialect: str | None = None) -> Path:
    """Return the nearest folder at or above `folder` with a `sprue.toml` or a bake, or else `folder`.

    Under a `dialect` for old games, which have neither file, the game's data folder counts too.
    """
    folder = folder.resolve()
    marks = (above / name for above in (folder, *folder.parents) for name in (CONFIG_FILE, MANIFEST_FILE))
    if marked := next((mark.parent for mark in marks if mark.is_file()), None):
        return marked
    is_old = any(flags.resource_folders for name, flags in DIALECTS.items() if name == dialect)
    return (is_old and old_game_root(folder, LIST_FILE)) or folder


def is_baked(tree: Tree) -> bool:
    """Return whether `sprue bake` wrote a tree."""
    return tree.exists(MANIFEST_FILE)


def checked_overrides(dialect: object, enums: object) -> tuple[str | None, Path | None]:
    """Return a caller's `dialect` and `enums`, or raise a `UsageError` that names the wrong one."""
    if dialect is not None and not (isinstance(dialect, str) and dialect in DIALECTS):
        raise arguments.wrong(dialect, "dialect", "a dialect", nearest_or_all(str(dialect), DIALECTS))
    file = None if enums is None else arguments.path(enums, "enums")
    if file and not os.path.isfile(file):  # noqa: PTH113 (it never raises)
        raise arguments.wrong(file, "enums", "a file that exists", nearest_file(file))
    return dialect, file


def load_settings(tree: Tree, dialect: str | None = None, enums: AnyPath | None = None) -> Settings:
    """Read a tree's settings. `dialect` and `enums` take the place of what its `sprue.toml` says.

    All that is wrong with the file and its enums is raised as one `ContentError`.
    """
    dialect, enums = checked_overrides(dialect, enums)
    document = TomlFile.read(tree, tree.find(CONFIG_FILE))
    declared = document.data.pop("enums", {})
    settings = document.convert(Settings)
    settings = msgspec.structs.replace(settings, dialect=str(dialect or settings.dialect))
    _check_rules(document, settings)
    _check_layers(document, settings)
    _check_names(document, settings)
    _check_extents(document, settings)

    reader = EnumReader()
    given = {} if enums is None else {_shown(enums, tree): read_file(enums)}
    for name, data in given.items():
        reader.read_file(data, name)
    if not given:
        _read_declared_enums(reader, tree, document, declared)
    if settings.flags.name_list and LISTED not in reader.enums and (path := tree.find(LIST_FILE)):
        _read_from_tree(reader, tree, document, path, may_lack=True)
    reader.add_listed_members()
    if faults := [*document.faults, *reader.faults]:
        raise ContentError(with_excerpts(faults, lambda path: given.get(path) or tree.read(path)))
    return msgspec.structs.replace(
        settings,
        enums=reader.enums,
        visibility={_true_path(tree, path): sidecar for path, sidecar in settings.visibility.items()},
    )


def setting_source(tree: Tree, *keys: str) -> Source:
    """Return where a key is written in a tree's `sprue.toml`."""
    return TomlFile.read(tree, tree.find(CONFIG_FILE)).locate(keys)


def stray_bone_maps(tree: Tree, settings: Settings) -> list[Diagnostic]:
    """Report each table of `[retarget]` that is for no file."""
    if not settings.retarget or settings.severity("retarget-unknown") == "off":
        return []
    paths = tree.paths()
    strays = [pattern for pattern in settings.retarget if not matching(pattern, paths)]
    findings = (
        Finding(
            setting_source(tree, "retarget", stray),
            f"{stray} has a bone map, but does not exist",
            tree.hint(stray),
        )
        for stray in strays
    )
    return [settings.diagnose("retarget-unknown", finding) for finding in findings]


def stray_sidecars(tree: Tree, settings: Settings) -> list[Diagnostic]:
    """Report each entry of `[visibility]` whose mesh or description does not exist."""
    strays = [owner for owner in settings.visibility if not tree.exists(owner)]
    if not strays or settings.severity("sidecar-faulty") == "off":
        return []
    document = TomlFile.read(tree, tree.find(CONFIG_FILE))
    written = {_true_path(tree, key): key for key in document.data.get("visibility", ())}
    return [
        settings.diagnose(
            "sidecar-faulty",
            Finding(
                document.locate(("visibility", written.get(owner, owner))),
                f"{owner} has a sidecar, but does not exist",
                tree.hint(owner),
            ),
        )
        for owner in strays
    ]


def _check_rules(document: TomlFile, settings: Settings) -> None:
    for code, severity in settings.rules.items():
        keys = ("rules", code)
        if code not in RULES:
            document.fault("config-key-unknown", keys, f"no rule has the code {code!r}", nearest(code, RULES))
        elif RULES[code].fatal and severity != "error":
            hint = "nothing can be made of content with this fault"
            document.fault("config-value", keys, f"the rule {code!r} is always an error", hint)


def _check_layers(document: TomlFile, settings: Settings) -> None:
    owners: dict[int, str] = {}
    for name, layer in settings.layers.items():
        keys = ("layers", name, "index")
        if layer.index >= settings.limits.layers:
            hint = f"layers run from 0 to {settings.limits.layers - 1}; limits.layers sets their number"
            document.fault("config-value", keys, f"layer {name!r} has the index {layer.index}", hint)
        elif owners.setdefault(layer.index, name) != name:
            message = f"layers {owners[layer.index]!r} and {name!r} both have the index {layer.index}"
            document.fault("config-value", keys, message, "give each layer one name")


def _check_names(document: TomlFile, settings: Settings) -> None:
    """Refuse a name that reads as another number, which would change the meaning of `{3: 2}`."""
    for name, layer in settings.layers.items():
        named: list[tuple[Keys, int]] = [(("layers", name), layer.index)]
        named += [(("layers", name, "values", key), value) for key, value in layer.values.items()]
        for keys, number in named:
            if re.fullmatch(r"-?\d+", keys[-1]) and keys[-1] != str(number):
                message = f"{keys[-1]!r} cannot be the name of {number}"
                document.fault("config-value", keys, message, "a name must not be another number")


def _check_extents(document: TomlFile, settings: Settings) -> None:
    least, most = settings.engine.attachment_min_extent, settings.engine.attachment_max_extent
    if least > most:
        message = f"no attachment can reach at least {least:g} units and at most {most:g}"
        hint = "attachment_min_extent must not be above attachment_max_extent"
        key = "attachment_min_extent" if least != Engine().attachment_min_extent else "attachment_max_extent"
        document.fault("config-value", ("engine", key), message, hint)


def _read_declared_enums(reader: EnumReader, tree: Tree, document: TomlFile, declared: Any) -> None:
    if isinstance(declared, dict):
        reader.read_table(declared, lambda *keys: document.locate(("enums", *keys)))
        return
    named: dict[str, bool] = {}  # each file, and whether it is named outright
    for pattern in declared if isinstance(declared, list) else [declared]:
        if not isinstance(pattern, str):
            message = f"enums must be a table, a path or a list of paths, not {pattern!r}"
            document.fault("config-value", ("enums",), message)
            continue
        path = _true_path(tree, pattern)
        matches = [] if tree.exists(path) else [p for p in tree.paths() if fnmatch.fnmatchcase(p, path)]
        for match in matches or [path]:
            named.setdefault(match, not matches)
    for path, outright in named.items():
        _read_from_tree(reader, tree, document, path, may_lack=not outright)


def _read_from_tree(reader: EnumReader, tree: Tree, document: TomlFile, path: str, *, may_lack: bool) -> None:
    try:
        reader.read_file(tree.read(path), path, may_lack=may_lack)
    except SprueError as error:
        document.fault("enums-faulty", ("enums",), error.message, error.hint)


def _true_path(tree: Tree, written: str) -> str:
    path = join("", written)
    return tree.find(path) or path


def _shown(path: Path, tree: Tree) -> str:
    """Return a file's resource path if it lies in the root, so that its faults are shown with lines."""
    root = getattr(tree, "root", None)
    inside = root and path.resolve().is_relative_to(root)
    return path.resolve().relative_to(root).as_posix() if root and inside else str(path)
