import shutil

import pytest

from tests.support import program
from tests.workbench.client import Client


@pytest.fixture
def kit(demo_root, tmp_path):
    """A copy of the sample project, to change."""
    return shutil.copytree(demo_root, tmp_path / "kit")


@pytest.fixture
def client(kit):
    return Client(kit)


@pytest.fixture(scope="module")
def browser():
    """For one module only: while Playwright runs, its event loop is this thread's."""
    from tests.workbench.driver import CHROMIUM_NAMES, chromium

    with chromium(program(*CHROMIUM_NAMES)) as launched:
        yield launched


@pytest.fixture
def new_tab(browser, kit):
    """Opens tabs on a server of the test's own. A console error, or a request that leaves it, fails."""
    from tests.workbench.driver import Tab, serving

    tabs = []
    with serving(kit) as server:

        def open_tab(query=""):
            tabs.append(Tab(browser, server.address))
            return tabs[-1].go(query)

        yield open_tab
        for tab in tabs:
            tab.page.context.close()
    assert [complaint for tab in tabs for complaint in tab.complaints] == []
    assert server.errors == ""
