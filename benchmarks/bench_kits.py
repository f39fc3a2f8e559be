"""From a kit to a character: `sprue init`, retargeting, and wearing garments with `Cover`."""

import logging
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np

import sprue
from benchmarks.harness import CORPUS, Result, race
from benchmarks.kits import write_kit
from sprue.retargeting import BoneMap, retargeted

FEW_PARTS = 40
MEMBERS = 1000
_BODY = "Universal Base Characters[Standard]/Base Characters/Superhero_{}_FullBody.gltf"
_LIBRARIES = {
    "Quaternius": "quaternius/Universal Animation Library[Standard]/anims1.glb",
    "KayKit": "kaykit/characters/Knight.glb",
    "Rigify": "rigs/rigify/AnimationLibrary_Godot_Standard.gltf",
    "robot": "rigs/RobotExpressive.glb",
}


def run() -> Iterator[Result]:
    quiet = mock.patch.object(logging.getLogger("sprue"), "disabled", True)  # the kit lacks some of its maps
    with tempfile.TemporaryDirectory() as folder, mock.patch.dict(os.environ), quiet:
        scratch = Path(folder)
        yield _init_growth(scratch)
        if CORPUS.is_dir():
            yield from map(_retargeting, _LIBRARIES)
            yield _crowd(scratch)
            for sex in ("Male", "Female"):
                yield from _wearing(scratch, sex)


def _empty_the_cache(scratch: Path) -> None:
    os.environ["SPRUE_CACHE_DIR"] = tempfile.mkdtemp(dir=scratch)


def _init_growth(scratch: Path) -> Result:
    def init(root: Path) -> int:
        for file in (*root.glob("*.fo3d"), *root.glob("sprue.toml")):
            file.unlink()
        _empty_the_cache(scratch)
        report = sprue.init(root)
        return len(report.unplaced) + sum(map(len, report.characters[0].layers.values()))

    small, large = (write_kit(scratch / f"kit{n}", n, clips=3) for n in (FEW_PARTS, 10 * FEW_PARTS))
    assert (init(small), init(large)) == (FEW_PARTS, 10 * FEW_PARTS)
    few, many = race(lambda: init(small), lambda: init(large), rounds=3)
    detail = f"{FEW_PARTS} parts {few:.2f} s, {10 * FEW_PARTS} parts {many:.2f} s, with an empty cache"
    return Result("`init` on ten times the parts", many / few, "the time", detail)


def _retargeting(name: str) -> Result:
    file, body = CORPUS / _LIBRARIES[name], sprue.read_asset(CORPUS / "quaternius" / _BODY.format("Female"))
    library = sprue.read_asset(file)
    assert retargeted(BoneMap(library, body), name).clips.keys() == library.clips.keys()
    read, made = race(lambda: sprue.read_asset(file), lambda: retargeted(BoneMap(library, body), name))
    work = f"retargeting the {len(library.clips)} {name} clips to the Quaternius female"
    return Result(work, made / read, "the time of reading their file", _milliseconds(made, read))


def _crowd(scratch: Path) -> Result:
    root = scratch / "crowd"
    root.mkdir()
    for name in ("Quaternius", "KayKit"):
        shutil.copyfile(CORPUS / _LIBRARIES[name], root / f"{name}.glb")
    (root / "x.fo3d").write_text("Model KayKit.glb Clips Quaternius.glb", "utf-8")
    _empty_the_cache(scratch)
    crowds = [sprue.open(root).crowd("x.fo3d", MEMBERS) for _ in range(2)]
    for crowd, clip in zip(crowds, ("Walk_Loop", "Walking_A"), strict=True):
        crowd.play_clip(clip, fade=0, phase=np.linspace(0, 1, MEMBERS, endpoint=False))
    borrowed, own = race(*(partial(crowd.update, 1 / 60) for crowd in crowds), calls=50)
    work = f"`Crowd.update`: {MEMBERS:,} knights in a retargeted walk"
    return Result(work, borrowed / own, "the time of their own walk", _milliseconds(borrowed, own))


def _wearing(scratch: Path, sex: str) -> Iterator[Result]:
    covered, plain = (write_ranger(scratch / f"{sex}{len(words)}", sex, words) for words in (" Cover 0", ""))
    layers = dict.fromkeys(sprue.open(covered).model("ranger.fo3d").layer_values, 1)

    def wear(root: Path) -> int:
        return sum(len(batch.triangles) for batch in sprue.open(root).instance("ranger.fo3d", layers).batches)

    def cold(work: partial[object]) -> None:
        _empty_the_cache(scratch)
        work()

    assert wear(covered) < wear(plain) and sprue.check(covered, "ranger.fo3d").ok
    command = [sys.executable, "-m", "sprue", "check", covered, "--only", "ranger.fo3d"]
    works = [partial(wear, covered), partial(wear, plain), partial(sprue.check, covered, "ranger.fo3d")]
    works.append(partial(subprocess.run, command, capture_output=True, check=True))
    first, without, checked, by_command = race(*(partial(cold, work) for work in works), rounds=9)
    what, added = f"a first wearing of the {sex.lower()} ranger", first - without
    yield Result(what, first / by_command, "a cold `sprue check`", _milliseconds(first, by_command))
    meaning = "a cold check in a running program"
    yield Result("what `Cover` adds to that", added / checked, meaning, _milliseconds(added, checked))

    bakes = [sprue.bake(root, f"{root}-baked", workers=1).folder for root in (covered, plain)]
    assert wear(bakes[0]) == wear(covered)
    ours, theirs = race(*(partial(wear, baked) for baked in bakes), rounds=15)
    yield Result(f"{what}, baked", ours / theirs, "the time without `Cover`", _milliseconds(ours, theirs))


def write_ranger(root: Path, sex: str, words: str) -> Path:
    """Copy a body and its garments with their textures, and attach each garment with these words after it."""
    ignored = shutil.ignore_patterns("*.glb", "*.fbx", "Hair_*", "*Female*" if sex == "Male" else "*Male*")
    shutil.copytree(CORPUS / "quaternius", root, ignore=ignored, copy_function=shutil.copyfile)
    parts = (path.relative_to(root).as_posix() for path in sorted(root.rglob(f"{sex}_Ranger_*.gltf")))
    lines = [f'Layer {layer} Value 1 Attach "{part}"{words}' for layer, part in enumerate(parts, 1)]
    (root / "ranger.fo3d").write_text("\n".join([f'Model "{_BODY.format(sex)}"', *lines]), "utf-8")
    (root / "sprue.toml").write_text("limits.bones = 128", "utf-8")  # or splitting would slow the whole body
    return root


def _milliseconds(ours: float, theirs: float) -> str:
    return f"{ours * 1e3:.3g} ms against {theirs * 1e3:.3g} ms"
