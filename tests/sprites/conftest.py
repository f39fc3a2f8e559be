import pytest

from sprue.formats.gltf_writer import write_glb
from tests.pack.samples import solid_cube
from tests.support import write_tree


@pytest.fixture
def cube(tmp_path):
    """A description of the unit cube at the origin's corner. `Walk` slides it 1 along X in a second."""
    files = {
        "cube.glb": write_glb(solid_cube()),
        "cube.fo3d": "Model cube.glb\nAnim 1 3 ModelFile Walk\n"
        "Layer 1 Value 1 Attach cube.glb Link Cube MoveY 2\nValue 2 Attach cube.glb Link Cube MoveX -3\n"
        "Layer 2 Value 7 Root DisableMesh All\n",
    }
    return write_tree(tmp_path / "source", files) / "cube.fo3d"
