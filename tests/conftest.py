"""Settings for the whole suite."""

import gc
import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from sprue.core.errors import MissingLibraryError
from tests.support import MISSING, SHARED

# One cache for all workers, so that each kernel is compiled once, and the user's own stays untouched.
os.environ.setdefault("SPRUE_CACHE_DIR", str(Path(__file__).parents[1] / ".pytest_cache" / "sprue"))

SLOWEST = (
    *("kernels/test_avx2", "test_docs", "kernels/", "rendering/test_three_js", "exporting/test_nothing_lost"),
    *("workbench/", "sprites/test_cluster", "migrate/test_tla", "retargeting/test_corpus", "test_", "demo/"),
    *("exporting/test_long_clips", "rendering/test_textures", "examples/", "gpu/", "sprites/"),
)
"""The starts of the paths that run first, so that no worker is left alone with a long file at the end. On a
new computer, one worker then compiles the kernels for AVX2 while the other compiles those of the rest."""

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_configure(config):
    config.addinivalue_line("markers", "needs_shared: reads ../shared, and skips only where that is absent")


def _turn(item):
    path = item.nodeid.removeprefix("tests/")
    return next((turn for turn, start in enumerate(SLOWEST) if path.startswith(start)), len(SLOWEST))


def pytest_collection_modifyitems(items):
    items.sort(key=_turn)
    for item in items:
        if item.get_closest_marker("needs_shared") and not SHARED.is_dir():
            item.add_marker(pytest.mark.skip("../shared is absent"))


def pytest_collection_finish():
    """Spare the collector from looking over every imported module again and again."""
    gc.freeze()
    gc.set_threshold(50_000)


def pytest_terminal_summary(terminalreporter):
    """Count from the reports, which reach this process from xdist's workers too."""
    count = sum("needs_shared" in report.keywords for report in terminalreporter.stats.get("skipped", ()))
    if count and not SHARED.is_dir():
        terminalreporter.write_line(f"{count} cases were skipped because ../shared is absent", yellow=True)


@pytest.fixture(scope="session", autouse=True)
def _skip_without_a_library():
    """Where lupa or ufbx is missing, skip each test at the moment that it needs the library."""
    with pytest.MonkeyPatch.context() as patch:
        if MISSING:
            patch.setattr(
                MissingLibraryError, "of", lambda _, name, __: pytest.skip(f"{name} is not installed")
            )
        yield


@pytest.fixture(scope="session")
def demo_root(tmp_path_factory):
    """The sample project. Tests share it, so one that changes files works on a copy."""
    from sprue.demo import write_project

    return write_project(tmp_path_factory.mktemp("sample") / "demo")
