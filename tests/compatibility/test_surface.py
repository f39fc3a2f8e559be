"""What users' programs stand on: the names of docs/api.md with their arguments, and every command and flag.

`surface.txt` is what has been promised. A line may be added, or gain an optional argument, but none may go.
"""

import inspect
import re
from pathlib import Path

import typer

import sprue
import sprue.entities
import sprue.nnl
import sprue.playback
from sprue.cli.app import build
from tests.runtime.kit import Kit, described, link, prop
from tests.support import REPOSITORY

PROMISED = Path(__file__).with_name("surface.txt").read_text("utf-8").splitlines()


def samples(root):
    """Something of each kind that has a heading in the manual."""
    library = sprue.open(root)
    hero, crowd, ship = library.instance("hero.fo3d"), library.crowd("hero.fo3d", 1), library.spawn("shuttle")
    torch = Kit({"body.glb": prop()}, described(link("particles", 1, 1, "fire.spk", bone="Prop")))
    modules = [sprue, sprue.entities, sprue.nnl, sprue.playback]
    things = [library, hero, hero.batches[0], hero.batches[0].ranges[0], torch.instance({1: 1}).particles[0]]
    things += [crowd, crowd.groups[0], crowd.groups[0].batches[0], ship, ship.parts["gun"]]
    things += [sprue.read_asset(root / "art/fox.glb"), sprue.SprueError("")]
    return {module.__name__: module for module in modules} | {type(thing).__name__: thing for thing in things}


def documented():
    """Each heading, with each name in the first column of its table."""
    for section in (REPOSITORY / "docs/api.md").read_text("utf-8").split("\n## `")[1:]:
        for cell in re.findall(r"^\| (`.*?) \|", section, re.MULTILINE):
            yield from ((section.partition("`")[0], name) for name in re.findall(r"`(\w+)[^`]*`", cell))


def arguments(value):
    """Of a function, or of a plain structure that users may make."""
    is_structure = inspect.isclass(value) and hasattr(value, "__match_args__") and value is not sprue.Asset
    if not (inspect.isroutine(value) or is_structure):
        return ""
    signature = inspect.signature(value)
    bare = [parameter.replace(annotation=parameter.empty) for parameter in signature.parameters.values()]
    return str(inspect.Signature(bare))


def calls(command, path):
    yield path
    for parameter in command.params:
        name = " ".join(opt for opt in parameter.opts if opt.startswith("-")) or "ARGUMENT"
        yield f"{path} {name}" + " required" * parameter.required
    for name, subcommand in getattr(command, "commands", {}).items():
        yield from calls(subcommand, f"{path} {name}")


def surface(root):
    things = samples(root)
    names = [f"{owner}.{name}{arguments(getattr(things[owner], name))}" for owner, name in documented()]
    return [*names, *calls(typer.main.get_command(build()), "$ sprue")]


def test_the_surface_is_as_it_was_promised(demo_root):
    assert sorted(surface(demo_root)) == sorted(PROMISED)


def test_the_package_offers_nothing_that_the_manual_leaves_out():
    for module in (sprue, sprue.nnl, sprue.playback):
        assert {(module.__name__, name) for name in module.__all__} <= set(documented())


def test_the_manual_names_every_flag():
    manual = "".join(page.read_text("utf-8") for page in (REPOSITORY / "docs").glob("*.md"))
    flags = set(re.findall(r" (--[\w-]+)", "\n".join(PROMISED))) - {"--output", "--show-completion"}
    assert [flag for flag in flags if flag not in manual] == []
