"""What the live models of one tree share."""

from sprue.animation.packed_rig import PackedRig
from sprue.core.arguments import number
from sprue.model import Model, Resources
from sprue.outfit.cache import OutfitCache


class Context:
    """The resources, the global speed, and the caches that instances and crowds would otherwise each fill."""

    def __init__(self, resources: Resources) -> None:
        self.resources = resources
        self.settings = resources.settings
        self.outfits = OutfitCache(resources)
        self.textures: dict[object, object] = {}
        """What renderers have made of the textures, such as mipmaps."""
        self._rigs: dict[Model, PackedRig] = {}
        self._speed = 1.0

    def forget(self) -> None:
        """Empty every cache. What is live keeps what it uses."""
        self._rigs, self.textures = {}, {}
        self.outfits.forget()

    @property
    def speed(self) -> float:
        """The factor on every clock."""
        return self._speed

    @speed.setter
    def speed(self, value: float) -> None:
        self._speed = number(value, "speed", 0)

    def packed_rig(self, model: Model) -> PackedRig:
        """Return a model as the pose kernel reads it."""
        if model not in self._rigs:
            self._rigs.setdefault(model, PackedRig(model))  # another thread may have been quicker
        return self._rigs[model]
