"""Particle attachments. Sprue places them; simulating them is the host's work."""

from collections.abc import Iterator, Mapping
from typing import Literal, TypeVar

import numpy as np

from sprue.assets.transforms import translation
from sprue.core.arrays import Floats
from sprue.model import Link
from sprue.outfit.compose import LinkPath, Outfit
from sprue.runtime.attachment import Attachment

ParticleEvent = Literal["created", "removed"]
Value = TypeVar("Value")


class Particle:
    """One active `AttachParticles`. It stays the same object for as long as its link is active."""

    def __init__(self, link: Link, attachment: Attachment) -> None:
        self.link = link
        self.name = link.child
        """The resource path of the particle system."""
        self.bone = link.bone
        self._attachment = attachment

    def __repr__(self) -> str:
        return f"<Particle {self.name} on {self.bone}>"

    @property
    def matrix(self) -> Floats:
        """(4, 4): where the emitter is now."""
        return on_bone(self.link, self._attachment.joint(self.bone))

    def yaw(self, look: float) -> float:
        """Degrees about Y for an emitter that has a transform of its own, given `Instance.look_angle`."""
        return self.link.rot[1] + look - 90


def differences(
    before: Mapping[LinkPath, Value], after: Mapping[LinkPath, Value]
) -> Iterator[tuple[ParticleEvent, Value]]:
    """Yield the events between the particles of two outfits: first those that go, then those that come."""
    yield from (("removed", particle) for path, particle in before.items() if path not in after)
    yield from (("created", particle) for path, particle in after.items() if path not in before)


def on_bone(link: Link, joints: Floats) -> Floats:
    """The (..., 4, 4) emitters on some joints. Unlike a model's, a particle's `MoveZ` is not negated."""
    return joints @ translation(*link.move).astype(np.float32)


def particle_names(outfit: Outfit | None) -> dict[LinkPath, str]:
    """The particle system of each active `AttachParticles` of an outfit."""
    parts = outfit.parts if outfit else ()
    return {(*part.path, i): part.model.definition.links[i].child for part in parts for i in part.particles}
