"""What a scene has that a mesh file cannot hold, in words."""

from collections.abc import Iterable, Iterator, Sequence

from sprue.assets import Asset, ChannelPath
from sprue.assets.transforms import SCALE
from sprue.core.enums import pair_name
from sprue.core.wording import abridged
from sprue.exporting.animations import Animation, aliases
from sprue.exporting.hierarchy import SceneRig
from sprue.exporting.meshes import SceneMesh

_MOST_LISTED = 6


def losses_of_looks(roles: Sequence[SceneRig], pieces: Sequence[SceneMesh]) -> Iterator[str]:
    """Particles, effects, further textures, and what the mesh readers dropped."""
    particles = (role.part.model.definition.links[n].child for role in roles for n in role.part.particles)
    yield from _said("particles are left out: {}", particles)
    effects = (piece.effect for piece in pieces if piece.effect)
    yield from _said("effects are left out, and only name their materials: {}", effects)
    further = (
        key
        for role in roles
        for drawable, surface in enumerate(role.part.surfaces)
        for slot, key in surface.overrides.items()
        if slot and drawable not in role.part.hidden
    )
    yield from _said("textures in slots other than 0 are left out: {}", further)
    models = [role.part.model for role in roles]
    notes = ((model.definition.mesh, note) for model in models for note in model.mesh.notes)
    yield from dict.fromkeys(
        f"{mesh}: {note.message}" for mesh, note in notes if note.code.endswith("-dropped")
    )


def losses_of_motion(roles: Sequence[SceneRig], takes: Sequence[Animation]) -> Iterator[str]:
    """Changes of outfit, and loops that do not fit."""
    changing = (take.name for take in takes if any(_changes_outfit(role, take) for role in roles))
    yield from _said(
        "AnimLayerValue changes the outfit in {}, but the file has one outfit; export each with --anim",
        changing,
    )
    uneven = (
        f"{role.name} in {take.name}"
        for take in takes
        for role, playing in take.playing.items()
        if playing.cycle and (role.driven >= 0).any() and 1e-3 < take.duration / playing.cycle % 1 < 1 - 1e-3
    )
    yield from _said("these start again when the whole clip does, before their own loop ends: {}", uneven)


def losses_of_winding(asset: Asset) -> Iterator[str]:
    """A skin's faces wind one way, whatever its joints do."""
    names, signs = asset.skeleton.names, asset.skeleton.trs[:, SCALE].prod(1)
    mirroring = (
        f"{names[channel.joint]} in {clip.name}"
        for clip in asset.clips.values()
        for channel in clip.channels()
        if channel.path == ChannelPath.SCALE and (channel.values.prod(1) * signs[channel.joint] < 0).any()
    )
    yield from _said("faces turn inside out where a clip mirrors their joint: {}", mirroring)


def clips_left_out(roles: Sequence[SceneRig], takes: Sequence[Animation]) -> Iterator[str]:
    """What an export of all animations does not have."""
    names = {take.name for take in takes}
    for role in roles:
        model = role.part.model
        played = {take.playing[role].clip for take in takes if role in take.playing}
        unplayed = [n for i, n in enumerate(model.clip_names) if i not in played and model.clips[i].duration]
        if role.attachment is role.instance:
            yield from _said(
                f"clips of {role.name} that no Anim maps are left out (see --clip): {{}}", unplayed
            )
            others = (pair_name(role.attachment.context.settings.enums, pair) for pair in aliases(model))
            yield from _said(
                "aliases get no clip of their own (see --anim): {}", (n for n in others if n not in names)
            )
        elif role.part.link and role.part.link.bone:
            yield from _said(
                f"clips of {role.name} that nothing plays along with are left out: {{}}", unplayed
            )


def _changes_outfit(role: SceneRig, take: Animation) -> bool:
    if role.attachment is not role.instance or role not in take.playing:
        return False
    instance, pair = role.instance, None if isinstance(take.target, str) else take.target
    return instance.context.outfit(instance.model, instance.outfit.layers, pair).key != instance.outfit.key


def _said(sentence: str, subjects: Iterable[str]) -> Iterator[str]:
    """The sentence with its subjects in place of the last `{}`, if there are any."""
    if names := list(dict.fromkeys(subjects)):
        before, _, after = sentence.rpartition("{}")
        yield before + abridged(names, _MOST_LISTED) + after
