from functools import partial

import pytest

from tests.entities.kit import open_kit


@pytest.fixture
def kit(tmp_path):
    """Opens the kit with some Lua of the test's own. A second call sees the files of the first."""
    return partial(open_kit, tmp_path)


@pytest.fixture(scope="session")
def library(tmp_path_factory):
    return open_kit(tmp_path_factory.mktemp("kit"))


@pytest.fixture
def ship(library):
    return library.spawn("freighter", seed=7)
