"""The cache of compiled kernels saves time, and never stops a call."""

import builtins
import errno

import pytest

from sprue.kernels.jit import kernel


def successor(number):
    return number + 1


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SPRUE_CACHE_DIR", str(tmp_path))
    return tmp_path


def comes_from_the_cache():
    compiled = kernel(successor)
    assert compiled(1) == 2
    return bool(compiled.stats.cache_hits)


@pytest.mark.parametrize("damaged", ["*.nbi", "*.nbc"])
def test_a_file_that_a_power_cut_left_empty_is_made_again(cache, damaged):
    assert not comes_from_the_cache()
    (file,) = cache.rglob(damaged)
    file.write_bytes(b"")
    assert not comes_from_the_cache()
    assert comes_from_the_cache()


def test_a_kernel_runs_when_the_cache_is_on_a_full_disk(cache, monkeypatch):
    usual = builtins.open

    def full(file, mode="r", *rest, **options):
        if "w" in mode and str(file).startswith(str(cache)):
            raise OSError(errno.ENOSPC, "No space left on device")
        return usual(file, mode, *rest, **options)

    monkeypatch.setattr(builtins, "open", full)
    assert not comes_from_the_cache()
    assert not comes_from_the_cache()
