"""The cache of compiled kernels saves time, and never stops a call."""

import errno
import os
import shutil
from pathlib import Path

import pytest

from sprue.core.files import cache_dir
from sprue.kernels.jit import kernel
from tests.support import run_sprue

BLOCK = 4096


def successor(number):
    return number + 1


def double(number):
    return number * 2


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("SPRUE_CACHE_DIR", str(tmp_path))
    return tmp_path


def comes_from_the_cache(function=successor, number=10):
    compiled = kernel(function)
    assert compiled(number) == function(number)
    return bool(compiled.stats.cache_hits)


def files_in(folder):
    return sorted(path for path in folder.rglob("*") if path.is_file())


def zeroed(data, start):
    return data[:start] + bytes(len(data[start : start + BLOCK])) + data[start + BLOCK :]


def test_a_damaged_file_is_made_again(cache):
    assert not comes_from_the_cache()
    (file,) = files_in(cache)
    data = file.read_bytes()
    flipped = data[:1000] + bytes([data[1000] ^ 1]) + data[1001:]
    for damaged in (b"", data[:-1], flipped, *(zeroed(data, at) for at in range(0, len(data), BLOCK))):
        file.write_bytes(damaged)
        assert not comes_from_the_cache()
        assert comes_from_the_cache()


@pytest.mark.parametrize("other", [(double, 10), (successor, 0.5)])
def test_the_code_of_another_kernel_or_signature_is_not_run(cache, other):
    assert not comes_from_the_cache() and not comes_from_the_cache(*other)
    first, second = files_in(cache)
    data = first.read_bytes()
    first.write_bytes(second.read_bytes())
    second.write_bytes(data)
    assert not comes_from_the_cache() and not comes_from_the_cache(*other)
    assert comes_from_the_cache() and comes_from_the_cache(*other)


def test_a_render_after_damage_gives_the_same_picture_and_mends_the_cache(demo_root, tmp_path):
    def render(name, **options):
        done = run_sprue("render", demo_root / "hero.fo3d", "--size", 64, "-o", tmp_path / name, **options)
        assert done.returncode == 0
        return (tmp_path / name).read_bytes(), "Compiling" in done.stderr

    picture, _ = render("sound.png")
    shutil.copytree(
        cache_dir() / "kernels", tmp_path / "cache" / "kernels", ignore=shutil.ignore_patterns(".*")
    )
    for file in (tmp_path / "cache").rglob("skin.*"):
        file.write_bytes(zeroed(file.read_bytes(), BLOCK))
    env = os.environ | {"SPRUE_CACHE_DIR": str(tmp_path / "cache")}
    assert [render(name, env=env) for name in ("a.png", "b.png")] == [(picture, True), (picture, False)]


def test_a_kernel_runs_when_the_cache_is_on_a_full_disk(cache, monkeypatch):
    def full(path, data):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", full)
    assert not comes_from_the_cache()
    assert not comes_from_the_cache()
    assert not files_in(cache)


def test_a_kernel_runs_when_the_cache_folder_cannot_be_made(cache):
    (cache / "kernels").touch()
    assert not comes_from_the_cache()
