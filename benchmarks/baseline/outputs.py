"""The commands whose pictures and exports are compared."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.baseline.contents import Difference, differences
from benchmarks.baseline.versions import Version
from benchmarks.harness import CORPUS, POWER_ARMOUR

_HERO = (
    "../demo/hero.fo3d --layer=outfit=knight --layer=hat=helmet --layer=weapon=sword --layer=offhand=shield"
)
_FREIGHTER = "--root=../demo --object=freighter --seed=7"
_TLA = "--root={corpus}/tla --dialect=legacy --enums={corpus}/tla-enums.json"
_ARMOUR = f"{{corpus}}/tla/art/critters/VbMaleStrong.fo3d {_TLA} " + " ".join(
    f"--layer={layer}={value}" for layer, value in POWER_ARMOUR.items()
)
_DEATHCLAW = f"{{corpus}}/tla/art/critters/VbDeathclaw.fo3d {_TLA} --anim=Unarmed:Walk"
_KNIGHT = "{corpus}/kaykit/characters/Knight.glb"

PICTURES = {
    "demo": ["demo ."],
    "armour": [f"render {_ARMOUR} -o front.png", f"render {_ARMOUR} --facing=200 --pitch=40 -o back.png"],
    "deathclaw": [f"render {_DEATHCLAW} --size=192 --fps=10 -o walk.webp"],
    "cut": ["render ../demo/cut.fo3d --layer=1=1 --clip=Walk --time=0.2 -o cut.png"],
    "knight": [f"render {_KNIGHT} --clip=Walking_A --fps=10 --size=256 -o walk.webp"],
    "sheets": [f"sprites {_HERO} --anim=Unarmed:Walk --anim=Unarmed:Attack --once=Unarmed:Attack -o ."],
    "split-sheets": [f"sprites {_HERO} --anim=Unarmed:Wave --fps=4 --directions=6 --split --shadow -o ."],
    "object-sheets": [f"sprites {_FREIGHTER} --fps=3 --directions=4 --scale=10 -o ."],
    "deathclaw-sheets": [f"sprites {_DEATHCLAW} --fps=4 --shadow -o ."],
}
EXPORTS = {
    name: [f"export {subject} -o {name}{suffix}" for suffix in (".glb", ".fbx")]
    for name, subject in {"hero-export": _HERO, "object-export": _FREIGHTER, "armour-export": _ARMOUR}.items()
}

_CUT_FILES = {
    "cut.fo3d": "Model art/fox.glb Layer 1 Value 1 Root Cut ball.obj 0 All - - -",
    "ball.obj": "o Ball\nv -0.05 0.5 0.2\nv 0.25 0.5 0.2\nv 0.1 0.6 0.2\nf 1 2 3\n",
}
"""A fox with a hole in its belly. The cut is a sphere as wide as the triangle in `ball.obj`."""


def compare(name: str, old: Version, new: Version) -> bool:
    """Run a job with both versions, and print how their files differ. Returns false if they changed."""
    commands = (PICTURES | EXPORTS)[name]
    if "{corpus}" in commands[0] and not CORPUS.is_dir():
        print(f"{name}: skipped, since ../shared/corpus is absent")
        return True
    before, after = (_run(name, commands, version) for version in (old, new))
    found = list(_compare_folders(before, after))
    changed = not all(difference.is_rounding for difference in found)
    outcome = "DIFFERENT" if changed else "the same but for rounding" if found else "the same"
    print(
        f"{name}: {outcome} (files: {len(_results(before))})",
        *(text for text, _ in found),
        sep="\n  ",
        flush=True,
    )
    return not changed


def _run(name: str, commands: list[str], version: Version) -> Path:
    """Run the commands in a new folder, beside the version's own demo. Returns that folder."""
    folder, demo = version.results / name, version.demo()
    if name == "demo":
        return demo / "pictures"
    for file, text in _CUT_FILES.items():
        (demo / file).write_text(text)
    folder.mkdir()
    for command in commands:
        version.run(*(word.format(corpus=CORPUS) for word in command.split()), cwd=folder)
    return folder


def _results(folder: Path) -> set[str]:
    return {path.name for path in folder.iterdir() if not path.name.startswith(".")}


def _compare_folders(before: Path, after: Path) -> Iterator[Difference]:
    old_names, new_names = _results(before), _results(after)
    yield from (Difference(f"{name}: no longer written") for name in sorted(old_names - new_names))
    yield from (Difference(f"{name}: a new file") for name in sorted(new_names - old_names))
    for name in sorted(old_names & new_names):
        for text, is_rounding in differences(before / name, after / name):
            yield Difference(f"{name}: {text}", is_rounding)
