"""Turns the words of a command line into the live subject and the plain values that `sprue.api` takes."""

import logging
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from sprue.api.lookup import find_clip, find_pair, open_model
from sprue.cli.output import err, print_diagnostics
from sprue.core.config import find_root
from sprue.core.errors import UsageError
from sprue.library import open

if TYPE_CHECKING:
    from sprue.entities import Entity
    from sprue.runtime import Instance

Words = Sequence[str] | None
"""The arguments of a repeatable flag."""


def open_subject(
    model: Path | None,
    object: str | None,
    seed: int,
    values: Words,
    root: Path | None,
    dialect: str | None,
    enums: Path | None,
    layers: Words = None,
) -> "Instance | Entity":
    """Return an instance of MODEL, or an Entity of --object with the attributes of --set.

    An instance starts in the outfit of `layers`, so that all the textures that it lacks take one warning.
    """
    if (model is None) == (object is None):
        raise UsageError("give either a MODEL or --object NAME")
    if model is None:
        return spawn(str(object), seed, values, root, dialect, enums)
    if values:
        raise UsageError("--set applies to an Object", "use --object NAME in place of MODEL")
    library, path = open_model(model, root, dialect, enums)
    return library.instance(path, assignments("--layer", layers))


def spawn(
    name: str, seed: int, values: Words, root: Path | None, dialect: str | None, enums: Path | None
) -> "Entity":
    """Spawn an Object, and set its attributes one after another, so that watches fire."""
    changes = assignments("--set", values)
    entity = open(root or find_root(Path.cwd()), dialect, enums).spawn(name, seed)
    for path, text in changes.items():
        entity.set_text(path, text)
    return entity


def dress(
    subject: "Instance | Entity", layers: Words, morphs: Words, anim: str | None, clip: str | None
) -> None:
    """Put on --layer, set --morph, and start --anim or --clip on every part that has it."""
    from sprue.runtime import Instance

    top, name = (
        (subject, subject.model.path) if isinstance(subject, Instance) else (subject.instance, subject.name)
    )
    if anim and clip:
        raise UsageError("give either --anim or --clip, not both")
    if layers:
        top.set_layers(assignments("--layer", layers))
        for layer, value in top.outfit.unused_layers:
            logging.getLogger("sprue").warning("%s has nothing for value %d of layer %d", name, value, layer)
    for morph, weight in parse_morphs(morphs).items():
        subject.set_morph(morph, weight)
    models = [part.model for part in top.walk()]
    if anim:
        pair = find_pair(parse_pair(anim), models, top.context.settings.enums, name)
        for part in top.walk():
            part.play(*pair, fade=0)
    if clip:
        find_clip(clip, models, name)
        for part in top.walk():
            if part.model.find_clip(clip) is not None:
                part.play_clip(clip, fade=0)


def play_default(subject: object) -> None:
    """Start a model's default animation, and say which that is. An Object plays what its scripts start."""
    from sprue.runtime import Instance
    from sprue.scene.subjects import default_animation

    if isinstance(subject, Instance) and (key := default_animation(subject.model)):
        if isinstance(key, str):
            subject.play_clip(key, fade=0)
        else:
            subject.play(*key, fade=0)
        if subject.duration:
            logging.getLogger("sprue").info("Playing %s. Choose another with --anim or --clip.", subject.clip)


def warn_of_misfits(subject: "Instance | Entity", *, any_outfit: bool = False) -> None:
    """Print the warnings that explain a wrong size, or something that does not move."""
    from sprue.api.misfits import misfits
    from sprue.runtime import Instance

    top = subject if isinstance(subject, Instance) else subject.instance
    print_diagnostics(err, misfits(top, any_outfit=any_outfit))


def parse_pair(text: str) -> tuple[str, str]:
    """Return the state and the action of `Unarmed:Walk`."""
    state, colon, action = text.partition(":")
    if not colon:
        raise UsageError(f"--anim takes STATE:ACTION, not {text!r}", "for a clip by name, use --clip")
    return state, action


def parse_size(text: str) -> tuple[int, int]:
    """Return the width and the height of `512` or `800x450`."""
    match = re.fullmatch(r"(\d{1,9})(?:[x×](\d{1,9}))?", text.strip(), re.IGNORECASE)
    if not match:
        raise UsageError(f"--size takes a number of pixels, not {text!r}", "write 512, or 800x450")
    return int(match[1]), int(match[2] or match[1])


def parse_ratios(text: str) -> list[float]:
    """Return the numbers of `1,0.3,0.1`."""
    try:
        return [float(word) for word in text.split(",")]
    except ValueError:
        raise UsageError(
            f"--lod takes ratios with commas between them, not {text!r}", "write 1,0.3,0.1"
        ) from None


def parse_layer_values(items: Words) -> dict[str, list[str]]:
    """Return the values of each layer, from `3=2`, `3=1,2,4` or `3=all`."""
    layers: dict[str, list[str]] = {}
    for item in items or ():
        name, _, words = item.partition("=")
        if not (name and all(words.split(","))):
            raise UsageError(f"--layer takes 3=2, 3=1,2,4 or 3=all, not {item!r}")
        layers.setdefault(name, []).extend(map(str.strip, words.split(",")))
    return layers


def parse_morphs(items: Words) -> dict[str, float]:
    """Return the weight of each morph target, from `Angry=0.7`. A name may itself hold `=`."""
    weights = {}
    for item in items or ():
        name, _, weight = item.rpartition("=")
        try:
            weights[name] = float(weight if name else "")
        except ValueError:
            raise UsageError(
                f"--morph takes NAME=WEIGHT, not {item!r}", "for example --morph Angry=0.7"
            ) from None
    return weights


def assignments(flag: str, items: Words) -> dict[str, str]:
    """Return the value of each name, from `NAME=VALUE` arguments."""
    pairs = {}
    for item in items or ():
        name, equals, value = item.partition("=")
        if not equals or not name:
            raise UsageError(f"{flag} takes NAME=VALUE, not {item!r}")
        pairs[name] = value
    return pairs
