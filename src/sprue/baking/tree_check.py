"""Every fault of a source tree, or of some of its files and what they use."""

import contextlib
import time
from collections.abc import Collection, Iterator
from functools import cache
from typing import NamedTuple

from msgspec.structs import replace

from sprue.baking.baker import Baker
from sprue.baking.check_result import CheckResult
from sprue.baking.lookup import LISTING
from sprue.core.arguments import Progress
from sprue.core.cache import Cache
from sprue.core.config import stray_bone_maps, stray_sidecars
from sprue.core.diagnostics import Diagnostic
from sprue.core.digests import digest, file_stamp
from sprue.core.excerpts import with_excerpts
from sprue.core.tree import FolderTree


class CheckReport(NamedTuple):
    """The faults that a check found, and how many descriptions, mesh files and Lua files it covered."""

    diagnostics: list[Diagnostic]
    """Each fault once, with its excerpt."""
    descriptions: int = 0
    meshes: int = 0
    scripts: int = 0

    @property
    def errors(self) -> list[Diagnostic]:
        """The diagnostics that are errors."""
        return [found for found in self.diagnostics if found.severity == "error"]

    @property
    def ok(self) -> bool:
        """Whether there is no error. There may be warnings."""
        return not self.errors


def check_tree(
    baker: Baker, only: Collection[str] | None = None, progress: Progress | None = None
) -> CheckReport:
    """Check a whole tree, or `only` these resource paths.

    A description or a Lua file is checked with all that it uses. Any other file stands for its users.
    """
    descriptions, meshes, scripts = baker.descriptions(), baker.mesh_files(), baker.tree.paths(".lua")
    if only is not None:
        scripts, named = [path for path in scripts if path in only], set(only)
        if scripts:
            from sprue.entities.audit import lua_meshes

            named.update(lua_meshes(baker, scripts))
        shared = set(only).difference(descriptions, scripts)
        descriptions = [
            path for path in descriptions if path in named or (shared and shared & baker.dependencies(path))
        ]
        meshes = [path for path in meshes if path in named]
    baker.preload(meshes)
    models = [*descriptions, *(path for path in meshes if path in baker.settings.visibility)]
    for done, path in enumerate(models, 1):
        baker.check(path)
        if progress:
            progress(done, len(models))
    found = baker.diagnostics(*models, unused=meshes)
    found += project_diagnostics(baker, None if only is None else scripts)
    return CheckReport(list(dict.fromkeys(found)), len(descriptions), len(meshes), len(scripts))


def project_diagnostics(baker: Baker, scripts: Collection[str] | None = None) -> list[Diagnostic]:
    """Return the faults of `sprue.toml` and of the Lua files: all of them, or those in `scripts`."""
    found = stray_sidecars(baker.tree, baker.settings) + stray_bone_maps(baker.tree, baker.settings)
    if baker.tree.paths(".lua") if scripts is None else scripts:
        from sprue.entities.audit import lua_diagnostics  # slow to import, and only Lua needs it

        found += lua_diagnostics(baker, scripts)
    return with_excerpts(found, baker.tree.read)


@contextlib.contextmanager
def cached_results(baker: Baker, tree: FolderTree) -> Iterator[None]:
    """Give a baker the check results of earlier runs that still hold, and cache those that it adds."""
    began = time.time()

    @cache
    def state(path: str) -> str:
        if path == LISTING:  # hints name files that a model does not use, so every name counts
            return digest("\0".join(tree.paths()))
        return file_stamp(tree.root, path, began) if tree.exists(path) else "absent"

    table = Cache(("check", tree.root, baker.settings), CheckResult, state)
    earlier = table.current()
    for key, entry in earlier.items():
        baker.results[key] = replace(entry.value, files=frozenset(entry.dependencies[1:]))
    yield
    for key, result in baker.results.items():
        # A file that could not be read may only have been locked.
        if key not in earlier and all(found.code != "file-unreadable" for found in result.faults.values()):
            table.put(key, replace(result, files=frozenset()), [LISTING, *result.files])
    table.save()
