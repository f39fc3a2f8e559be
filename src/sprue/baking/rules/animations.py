"""Rules about mapped clips, and how they suit the model's skeleton."""

from collections.abc import Iterator

from sprue.baking.resolved import ResolvedDescription
from sprue.baking.rules.registry import rule
from sprue.core.diagnostics import Finding
from sprue.core.enums import ACTION, STATE, name_of, pair_name
from sprue.fo3d.paths import respelling
from sprue.fo3d.quoting import name_hint
from sprue.fo3d.words import misspelling
from sprue.model import foinfo

NO_INTERPOLATION = "DisableAnimationInterpolation"


@rule("anim-clip-missing")
def clips_exist(model: ResolvedDescription) -> Iterator[Finding]:
    """The first `Anim` of each pair must name a clip of its file."""
    for line in model.description.anims:
        if line.pair not in model.mapped and (mesh := model.clip_file(line)):
            name, clips = line.clip.text, mesh.read.clips
            hint = name_hint(name, clips, model.settings.flags) if clips else "the file has no clips"
            hint = misspelling(name) or hint
            if alike := next((clip for clip in clips if clip.lower() == name.lower()), None):
                hint = f"the engine ignores the case of ASCII letters only; write {alike}"
            yield Finding(line.clip.source, f"no clip {name!r} in {mesh.path}", hint)


@rule("event-clip-missing")
def events_name_clips(model: ResolvedDescription) -> Iterator[Finding]:
    """`Event` must name a clip that the model plays."""
    for line in model.description.events if model.mesh else ():
        if line.clip.text.lower() not in map(str.lower, model.clip_names):
            names = model.clip_names
            hint = name_hint(line.clip.text, names, model.settings.flags) if names else "it has no clips"
            yield Finding(line.clip.source, f"{model.path} has no clip {line.clip.text!r} for an event", hint)


@rule("anim-duration")
def durations_fit(model: ResolvedDescription) -> Iterator[Finding]:
    """A clip at its speed must last whole milliseconds that fit in 32 bits, as the engine keeps them."""
    for pair, (line, _, clip) in model.mapped.items():
        speed = model.description.speeds.get(pair)
        milliseconds = foinfo.milliseconds(clip.duration, speed.value if speed else 1)
        if clip.duration and not 0.5 <= milliseconds <= 2**31 - 1:
            message = f"{pair_name(model.settings.enums, pair)} lasts {milliseconds:g} ms"
            yield Finding(
                speed.source if speed else line.clip.source, message, "it must last 1 ms to 24 days"
            )


@rule("anim-unmapped")
def speeds_have_clips(model: ResolvedDescription) -> Iterator[Finding]:
    """`AnimSpeed` must name a pair that is mapped, not an alias of one."""
    declared = {line.pair for line in model.description.anims}
    for pair, speed in model.description.speeds.items():
        if pair not in declared:
            message = f"{pair_name(model.settings.enums, pair)} has a speed but no Anim"
            yield Finding(speed.source, message, "map it; an alias takes the speed of the pair that it plays")


@rule("anim-unmapped")
def layer_values_have_clips(model: ResolvedDescription) -> Iterator[Finding]:
    """`AnimLayerValue` must name a pair that reaches a clip, directly or through aliases."""
    description = model.description
    declared = {line.pair for line in description.anims}
    for override in description.layer_overrides:
        if description.aliased(override.pair) not in declared:
            message = f"{pair_name(model.settings.enums, override.pair)} has a layer value but no Anim"
            yield Finding(override.source, message, "the layer changes, and the last clip plays on")


@rule("anim-unmapped")
def aliases_have_clips(model: ResolvedDescription) -> Iterator[Finding]:
    """An alias must lead straight to a mapping, since it applies only once."""
    description = model.description
    for side, enum, aliases in (
        (0, STATE, description.state_aliases),
        (1, ACTION, description.action_aliases),
    ):
        declared = {line.pair[side] for line in description.anims}
        for origin, alias in aliases.items():
            if alias.to not in declared:
                first, second = (name_of(model.settings.enums, enum, value) for value in (origin, alias.to))
                is_chain = alias.to in aliases and alias.to != origin
                hint = "an alias applies only once" if is_chain else f"add an Anim for {second}"
                yield Finding(alias.source, f"{first} is an alias of {second}, which has no Anim", hint)


@rule("anim-file-has-geometry")
def clip_files_are_bare(model: ResolvedDescription) -> Iterator[Finding]:
    """A clip file other than the model's must have no drawables, unless it has an exception."""
    seen = {model.mesh_path, *(model.find(word.text) for word in model.description.geometry_exceptions)}
    for line in model.description.anims:
        if line.file and (mesh := model.clip_file(line)) and mesh.path not in seen and mesh.read.drawables:
            seen.add(mesh.path)
            message = f"the clip file {mesh.path} has the drawable {mesh.read.drawables[0].name!r}"
            hint = "export it without meshes, or add AllowAnimationGeometry for it meanwhile"
            yield Finding(line.file.source, message, hint)


@rule("geometry-exception-stale")
def exceptions_are_needed(model: ResolvedDescription) -> Iterator[Finding]:
    """`AllowAnimationGeometry` must name a clip file that still has drawables."""
    external = {line.file.text.casefold() for line in model.description.anims if line.file}
    external.discard((model.mesh_path or "").casefold())
    written = model.description.text
    for word in model.description.geometry_exceptions:
        if word.text.casefold() not in external:
            message = f"no Anim takes a clip from {word.text}, apart from the model's own"
            hint = "" if model.find(word.text) else respelling(model.path, written(word.source), model.find)
            yield Finding(word.source, message, hint or "delete this line")
        elif (mesh := model.open(word.text)) and not mesh.read.drawables:
            yield Finding(word.source, f"{mesh.path} has no drawables any more", "delete this line")


@rule("skeleton-mismatch")
def skeletons_agree(model: ResolvedDescription) -> Iterator[Finding]:
    """A clip's joints must have the same parents as in the rig. Each file is reported once."""
    faulty = {match.mapped.mesh: match for match in reversed(model.matches) if match.conflicts}
    for (line, mesh, clip), *_, conflicts in faulty.values():
        theirs, ours = ("/".join(path) for path in conflicts[0])
        message = f"clip {clip.name!r} of {mesh.path} has the joint {theirs}, where the rig has {ours}"
        yield Finding(line.clip.source, message, "export both from the same hierarchy")
