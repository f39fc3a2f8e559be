"""The morph targets of a scene's meshes: their names, their present weights and their keys."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from sprue.assets import Channel, Curve, Drawable, Vertices
from sprue.clipops.linearize import holds
from sprue.core.names import Names
from sprue.exporting import motion
from sprue.exporting.animations import SceneAnimation
from sprue.exporting.hierarchy import SceneRig
from sprue.exporting.meshes import SceneMesh
from sprue.model import MorphSlot


class _Weights(NamedTuple):
    """The weight of a morph target, now and in each animation."""

    now: float
    keys: list[Channel]
    """A channel for each animation, or none at all if no animation changes the weight."""

    @property
    def identity(self) -> tuple[object, ...]:
        return self.now, *((c.times.tobytes(), c.values.tobytes(), c.interpolation) for c in self.keys)


class Morphs:
    """Names the targets of a scene. Those of one name become one target, unless their weights ever differ."""

    def __init__(self, rigs: Sequence[SceneRig], animations: Sequence[SceneAnimation]) -> None:
        self._rigs, self._animations = rigs, animations
        self._spare = Names(slot.name for rig in rigs for slot in rig.model.morphs)
        self._names: dict[tuple[str, tuple[object, ...]], str] = {}
        self._of_slots: dict[tuple[SceneRig, MorphSlot], str] = {}
        self._weights: dict[str, _Weights] = {}
        self._origins: dict[str, str] = {}

    def of(self, item: SceneMesh) -> Vertices:
        """Return a mesh's vertices, whose targets have their names in the file and their present weights.

        A target that the export has added to the mesh stays as it is.
        """
        vertices, targets = item.mesh.vertices, []
        for target in vertices.morphs:
            slot = MorphSlot(item.mesh.joint, target.name, target.weight)
            if slot in item.rig.posed.morph_weights:
                name = self._name(item.rig, slot)
                target = replace(target, name=name, weight=self._weights[name].now)
            targets.append(target)
        return vertices.with_morphs(targets) if targets else vertices

    def origin(self, name: str) -> tuple[str, bool]:
        """Return the name that a target of the file has in its model, and whether any animation keys it."""
        return self._origins[name], bool(self._weights[name].keys)

    def curves(self, drawables: Sequence[Drawable], animation: int) -> Iterator[Curve]:
        """Yield one animation's curves for the drawables of the file. All animations key the same targets."""
        for drawable in drawables:
            for target in drawable.morphs:
                if target.name in self._weights and (keys := self._weights[target.name].keys):
                    yield Curve.from_channel(keys[animation]._replace(joint=drawable.joint), target.name)

    def _name(self, rig: SceneRig, slot: MorphSlot) -> str:
        if (rig, slot) not in self._of_slots:
            weights = self._weights_of(rig, slot)
            if (key := (slot.name, weights.identity)) not in self._names:
                name = self._spare.claim(slot.name) if slot.name in self._weights else slot.name
                self._names[key], self._weights[name], self._origins[name] = name, weights, slot.name
            self._of_slots[rig, slot] = self._names[key]
        return self._of_slots[rig, slot]

    def _weights_of(self, rig: SceneRig, slot: MorphSlot) -> _Weights:
        posed = rig.posed
        now = posed.morph_weights[slot]
        source = posed.outfit.morph_sources[posed.outfit.parts.index(posed.part)][slot]
        if slot.name in posed.set_morphs or source.fixed is not None:
            return _Weights(now, [])
        if followed := self._host_target(self._rigs[posed.top], slot.name):
            return self._weights_of(*followed)
        leader = self._rigs[posed.top + source.part]
        keys = [motion.played_weight(leader, source.slot, each, now) for each in self._animations]
        return _Weights(now, [] if all(holds(channel, [now]) for channel in keys) else keys)

    def _host_target(self, instance: SceneRig, name: str) -> tuple[SceneRig, MorphSlot] | None:
        """Return the target that an instance follows like a garment, if it shares its host's skeleton."""
        if instance.posed.parent is None or not len(instance.posed.shared_joints):
            return None
        host = self._rigs[instance.posed.parent].posed
        parts = self._rigs[host.top : host.top + len(host.outfit.parts)]
        return next(((rig, slot) for rig in parts for slot in rig.model.morphs if slot.name == name), None)
