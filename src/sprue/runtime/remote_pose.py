"""What a GPU needs to pose a crowd, as plain arrays. `kernels.orders` describes them."""

import copy
from typing import NamedTuple

import numpy as np

from sprue.animation.mixer import Mixer
from sprue.animation.packed_rig import PackedRig
from sprue.core.arrays import Array, Floats, Ints
from sprue.kernels.orders import ORDER_WORDS, TERM_WORDS, pack_orders
from sprue.kernels.terms import TERMS_PER_PLAYHEAD
from sprue.outfit.compose import LinkPath
from sprue.runtime.framer import Plan
from sprue.runtime.link_rows import LinkRows


class Orders(NamedTuple):
    """How to pose k rows of one link."""

    orders: Array
    terms: Array
    overrides: Floats
    """(k, m, 9): the lane, the twist and the turn of each."""
    given: Floats
    """(g, J, 3, 4): the matrices of the rows that the CPU has posed."""


class RemoteLink:
    """One link of a crowd, as far as whoever poses it must know."""

    def __init__(self, path: LinkPath, link: LinkRows, seen: Array | None, jobs: Ints) -> None:
        """`seen` is (n,) bool for the members who are in view, or `None` for all."""
        self.path, self._link, self._seen = path, link, seen
        self.jobs = jobs
        """The jobs of `kernels.palettes` for its rows."""
        self.rig: PackedRig = link.rig
        self.row_count, self.bone, self.shared_joints = len(link.rows), link.parent_joint, link.shared_joints
        self.parent_joints = len(link.parent.model.rig) if link.parent else 0

    def orders(self, *, all_given: bool) -> Orders:
        """Return the orders of the rows in view. Those that bend a chain are posed here, or all if asked."""
        link = self._link
        which = np.arange(len(link.rows)) if self._seen is None else np.flatnonzero(self._seen[link.places])
        given = link.goals.records["weight"][which].any(1) if link.goals else np.zeros(len(which), bool)
        given = np.asarray(given | all_given)
        playheads, orders = link.tracks.playheads, np.empty((len(which), ORDER_WORDS), np.uint32)
        terms = np.empty((len(which) * playheads.shape[1] * TERMS_PER_PLAYHEAD, TERM_WORDS), np.uint32)
        arrays = self.rig.arrays[:], self.rig.clips.arrays[:], orders, terms
        count = pack_orders(link.rows, playheads, link.parent_rows, which, given, *arrays)
        own = link.overrides[which]
        overrides = np.concatenate([own["lane"][..., None], own["twist"], own["turn"]], 2, dtype=np.float32)
        matrices = _posed_apart(link, which[given]).matrices if given.any() else link.matrices[:0]
        return Orders(orders, terms[:count], overrides, matrices[:, :, :3])


class RemoteFrame(NamedTuple):
    """A frame whose palettes are still to be made."""

    plan: Plan
    blocks: tuple[Ints, Ints, Floats]
    """`PaletteBlocks.packed`, which is another tuple whenever it has changed."""
    links: list[RemoteLink]
    """Parents come before their children."""


def _posed_apart(mixer: Mixer, rows: Array) -> Mixer:
    """Return a new mixer of just some rows, posed, as are those that they hang on."""
    part = copy.copy(mixer)
    part.take(rows)
    part.reserve(anew=True)
    if mixer.parent:
        part.parent = _posed_apart(mixer.parent, mixer.parent_rows[rows])
        part.parent_rows = np.arange(len(rows), dtype=np.int32)
    part.step(0.0)
    return part
