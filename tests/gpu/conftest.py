"""These tests run on whatever adapter there is. In CI that is Mesa's lavapipe."""

import pytest

import sprue
from sprue.gpu.device import default_gpu
from tests.support import absent


@pytest.fixture(scope="session", autouse=True)
def _an_adapter():
    try:
        default_gpu()
    except sprue.SprueError:
        absent("wgpu, or a driver for it such as lavapipe,")


@pytest.fixture(scope="session")
def library(demo_root):
    return sprue.open(demo_root)
