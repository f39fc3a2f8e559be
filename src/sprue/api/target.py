"""What a command is about: a model or an Object, and how it should look."""

import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from sprue.core import enums
from sprue.core.config import find_root
from sprue.core.errors import SprueError, UsageError
from sprue.core.suggest import nearest_or_all
from sprue.library import Library, open

if TYPE_CHECKING:
    from sprue.entities import Entity
    from sprue.runtime import Instance

_log = logging.getLogger("sprue")


@dataclass(frozen=True)
class Target:
    """A model or an Object in its library. It makes a fresh instance for each look."""

    library: Library
    model: str | None = None
    """A resource path."""
    object: str | None = None
    seed: int = 0
    values: tuple[tuple[str, str], ...] = ()
    """An Object's attributes to set, as typed."""

    @classmethod
    def locate(
        cls,
        model: Path | None,
        *,
        object: str | None = None,
        seed: int = 0,
        values: Sequence[str] | None = None,
        root: Path | None = None,
        dialect: str | None = None,
        enums: Path | None = None,
    ) -> "Target":
        """Open the tree that holds a file on disk, or that declares an Object."""
        if (model is None) == (object is None):
            raise UsageError("give either a MODEL or --object NAME")
        if model is None:
            library = open(root or find_root(Path.cwd()), dialect, enums)
            return cls(library, None, object, seed, tuple(assignments("--set", values).items()))
        if values:
            raise UsageError("--set applies to an Object", "use --object NAME in place of MODEL")
        if root and not os.path.lexists(model) and not _within(model, root):
            model = root / model
        if model.is_dir():
            raise UsageError(f"{model} is a folder", "MODEL is a description or a mesh file")
        root = root or find_root(model.parent)
        if not _within(model, root):
            raise UsageError(f"{model} lies outside the root, {root}", "choose a higher one with --root")
        return cls(open(root, dialect, enums), _absolute(model).relative_to(root.resolve()).as_posix())

    @property
    def name(self) -> str:
        """What to call it in messages."""
        return self.model or self.object or ""

    def instance(
        self, layers: dict[str, str] | None = None, anim: str | None = None, clip: str | None = None
    ) -> "Instance":
        """The top instance, dressed and at the start of its animation. `walk()` gives an Object's parts."""
        return self.dress(self._new(), layers, anim, clip)

    def dress(
        self, instance: "Instance", layers: dict[str, str] | None, anim: str | None, clip: str | None
    ) -> "Instance":
        """Give an instance a look, as typed. All parts of an Object that have the animation play it."""
        if anim and clip:
            raise UsageError("give either --anim or --clip, not both")
        if layers:
            instance.set_layers(layers)
            for layer, value in instance.outfit.unused_layers:
                _log.warning("%s has nothing for value %d of layer %d", self.name, value, layer)
        parts = instance.walk()
        if anim and True not in [part.play(*self.pair(anim), fade=0) for part in parts]:
            pairs = (pair for part in parts for pair in part.model.anims)
            known = [enums.pair_name(self.library.settings.enums, pair) for pair in pairs]
            raise SprueError(f"{self.name} has no animation {anim}", nearest_or_all(anim, known))
        if clip:
            players = [part for part in parts if part.model.find_clip(clip) is not None]
            if not players:
                known = [name for part in parts for name in part.clip_names]
                raise SprueError(f"{self.name} has no clip {clip!r}", nearest_or_all(clip, known))
            for part in players:
                part.play_clip(clip, fade=0)
        return instance

    def pair(self, anim: str) -> tuple[int, int]:
        """The numbers of a `State:Action`."""
        state, colon, action = anim.partition(":")
        if not colon:
            raise UsageError(f"--anim takes STATE:ACTION, not {anim!r}", "for a clip by name, use --clip")
        known = self.library.settings.enums
        return enums.value_of(known, enums.STATE, state), enums.value_of(known, enums.ACTION, action)

    def entity(self) -> "Entity":
        """A fresh Entity of the Object, with its attributes set one after another, so that watches fire."""
        entity = self.library.spawn(self.name, self.seed)
        for path, text in self.values:
            entity.set_text(path, text)
        return entity

    def _new(self) -> "Instance":
        return self.entity().instance if self.object else self.library.instance(self.name)


def assignments(option: str, items: Sequence[str] | None) -> dict[str, str]:
    """The `NAME=VALUE` arguments of a repeated option."""
    pairs = {}
    for item in items or ():
        name, equals, value = item.partition("=")
        if not equals or not name:
            raise UsageError(f"{option} takes NAME=VALUE, not {item!r}")
        pairs[name] = value
    return pairs


def _absolute(path: Path) -> Path:
    """With its folder resolved, while the file keeps the name that the user gave it."""
    return path.parent.resolve() / path.name


def _within(path: Path, root: Path) -> bool:
    return _absolute(path).is_relative_to(root.resolve())
