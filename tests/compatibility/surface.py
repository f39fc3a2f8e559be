"""The promised names, and one live example of each kind of thing that has them."""

import inspect
from pathlib import Path
from unittest.mock import patch

import typer

import sprue
import sprue.entities
import sprue.nnl
import sprue.playback
from sprue.cli.app import build
from tests.pack.kit import TRIANGLE
from tests.runtime import faces
from tests.runtime.kit import Kit, described, link, prop
from tests.support import write_tree

PROMISED = [
    line
    for file in sorted(Path(__file__).parent.glob("surface*.txt"))
    for line in file.read_text("utf-8").splitlines()
]
"""`surface_next.txt` holds what has been added since the last release. The other files never change."""
NAMES = [line for line in PROMISED if not line.startswith("$")]
COMMANDS = [line for line in PROMISED if line.startswith("$")]


def samples(root, folder):
    """Something of each kind, by the name that the promise gives that kind. Files go into `folder`."""
    library = sprue.open(root)
    hero, crowd = library.instance("hero.fo3d", {"weapon": "sword"}), library.crowd("hero.fo3d", 1)
    ship, fox = library.spawn("shuttle"), sprue.read_asset(root / "art/fox.glb")
    torch = Kit({"body.glb": prop()}, described(link("particles", 1, 1, "fire.spk", bone="Prop")))
    sheets = sprue.sprites(hero, None, anims=["Unarmed:Walk"], dry_run=True)
    faulty = write_tree(
        folder / "faulty", {"a.fo3d": "Include TEMPLATE_b.fo3d", "TEMPLATE_b.fo3d": "Model no.obj"}
    )
    checked, sound = sprue.check(faulty), write_tree(folder / "sound", {"a.obj": TRIANGLE.format(1)})
    kit = sprue.init(write_tree(folder / "kit", {"fox.glb": (root / "art/fox.glb").read_bytes()}))
    modules = [sprue, sprue.entities, sprue.nnl, sprue.playback]
    return {module.__name__: module for module in modules} | {
        "SprueError": sprue.SprueError(""),
        "CheckReport": checked,
        "Diagnostic": checked.diagnostics[0],
        "Source": checked.diagnostics[0].included_from[0],
        "BakeReport": sprue.bake(sound, folder / "baked", workers=1),
        "ExportReport": sprue.export(hero, folder / "hero.glb", clip="Idle"),
        "Picture": sprue.render(hero, 16),
        "SpriteReport": sheets,
        "JobSize": sheets.plan,
        "InitReport": kit,
        "Character": kit.characters[0],
        "Library": library,
        "Instance": hero,
        "Attachment": hero.children[0],
        "Rectangle": hero.frame_rectangle(),
        "Batch": hero.batches[0],
        "Range": hero.batches[0].ranges[0],
        "Material": hero.batches[0].ranges[0].material,
        "TextureRef": (colour_map := hero.batches[0].ranges[0].material.map("base_color")),
        "Sampler": colour_map.sampler,
        "MorphTarget": faces.kit().instance().batches[0].morphs[0],
        "Particle": torch.instance({1: 1}).particles[0],
        "Crowd": crowd,
        "Frame": crowd.frame(),
        "Draw": crowd.frame().draws[0],
        "Frustum": sprue.Frustum.perspective((0, 0, 1), (0, 0, 0)),
        "GpuCrowd": without_a_gpu(crowd),
        "ViewReport": sprue.ViewReport(1, 1.0, "a card"),
        "Fleet": library.fleet(),
        "Group": crowd.groups[0],
        "GroupBatch": crowd.groups[0].batches[0],
        "Emitters": torch.crowd(1, {1: 1}).groups[0].particles[0],
        "Entity": ship,
        "Part": ship.parts["gun"],
        "ObjectType": ship.type,
        "ModelType": ship.parts["gun"].model,
        "DataVariable": ship.variable("firepower"),
        "Asset": fox,
        "Drawable": fox.drawables[0],
        "Clip": fox.clips["Walk"],
        "Note": sprue.assets.Note("code", "message"),
    }


def without_a_gpu(crowd):
    """A `GpuCrowd` whose names can be read on any machine."""
    with patch("sprue.gpu.posing.default_gpu"):
        return sprue.GpuCrowd(crowd)


def split(line):
    """The owner, the name, and the parameters as they are written between the brackets, or `None`."""
    path, bracket, parameters = line.removesuffix(")").partition("(")
    return *path.rsplit(".", 1), parameters if bracket else None


def parameters_of(value):
    """The parameters of a function or a structure, without their annotations."""
    bare = [each.replace(annotation=each.empty) for each in inspect.signature(value).parameters.values()]
    return str(inspect.Signature(bare))[1:-1]


def accepts(now, promised):
    """Whether every call that fitted the `promised` parameters means the same to those of `now`."""
    (old_places, _, old_keywords), (places, _, keywords) = (
        text.replace("*, ", "* | ").partition("* | ") for text in (promised, now)
    )
    old_places, old_keywords, places, keywords = (
        [word for word in text.split(", ") if word] for text in (old_places, old_keywords, places, keywords)
    )
    # A parameter that was needed may since have got a default.
    places = [name if (name := word.partition("=")[0]) in old_places else word for word in places]
    added = {*places, *keywords} - {*old_places, *old_keywords}
    kept = places[: len(old_places)] == old_places and set(old_keywords) <= {*places, *keywords}
    return kept and all("=" in word for word in added)


def commands(command=None, path="$ sprue"):
    """Every command, argument and flag."""
    command = command or typer.main.get_command(build())
    yield path
    for parameter in command.params:
        name = " ".join(opt for opt in parameter.opts if opt.startswith("-")) or "ARGUMENT"
        yield f"{path} {name}" + " required" * parameter.required
    for name, subcommand in getattr(command, "commands", {}).items():
        yield from commands(subcommand, f"{path} {name}")
