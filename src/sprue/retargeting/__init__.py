"""Plays the clips of one skeleton on another.

A `BoneMap` pairs the joints of two files. If both hold a humanoid, each is posed in a T, and each bone of the
model then turns from that pose as its counterpart does. Any other joints are paired by their names.
"""

from sprue.retargeting.bone_map import BoneMap
from sprue.retargeting.transfer import retargeted

__all__ = ["BoneMap", "retargeted"]
