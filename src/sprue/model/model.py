"""A definition joined with its meshes."""

from collections.abc import Callable, Iterable
from functools import cached_property, partial
from itertools import chain, product
from typing import NamedTuple

import numpy as np

from sprue.assets import Asset, Clip, Skeleton
from sprue.clipops.copied_bones import copied_bones, with_copied_bones
from sprue.clipops.engine_keys import as_engine_plays
from sprue.clipops.rewrap import rewrapped
from sprue.core.arrays import Doubles, frozen
from sprue.core.errors import SprueError
from sprue.core.suggest import nearest_or_all
from sprue.meshops.convert import basis
from sprue.meshops.scale_helpers import fitted, with_helpers
from sprue.meshops.weights import wrappers
from sprue.model import visibility
from sprue.model.definition import Anim, ClipRef, Definition, Pair
from sprue.model.links import accumulate
from sprue.model.recipes import Derive, Derived
from sprue.model.rig import RigBuilder

AnimationKey = Pair | str
"""What to play: a state and an action, or the name of a clip."""


class Animation(NamedTuple):
    """What a model plays for a pair or a name."""

    clip: int
    """An index into `Model.clips`."""
    speed: float = 1.0
    reversed: bool = False


class MorphSlot(NamedTuple):
    """A morph target of one of a model's drawables."""

    joint: int
    """The node that carries the drawable, by which a clip's curves know it."""
    name: str
    weight: float
    """The weight that the mesh file gives it."""


