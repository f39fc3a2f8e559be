"""Finds the files of a tree that have clips, and the wildcards that would take a folder of them."""

import posixpath
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple

from sprue.baking import Baker
from sprue.core.errors import SprueError
from sprue.core.tree import suffix
from sprue.core.wildcards import has_wildcards
from sprue.retargeting.transfer import played_names


class Offer(NamedTuple):
    """What a `Clips` line could name."""

    path: str
    files: list[str]
    """Those of the files that it matches which have clips."""
    clips: list[str]


def clips_by_file(baker: Baker) -> dict[str, list[str]]:
    """Read every mesh file, and return the names of the clips of each that has any."""
    paths, found = baker.mesh_files(), {}
    baker.preload(paths)
    for path in paths:
        with suppress(SprueError):  # `check` reports a file that cannot be read
            asset = baker.asset(path)
            found[path] = [name for key, name in played_names(asset, path).items() if asset.clips[key].nodes]
    return {path: names for path, names in found.items() if names}


def offers(clips: Mapping[str, list[str]]) -> Iterator[Offer]:
    """Yield each file, folder by folder. A wildcard comes before several of one folder and one format."""
    groups: dict[tuple[str, str], list[str]] = {}
    for path in clips:
        groups.setdefault((posixpath.dirname(path), suffix(path)), []).append(path)
    for (folder, ending), files in sorted(groups.items()):
        if len(files) > 1 and not has_wildcards(folder):
            every = [name for file in files for name in clips[file]]
            yield Offer(posixpath.join(folder, f"*{ending}"), files, every)
        yield from (Offer(file, [file], clips[file]) for file in files)
