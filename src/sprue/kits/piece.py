"""A mesh file of a kit, with what sorting it asks about it."""

from collections import defaultdict
from functools import cached_property

from sprue.baking.source_mesh import SourceMesh
from sprue.core.tree import stem
from sprue.kits.slots import words_of
from sprue.retargeting.bones import without_side
from sprue.retargeting.humanoid import Humanoid
from sprue.retargeting.rig import Rig

_REGIONS = {
    "hips": "hips",
    "spine": "torso",
    "chest": "torso",
    "neck": "torso",
    "head": "head",
    "shoulder": "shoulders",
    "upper_arm": "arms",
    "lower_arm": "arms",
    "upper_leg": "legs",
    "lower_leg": "legs",
    "foot": "feet",
    "toes": "feet",
}
"""The region of each bone. The others are those of the hands."""
_SEXES = {
    "male": "male",
    "man": "male",
    "boy": "male",
    "female": "female",
    "woman": "female",
    "girl": "female",
}
_TRACE = 0.005
"""The least share of a body's weight that is on each of its trunk, forearms and shins."""


class Piece:
    """A mesh file that could be read. Each answer is worked out once, on first use."""

    def __init__(self, mesh: SourceMesh) -> None:
        self.mesh, self.path = mesh, mesh.path
        self.stem = stem(mesh.path)

    @cached_property
    def sex(self) -> str:
        """The word `male` or `female` from the file's name or its nearest folder that has one, or ""."""
        for step in reversed(self.path.split("/")):
            if len(found := {_SEXES[word] for word in words_of(step) if word in _SEXES}) == 1:
                return found.pop()
        return ""

    @cached_property
    def humanoid(self) -> Humanoid:
        return Humanoid(Rig(self.mesh.asset))

    @cached_property
    def bone_of(self) -> dict[str, str]:
        """The humanoid's bone that each joint is or hangs on, by name. It is empty for other rigs."""
        humanoid, rig = self.humanoid, self.humanoid.rig
        bones = {
            joint: bone for bone, chain in humanoid.chains.items() for joint in chain if not humanoid.lacking
        }
        for joint, parent in enumerate(rig.parents):
            if parent in bones:
                bones.setdefault(joint, bones[parent])
        return {rig.names[joint]: bone for joint, bone in sorted(bones.items(), reverse=True)}

    def bones_under(self, worn: "Piece") -> dict[str, float]:
        """Return the share of a piece's weight that is on each bone of this one's humanoid."""
        shares: dict[str, float] = defaultdict(float)
        for joint, share in worn.mesh.rigging.shares.items():
            path = worn.mesh.asset.skeleton.paths[joint]
            if bone := next((self.bone_of[name] for name in reversed(path) if name in self.bone_of), None):
                shares[without_side(bone)] += share
        return shares

    def regions_under(self, worn: "Piece") -> dict[str, float]:
        """Return the share of a piece's weight that is on each region of this one, such as its `legs`."""
        regions: dict[str, float] = {}
        for bone, share in self.bones_under(worn).items():
            region = _REGIONS.get(bone, "hands")
            regions[region] = regions.get(region, 0) + share
        return regions

    @cached_property
    def is_figure(self) -> bool:
        """Whether it is a humanoid with faces on its trunk and down its limbs: a body or a whole outfit."""
        if not self.mesh.read.drawables or self.humanoid.lacking:
            return False
        bones = self.bones_under(self)
        parts = (("hips", "spine", "chest"), ("lower_arm", "hand"), ("lower_leg", "foot"))
        return all(sum(bones.get(bone, 0) for bone in part) > _TRACE for part in parts)
