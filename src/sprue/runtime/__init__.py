"""Live models: composition, cuts, batches, timelines, `Instance` and `Crowd`."""

from typing import TYPE_CHECKING

from sprue.core.lazy import lazy_names

if TYPE_CHECKING:
    from sprue.runtime.actor import Actor
    from sprue.runtime.batch import Batch
    from sprue.runtime.crowd import Crowd
    from sprue.runtime.geometry import Geometry, Range
    from sprue.runtime.instance import Instance
    from sprue.runtime.outfit import Outfit, Part
    from sprue.runtime.stage import Stage

__all__ = ["Actor", "Batch", "Crowd", "Geometry", "Instance", "Outfit", "Part", "Range", "Stage"]

# Composition and default playback need no Numba, so nothing is imported until it is used.
__getattr__ = lazy_names(
    __name__, {name: name.lower() for name in __all__} | {"Part": "outfit", "Range": "geometry"}
)
