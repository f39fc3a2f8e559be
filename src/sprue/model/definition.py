"""A baked description without its meshes: small, and plain enough to store as JSON."""

from collections.abc import Iterator, Mapping
from itertools import product

import msgspec
from msgspec import field

from sprue.core.diagnostics import Source
from sprue.model.links import Link
from sprue.model.recipes import Retarget

Pair = tuple[int, int]
"""A state and an action."""


class ClipRef(msgspec.Struct, frozen=True, order=True, array_like=True):
    """A clip of a mesh file, by its exact name."""

    file: str
    name: str


class Anim(msgspec.Struct, frozen=True):
    """The mapping of a pair to a clip, from the pair's first `Anim`."""

    pair: Pair
    clip: ClipRef
    source: Source
    reversed: bool = False
    speed: float = 1.0
    """The pair's `AnimSpeed`."""


class LayerOverride(msgspec.Struct, frozen=True):
    """An `AnimLayerValue`: a layer's value while a pair plays."""

    pair: Pair
    layer: int
    value: int
    source: Source


class ClipEvent(msgspec.Struct, frozen=True):
    """An `Event`: a named moment of a clip."""

    clip: str
    """As it was written. `Model.find_clip` finds it."""
    name: str
    phase: float


class Mount(msgspec.Struct, frozen=True):
    """A joint that is not in the mesh file."""

    name: str
    parent: str
    """The name of a joint or of an earlier mount; "" for the root."""
    trs: tuple[float, float, float, float, float, float, float, float, float, float]


class VisibilitySidecar(msgspec.Struct, frozen=True):
    """What an NNL file says about a mesh. Animation i accompanies clip i of `Model.clips`."""

    groups: dict[int, tuple[str, ...]]
    """The drawables of each group."""
    animations: tuple[dict[int, tuple[tuple[int, bool], ...]], ...]
    """For each animation, each group's (tick, visible) keys."""


class Skipped(msgspec.Struct, frozen=True):
    """A faulty line that baking left out. It is logged when an outfit would have used it."""

    layer: int
    value: int
    """The layer's value, or 0 for a line that applies whatever is worn."""
    source: Source
    message: str


class Definition(msgspec.Struct, frozen=True, omit_defaults=True):
    """A checked description, in file order. Every path is the file's true one, and faulty lines are gone."""

    path: str
    mesh: str
    default: Link
    links: tuple[Link, ...] = ()
    anims: tuple[Anim, ...] = ()
    layer_overrides: tuple[LayerOverride, ...] = ()
    state_aliases: dict[int, int] = field(default_factory=dict)
    action_aliases: dict[int, int] = field(default_factory=dict)
    rotation_bone: str = ""
    fast_transition_bones: tuple[str, ...] = ()
    shadow: bool = True
    interpolate: bool = True
    backward: bool = True
    sidecar: VisibilitySidecar | None = None
    extra_clips: tuple[ClipRef, ...] = ()
    """Clips of other files that play by name, though no `Anim` maps them."""
    mounts: tuple[Mount, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    exact_hierarchy: bool = False
    """Whether clips of other files keep their own wrapper nodes, as they do in the engine."""
    engine_sampling: bool = False
    """Whether a channel that starts after its clip holds its last key, as it does in the engine."""
    retargets: tuple[Retarget, ...] = ()
    """The files of the `Clips` lines, in order."""
    events: tuple[ClipEvent, ...] = ()

    @classmethod
    def bare(cls, mesh: str) -> "Definition":
        """Return the definition of a mesh file alone, as if it were described by one `Model` line."""
        return cls(mesh, mesh, Link("default", Source(mesh)))

    @property
    def retargeted_files(self) -> set[str]:
        """The files whose clips the model gets through `Clips` lines."""
        return {recipe.file for recipe in self.retargets}

    @property
    def clip_refs(self) -> list[ClipRef]:
        """The clips that are selected and not retargeted, in the order in which the rig takes them in."""
        retargeted = self.retargeted_files
        refs = {*(anim.clip for anim in self.anims), *self.extra_clips}
        return sorted(ref for ref in refs if ref.file not in retargeted)

    @property
    def files(self) -> list[str]:
        """The mesh file, and every file that the model takes clips from."""
        files = [*(recipe.file for recipe in self.retargets), *(ref.file for ref in self.clip_refs)]
        return [*dict.fromkeys([self.mesh, *files])]


def pairs_reaching(pair: Pair, states: Mapping[int, int], actions: Mapping[int, int]) -> Iterator[Pair]:
    """Yield the pairs that play the mapping of `pair`, given the aliases of states and of actions.

    States vary slowest. A value comes first unless it has an alias, and then its aliases in file order.
    """

    def inputs(value: int, aliases: Mapping[int, int]) -> list[int]:
        return [value] * (value not in aliases) + [origin for origin, to in aliases.items() if to == value]

    return product(inputs(pair[0], states), inputs(pair[1], actions))
