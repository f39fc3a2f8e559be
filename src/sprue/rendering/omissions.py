"""Says what a picture leaves out of its materials."""

from collections.abc import Iterator
from itertools import compress

import numpy as np

from sprue.core.wording import abridged
from sprue.rendering.cpu.surfaces import surface_of
from sprue.scene import Scene

_SEE_THROUGH = {"KHR_materials_transmission", "KHR_materials_diffuse_transmission"}
_MOST_NAMED = 8


class Omissions:
    """The unreadable maps and the undrawn extensions of the materials that show in some scenes."""

    def __init__(self) -> None:
        self._faults: dict[str, None] = {}
        self._extensions: set[str] = set()

    def add(self, scene: Scene) -> None:
        """Note what is left out of one more scene."""
        for item in scene.items:
            for material in compress(item.materials, np.asarray(item.visible.any(0))):
                faults = () if material.shading == "plain" else surface_of(material).faults
                self._faults |= dict.fromkeys((*material.loose_faults, *faults))
                self._extensions.update(name for name, _ in material.source.extensions)

    def warnings(self) -> Iterator[str]:
        """Yield a warning for each map, and one for all the extensions."""
        yield from (f"a map is left out of the picture: {fault}" for fault in self._faults)
        if self._extensions:
            solid = ", so what they make see-through is drawn solid" * bool(self._extensions & _SEE_THROUGH)
            names = abridged(sorted(self._extensions), _MOST_NAMED)
            yield f"material extensions are not drawn{solid}: {names}"
