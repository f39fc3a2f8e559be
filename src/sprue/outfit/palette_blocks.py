"""Lays out the palettes of a frame, so that the meshes of one wearer share those that they bind alike."""

from collections.abc import Hashable

import numpy as np

from sprue.core.arrays import Array, Doubles, Floats, Ints, frozen

_ALIKE = 1e-5
"""Offsets are alike if they differ by less than this part of their largest number."""

Binding = tuple[int, Doubles]
"""A joint, and the (4, 4) offset from a mesh to it."""


class PaletteBlocks:
    """Runs of bindings. A block only grows at its end, so a mesh's places in it never change."""

    def __init__(self) -> None:
        self._blocks: list[list[Binding]] = []
        self._shared: dict[Hashable, list[int]] = {}
        self._private: dict[Hashable, int] = {}
        self._packed: tuple[Ints, Ints, Floats] | None = None

    @property
    def packed(self) -> tuple[Ints, Ints, Floats]:
        """Where each block starts, and the joint and the (4, 4) offset of every binding."""
        if self._packed is None:
            bindings = [binding for block in self._blocks for binding in block]
            self._packed = (
                frozen(np.cumsum([0, *map(len, self._blocks)]), np.int32),
                frozen([joint for joint, _ in bindings], np.int32),
                frozen([offset for _, offset in bindings], np.float32).reshape(-1, 4, 4),
            )
        return self._packed

    def share(self, rig: Hashable, joints: Array, offsets: Doubles) -> tuple[int, Array]:
        """Return a block that has some bindings of a rig, and their places in it.

        It is the rig's first block that binds none of these joints differently, and gains those that it
        lacks.
        """
        bindings, blocks = list(zip(joints.tolist(), offsets, strict=True)), self._shared.setdefault(rig, [])
        number = next((n for n in blocks if _agrees(self._blocks[n], bindings)), len(self._blocks))
        if number == len(self._blocks):
            self._blocks.append([])
            blocks.append(number)
        return number, self._placed(number, bindings)

    def own(self, rig: Hashable, joints: Array, offsets: Doubles) -> tuple[int, Array]:
        """Return a block of just some bindings, which suits a prop that few others are worn with."""
        number = self._private.setdefault((rig, joints.tobytes(), offsets.tobytes()), len(self._blocks))
        if number == len(self._blocks):
            self._blocks.append([])
        return number, self._placed(number, list(zip(joints.tolist(), offsets, strict=True)))

    def _placed(self, number: int, bindings: list[Binding]) -> Array:
        block, places = self._blocks[number], []
        for binding in bindings:
            if (place := _place_in(block, binding)) is None:
                place, self._packed = len(block), None
                block.append(binding)
            places.append(place)
        return np.array(places, np.int32)


def _place_in(block: list[Binding], binding: Binding) -> int | None:
    joint, offset = binding
    for place, (own_joint, own) in enumerate(block):
        if own_joint == joint and np.abs(own - offset).max() <= _ALIKE * np.abs(own[:3]).max():
            return place
    return None


def _agrees(block: list[Binding], bindings: list[Binding]) -> bool:
    bound = {joint for joint, _ in block}
    return all(binding[0] not in bound or _place_in(block, binding) is not None for binding in bindings)
