"""What the last bake of a tree made, and from what. It lives in the cache, so losing it costs only time."""

import contextlib
from pathlib import Path

import msgspec

from sprue.api.bake.units import Unit
from sprue.core.errors import SprueError
from sprue.core.files import cache_dir, write_file
from sprue.core.settings import Settings
from sprue.pack.container import Reader, Writer, load, to_json
from sprue.pack.digests import code_digest, digest

_KIND = "recipes"


class Recipes:
    """Other settings, or other code, have recipes of their own."""

    def __init__(self, root: Path, settings: Settings) -> None:
        name = digest(code_digest(), str(root), to_json(settings))
        self._file = cache_dir() / "content" / f"{name}.recipes"
        self.units: dict[str, Unit] = {}
        with contextlib.suppress(SprueError, msgspec.DecodeError):
            self.units = Reader(load(self._file), _KIND).content(_KIND, dict[str, Unit])

    def save(self, units: dict[str, Unit]) -> None:
        """Keep these for the next bake, if the cache can be written to."""
        if units != self.units:
            with contextlib.suppress(SprueError):
                write_file(self._file, Writer().finish(_KIND, "", units))
