"""Gives the copies of bones the keys of their originals.

A skinned mesh that was moved after binding carries a copy of its bones, below a helper joint. The copies have
the names of the originals.
"""

from sprue.assets import Clip, Skeleton

BIND_SUFFIX = ":bind"
"""Ends the name of the helper joint, which undoes the place where its parent was bound."""


def copied_bones(skeleton: Skeleton) -> dict[int, int]:
    """Return the original of each copy, going by its name."""
    below = {joint for joint, name in enumerate(skeleton.names) if name.endswith(BIND_SUFFIX)}
    if not below:
        return {}
    for joint, parent in enumerate(skeleton.parents.tolist()):
        if parent in below:
            below.add(joint)
    named = {name: joint for joint, name in reversed([*enumerate(skeleton.names)]) if joint not in below}
    return {joint: named[name] for joint in sorted(below) if (name := skeleton.names[joint]) in named}


def with_copied_bones(clip: Clip, originals: dict[int, int]) -> Clip:
    """Return a clip in which each copy has the channels of its original, and no others."""
    if not originals:
        return clip
    copies: dict[int, list[int]] = {}
    for copy, original in originals.items():
        copies.setdefault(original, []).append(copy)
    own = [c for c in clip.channels() if c.joint not in originals]
    copied = [c._replace(joint=copy) for c in own for copy in copies.get(c.joint, ())]
    return clip.with_channels([*own, *copied])