class Model:
    """A definition with its mesh, rig and clips. Instances share it, and it never changes."""

    def __init__(
        self, definition: Definition, asset: Callable[[str], Asset], derived: Derive | None = None
    ) -> None:
        """Build the rig and the clips. `asset` returns a baked mesh file, and `derived` a stored result."""
        self.definition = definition
        self.path = definition.path
        self.mesh = asset(definition.mesh)
        if not definition.exact_hierarchy:
            files = {ref.file for ref in definition.clip_refs} - {definition.mesh}
            self.mesh = with_helpers(self.mesh, (asset(file).skeleton for file in files))

        builder = RigBuilder(self.mesh.skeleton)
        clips = {ClipRef(definition.mesh, name): clip for name, clip in self.mesh.clips.items()}
        for recipe in definition.retargets:
            make = partial(recipe.make, asset)
            clips |= self._retargeted(recipe.file, derived(recipe, make) if derived else make())
        for ref in definition.clip_refs:
            if ref not in clips:
                clips[ref] = builder.adopt(*self.fitted(asset(ref.file), ref.name))
        for mount in definition.mounts:
            builder.mount(mount)

        self.rig: Skeleton = builder.build()
        stored = tuple(clips.values())
        self.clips = tuple(map(as_engine_plays, stored)) if definition.engine_sampling else stored
        """The clips on the rig: the mesh's own in file order, then the retargeted ones, then others."""
        self.measured_clips = self.clips + stored
        """The clips that have a box: `clips`, and then each of them with the keys that its file has."""
        self.clip_index: dict[ClipRef, int] = {ref: index for index, ref in enumerate(clips)}
        self.clip_names: tuple[str, ...] = unique_names((ref.file, clip.name) for ref, clip in clips.items())
        """The name of each clip. One whose name is taken already goes by `file:name`."""
        self.anims: dict[Pair, Anim] = {anim.pair: anim for anim in definition.anims}
        self.visibility = (
            visibility.from_sidecar(definition.sidecar, self.mesh)
            if definition.sidecar
            else visibility.from_nodes(self.mesh, self.clips, definition.mesh)
        )
        self.morphs = tuple(
            MorphSlot(d.joint, t.name, t.weight) for d in self.mesh.drawables for t in d.morphs
        )
        """The morph targets, drawable by drawable."""
        self._by_name = {name.lower(): index for index, name in reversed(list(enumerate(self.clip_names)))}
        self._by_name |= {name: index for index, name in enumerate(self.clip_names)}
        self._by_layer: dict[tuple[int, int], list[int]] = {}
        for index, link in enumerate(definition.links):
            self._by_layer.setdefault((link.layer, link.value), []).append(index)

    def __repr__(self) -> str:
        return f"<Model {self.path}>"

    @property
    def is_bare(self) -> bool:
        """Whether the model is a mesh file alone, with no description."""
        return self.path == self.definition.mesh

    def fitted(self, file: Asset, clip: str) -> tuple[Clip, Skeleton]:
        """Return a clip of another file with its skeleton, both moved under the wrappers of this mesh.

        Unless the hierarchy is exact, they get this mesh's scale helpers too.
        """
        fit = rewrapped if self.definition.exact_hierarchy else fitted
        return fit(file.clip(clip), file.skeleton, self.mesh.skeleton, self._wrappers)

    @cached_property
    def events(self) -> dict[str, list[tuple[int, float]]]:
        """The moments of each named event, as an index into `clips` and a phase."""
        moments: dict[str, list[tuple[int, float]]] = {}
        for event in self.definition.events:
            if (clip := self.find_clip(event.clip)) is not None:
                moments.setdefault(event.name, []).append((clip, event.phase))
        return {name: sorted(set(found)) for name, found in moments.items()}

    @cached_property
    def upright(self) -> Doubles:
        """(3, 3): the rotation from the mesh's space to one in which the model stands on +Y and faces +Z.

        It is that of the default link. If that has none, it follows the axes that the mesh file declares.
        """
        if any(self.definition.default.rot):
            return frozen(accumulate([self.definition.default]).rotation[:3, :3].copy(), float)
        _, up, front = basis(self.mesh.axes)
        return frozen([np.cross(up, front), up, front], float)

    def _retargeted(self, file: str, made: Derived) -> dict[ClipRef, Clip]:
        """Return retargeted clips on this mesh's skeleton, to which other clips may have added helpers."""
        skeleton = self.mesh.skeleton
        if (
            not isinstance(made, Asset)
            or (made := with_helpers(made, [skeleton])).skeleton.names != skeleton.names
        ):
            raise SprueError(
                f"the retargeted clips of {file} are damaged: they do not fit {self.path}", "bake it again"
            )
        copies = copied_bones(skeleton)
        return {ClipRef(file, name): with_copied_bones(clip, copies) for name, clip in made.clips.items()}

    @cached_property
    def _wrappers(self) -> frozenset[int]:
        return frozenset() if self.definition.exact_hierarchy else wrappers(self.mesh)

    def measured_clip(self, anim: Anim) -> int:
        """Return the index in `measured_clips` of the clip whose box a mapping has.

        For the box of a reversed clip, the engine holds the first key of a channel that starts after its end.
        """
        played = self.clip_index[anim.clip]
        stored = played + len(self.clips)
        return stored if anim.reversed and self.measured_clips[stored] is not self.clips[played] else played

    def links_of(self, layer: int, value: int) -> list[int]:
        """Return the indices of the `definition.links` that a layer value selects, in file order."""
        return self._by_layer.get((layer, value), [])

    def links_of_all(self, values: Iterable[tuple[int, int]]) -> list[int]:
        """Return `links_of` each of some pairs of a layer and its value, end to end."""
        return [*chain.from_iterable(filter(None, map(self._by_layer.get, values)))]

    @property
    def layer_values(self) -> dict[int, list[int]]:
        """The values that select something, by layer; both ascending."""
        values: dict[int, list[int]] = {}
        for layer, value in sorted(self._by_layer):
            values.setdefault(layer, []).append(value)
        return values

    def lookup(self, pair: Pair) -> Anim | None:
        """Return the mapping that a pair reaches through its aliases, which apply once."""
        state, action = pair
        aliased = (
            self.definition.state_aliases.get(state, state),
            self.definition.action_aliases.get(action, action),
        )
        return self.anims.get(aliased)

    def animation(self, key: AnimationKey) -> Animation | None:
        """Return what a pair or a clip's name plays, or `None` if the model has nothing for it."""
        if isinstance(key, str):
            return None if (clip := self.find_clip(key)) is None else Animation(clip)
        anim = self.lookup(key)
        return None if anim is None else Animation(self.clip_index[anim.clip], anim.speed, anim.reversed)

    def animation_keys(self) -> list[AnimationKey]:
        """List the model's animations: its mapped pairs, or the names of its clips if it maps none.

        A mapping whose own pair is aliased away goes by a pair that does reach it, if there is one.
        """
        if not self.anims:
            return [*self.clip_names]
        keys: list[AnimationKey] = [pair for pair in self.anims if self.lookup(pair)]
        reached = {self.lookup(pair) for pair in self.anims}
        for alias in self.aliases():
            if self.lookup(alias) not in reached:
                reached.add(self.lookup(alias))
                keys.append(alias)
        return keys

    def aliases(self) -> list[Pair]:
        """List the pairs that are not mapped themselves, but play the clip of one that is."""
        states = dict.fromkeys([*(state for state, _ in self.anims), *self.definition.state_aliases])
        actions = dict.fromkeys([*(action for _, action in self.anims), *self.definition.action_aliases])
        return [pair for pair in product(states, actions) if pair not in self.anims and self.lookup(pair)]

    def find_clip(self, name: str) -> int | None:
        """Return the index of a clip by its name, or `None`. Letter case only breaks ties."""
        return self._by_name.get(name, self._by_name.get(name.lower()))

    def clip_named(self, name: str) -> int:
        """Return the index of a clip, or raise a `SprueError` that suggests the nearest name."""
        index = self.find_clip(name) if isinstance(name, str) else None
        if index is None:
            raise SprueError(f"{self.path} has no clip {name!r}", nearest_or_all(str(name), self.clip_names))
        return index

    def events_in(self, clip: int, *, reverse: bool) -> list[tuple[float, str]]:
        """List the phase and the name of each event of one of `clips`, as it plays forwards or in reverse."""
        return [
            (1 - phase if reverse else phase, name)
            for name, moments in self.events.items()
            for own, phase in moments
            if own == clip
        ]

    def event_named(self, name: str) -> list[tuple[int, float]]:
        """Return the moments of one of `events`, or raise a `SprueError` that suggests the nearest name."""
        if not isinstance(name, str) or name not in self.events:
            none = "name a moment in its description, as in `Event Attack hit 0.4`"
            hint = nearest_or_all(str(name), self.events) if self.events else none
            raise SprueError(f"{self.path} has no event {name!r}", hint)
        return self.events[name]

    def joint_named(self, name: str) -> int:
        """Return the index of a joint, or raise a `SprueError` that suggests the nearest name."""
        if not isinstance(name, str) or name not in self.rig.index:
            raise SprueError(f"{self.path} has no joint {name!r}", nearest_or_all(str(name), self.rig.names))
        return self.rig.index[name]


def unique_names(clips: Iterable[tuple[str, str]]) -> tuple[str, ...]:
    """Return the name that each of a model's clips plays by, given its file and its own name."""
    names: dict[str, None] = {}
    for file, name in clips:
        names[f"{file}:{name}" if name in names else name] = None
    return tuple(names)
