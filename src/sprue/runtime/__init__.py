"""Live models: `Instance` and `Crowd`, which join an outfit to mixers and offer batches to draw."""

from typing import TYPE_CHECKING

from sprue.core.lazy import lazy_names

if TYPE_CHECKING:
    from sprue.runtime.attachment import Attachment
    from sprue.runtime.batch import Batch
    from sprue.runtime.context import Context
    from sprue.runtime.crowd import Crowd
    from sprue.runtime.instance import Instance

__all__ = ["Attachment", "Batch", "Context", "Crowd", "Instance"]

# Default playback needs no Numba, so nothing is imported until it is used.
__getattr__ = lazy_names(__name__, {name: name.lower() for name in __all__})
