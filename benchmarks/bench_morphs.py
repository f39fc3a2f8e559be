"""Sixty morph targets of which four are active, beside the same mesh with none: update and posed positions."""

import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

import sprue
from benchmarks import kits
from benchmarks.harness import Result, race
from sprue import assets
from sprue.formats.gltf_writer import write_glb

TARGETS, ACTIVE = 60, (3, 17, 31, 58)
JOINTS, MEMBERS = 48, 100
STEP = 1 / 60


def run() -> Iterator[Result]:
    with tempfile.TemporaryDirectory() as folder:
        for rings, share in [(7, 0.1), (20, 0.1), (20, 1)]:
            root = Path(folder) / f"{rings}-{share}"
            vertices = _write(root, rings, share)
            library, about = sprue.open(root), f"{vertices:,} vertices, {share:.0%} in each target"
            for how in ("a clip", "set_morph"):
                yield _row(f"{about}, by {how}", library.instance, how, 50)
            yield _row(
                f"{about}, {MEMBERS} members", lambda path, lib=library: lib.crowd(path, MEMBERS), "a clip", 2
            )
            if share < 1:
                (batch,) = library.instance("face.glb").batches
                size = sum(
                    a.nbytes for target in batch.morphs for a in (target.rows, *target.deltas.values())
                )
                dense = TARGETS * (batch.bind_positions.nbytes + batch.bind_normals.nbytes)
                detail = f"{size / 1e6:.1f} MB against {dense / 1e6:.1f} MB"
                yield Result(f"{about}: a batch's deltas", size / dense, "the memory of dense ones", detail)


def _row(work: str, make: Callable[[str], sprue.Instance | sprue.Crowd], how: str, calls: int) -> Result:
    plain, morphed = make("plain.glb"), make("face.glb")
    plain.play_clip("Move")
    morphed.play_clip("Talk" if how == "a clip" else "Move")
    for number in () if how == "a clip" else ACTIVE:
        morphed.set_morph(f"shape{number}", 0.5)
    assert not np.allclose(_frame(plain), _frame(morphed), atol=1e-4)
    without, with_targets = race(lambda: _frame(plain), lambda: _frame(morphed), rounds=40, calls=calls)
    detail = f"{with_targets * 1e6:,.0f} µs against {without * 1e6:,.0f} µs"
    return Result(work, with_targets / without, "the time of plain skinning", detail)


def _frame(subject: sprue.Instance | sprue.Crowd) -> np.ndarray:
    subject.update(STEP)
    return subject.skin() if isinstance(subject, sprue.Crowd) else subject.batches[0].positions


def _write(root: Path, rings: int, share: float) -> int:
    """Write a body with and without targets, and return its number of vertices.

    Each target moves a `share` of the vertices, picked at random from a region of twice that size. As in
    glTF, the clip `Talk` has keys for every target, though most stay at 0.
    """
    rig, rng = kits.skeleton(JOINTS), np.random.default_rng(0)
    body, move = kits.tubes(rig, list(range(1, JOINTS + 1)), rings, rng), kits.moving(rig, 2, rng)
    count, times = len(body.positions), np.linspace(0, 2, 2 * kits.FPS + 1)
    targets, curves = [], []
    for number in range(TARGETS):
        rows = np.sort(rng.choice(int(count * min(2 * share, 1)), int(count * share), replace=False))
        deltas = {name: rng.normal(0, 0.01, (len(rows), 3)) for name in ("positions", "normals")}
        targets.append(assets.MorphTarget(f"shape{number}", rows, deltas))
        weights = (0.6 + 0.4 * np.sin(np.pi * times + number)) * (number in ACTIVE)
        curves.append(assets.Curve(body.joint, f"shape{number}", times, weights))
    face = replace(body, vertices=body.vertices.with_morphs(targets))
    clips = {"Move": move, "Talk": replace(move, name="Talk", curves=tuple(curves))}
    root.mkdir()
    (root / "plain.glb").write_bytes(write_glb(assets.Asset(rig, (body,), {"Move": move})))
    (root / "face.glb").write_bytes(write_glb(assets.Asset(rig, (face,), clips)))
    return count
