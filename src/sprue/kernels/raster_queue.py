"""The queue in which samples wait to be shaded in linear light.

It is one float32 array of rows, each with one quantity of every sample. Samples of many faces lie side by
side in it, so that small faces fill whole vectors too.
"""

from sprue.core.arrays import Floats
from sprue.kernels.jit import helper
from sprue.kernels.raster_texture import Rgba
from sprue.kernels.simd import LANES, Vector, load, store

CAPACITY = 128
ROW = CAPACITY + LANES
"""The floats from one row to the next. A whole vector can be stored at any sample."""

X, Y, OFFSET, NEAR, PACKED = range(0, 5 * ROW, ROW)
"""A sample's column and row, its place in the canvas as a word, its nearness, and its finished colour."""

NORMAL, TANGENT, COLOUR, LOOKUPS = range(5 * ROW, 21 * ROW, 4 * ROW)
"""Where groups of four rows start. From `LOOKUPS` on, there is a group for each texture."""

BASE_MAP, NORMAL_MAP, METAL_MAP, OCCLUSION_MAP, EMISSIVE_MAP, REFLECTION, AMBIENCE, RESPONSE = range(8)
"""The textures: a material's five maps, and then the studio's three tables."""
MAP_COUNT, TEXTURE_COUNT = 5, 8

SIZE = LOOKUPS + 4 * ROW * TEXTURE_COUNT


@helper
def lookup(texture: int) -> int:
    """Return where a texture's group starts. It holds where to read the texture, and then what was read."""
    return LOOKUPS + 4 * ROW * texture


@helper
def load_group(queue: Floats, at: int) -> Rgba:
    """Read sixteen samples from each of four rows."""
    return load(queue, at), load(queue, at + ROW), load(queue, at + 2 * ROW), load(queue, at + 3 * ROW)


@helper
def store_group(queue: Floats, at: int, group: tuple[Vector, ...]) -> None:
    """Write sixteen samples to each of some neighbouring rows."""
    for row in range(len(group)):
        store(queue, at + row * ROW, group[row])
