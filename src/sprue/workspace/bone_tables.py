"""Corrects a bone map in the `[retarget]` tables of `sprue.toml`. Nothing is written to disk."""

from collections.abc import Collection, Iterable, Mapping
from functools import cached_property

from sprue.baking import Baker
from sprue.core.errors import SprueError
from sprue.core.wildcards import matching
from sprue.workspace.toml_edits import SettingsFile

_SECTION = "retarget"


class BoneTables:
    """The tables that match one file: a file of clips, or a model's mesh."""

    def __init__(self, baker: Baker, file: str, wildcard: str | None = None, apart_from: str = "") -> None:
        """A `wildcard` names a new table if its files have this one's joints and none is `apart_from`."""
        self._baker, self.file, self._wildcard, self._apart_from = baker, file, wildcard, apart_from
        self._tables = _tables_for(baker, [file])
        self.entries = {key: joint for table in self._tables.values() for key, joint in table.items()}
        """What the tables say about the file. Later ones win."""

    @cached_property
    def name(self) -> str:
        """The name of the table that gets a new entry."""
        return self._wildcard if self._wildcard and self._are_alike(self._wildcard) else self.file

    def set(self, entries: Mapping[str, str]) -> dict[str, bytes]:
        """Give each of some keys a joint, or "" to leave it out."""
        settings = SettingsFile(self._baker.tree)
        for key, joint in entries.items():
            settings.set((_SECTION, self._table_for(key), key), joint)
        return settings.files()

    def _table_for(self, key: str) -> str:
        """Name the table whose entry for a key counts now, unless it serves other skeletons too."""
        setters = [pattern for pattern, table in self._tables.items() if key in table]
        name = setters[-1] if setters and self._are_alike(setters[-1]) else self.name
        order = [*self._tables, name]
        if setters and order.index(name) < order.index(setters[-1]):
            message = f"the table {setters[-1]!r} of [retarget] sets {key} for other skeletons too"
            raise SprueError(message, f"move it above the table {name!r} in sprue.toml")
        return name

    def _are_alike(self, pattern: str) -> bool:
        """Return whether every file that a pattern matches can take what is said of this one."""
        asset, paths = self._baker.asset, matching(pattern, self._baker.mesh_files())
        joints = asset(self.file).skeleton.index.keys()
        try:
            return self._apart_from not in paths and all(
                asset(p).skeleton.index.keys() >= joints for p in paths
            )
        except SprueError:  # a file that cannot be read
            return False


def without_entries(baker: Baker, files: Iterable[str], keys: Collection[str] | None) -> dict[str, bytes]:
    """Take some keys, or all, out of the tables of some files. A table with nothing left in it goes too."""
    settings, tables = SettingsFile(baker.tree), _tables_for(baker, files)
    for pattern, table in tables.items():
        for key in (key for key in table if keys is None or key in keys):
            settings.remove((_SECTION, pattern, key))
    return settings.files()


def _tables_for(baker: Baker, files: Iterable[str]) -> dict[str, Mapping[str, str]]:
    paths = [*files]
    return {pattern: table for pattern, table in baker.settings.retarget.items() if matching(pattern, paths)}
