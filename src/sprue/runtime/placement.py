"""Where the root of a top model goes."""

from typing import Any

import numpy as np

from sprue.assets.transforms import rotation
from sprue.core.arrays import Doubles
from sprue.model.links import Transform


def root_matrices(transform: Transform, position: Any, facing: Any, tilt: Any, scale: Any) -> Doubles:
    """(..., 4, 4): `position · T · Rx(tilt) · Ry(facing) · R · scale · S`, so `Move` does not turn."""
    matrices = rotation(0, tilt) @ rotation(1, facing) @ (transform.rotation @ transform.scale)
    matrices[..., :3, :3] *= np.asarray(scale)[..., None, None]
    matrices[..., :3, 3] = transform.translation[:3, 3] + position
    return matrices
