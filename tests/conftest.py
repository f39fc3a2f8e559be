"""Settings for the whole suite."""

import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

# One cache for all workers, so that each kernel is compiled once, and the user's own stays untouched.
os.environ.setdefault("SPRUE_CACHE_DIR", str(Path(__file__).parents[1] / ".pytest_cache" / "sprue"))

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def demo_root(tmp_path_factory):
    """The sample project. Tests share it, so one that changes files works on a copy."""
    from sprue.demo import write_project

    return write_project(tmp_path_factory.mktemp("sample") / "demo")
