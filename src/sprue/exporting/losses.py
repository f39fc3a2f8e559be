"""Finds what a scene has that a mesh file cannot hold."""

import re
from collections.abc import Iterable, Iterator, Sequence

from sprue.assets import Asset, ChannelPath
from sprue.assets.transforms import SCALE
from sprue.core.diagnostics import Finding, Source
from sprue.core.enums import pair_name
from sprue.core.rules.meshes import HIGHLIGHT, is_loss
from sprue.core.tree import file_name
from sprue.core.wording import abridged
from sprue.exporting.animations import SceneAnimation
from sprue.exporting.hierarchy import SceneRig
from sprue.exporting.meshes import SceneMesh

Loss = tuple[str, Finding]
"""A code of the rule table, and what was lost."""

_MOST_LISTED = 6
_MISSING_TEXTURE = re.compile("the texture (.+) was not found")
_IN_ENGINE = "set them up in the engine"


def surface_losses(
    rigs: Sequence[SceneRig], meshes: Sequence[SceneMesh], *, has_atlas: bool
) -> Iterator[Loss]:
    """Yield the particles, effects and further textures that are left out, and what mesh readers dropped."""
    particles = (rig.model.definition.links[n].child for rig in rigs for n in rig.part.particles)
    yield from _listing("export-particles", rigs[0], "particles are left out", particles, _IN_ENGINE)
    effects = (item.effect for item in meshes if item.effect)
    message = "effects are left out" if has_atlas else "effects are left out, and only name their materials"
    yield from _listing("export-effects", rigs[0], message, effects, _IN_ENGINE)
    further = (key for item in meshes for key in item.textures[1:] if key)
    message = "textures in slots other than 0 are left out"
    yield from _listing("export-texture-slots", rigs[0], message, further, _IN_ENGINE)
    untextured = {item.rig.model for item in meshes if not item.textures[0]}
    missing: dict[str, Finding] = {}
    for model in dict.fromkeys(rig.model for rig in rigs):
        for note in model.mesh.notes:
            is_replaced = note.code == "model-texture-missing" and model not in untextured
            is_moot = note.code == HIGHLIGHT and rigs[0].posed.context.settings.severity(HIGHLIGHT) == "off"
            if not is_loss(note.code) or is_replaced or is_moot:
                continue
            finding = Finding(Source(model.definition.mesh), note.message, note.hint)
            if texture := _MISSING_TEXTURE.fullmatch(note.message):
                missing.setdefault(texture[1], finding)
            else:
                yield "export-not-read", finding
    if len(missing) > 1:  # a kit's parts often lack many
        message = f"these textures were not found: {', '.join(map(file_name, missing))}"
        hint = "`sprue check` says where they may be"
        yield "export-not-read", Finding(Source(rigs[0].model.path), message, hint)
    elif missing:
        yield "export-not-read", next(iter(missing.values()))


def motion_losses(
    rigs: Sequence[SceneRig], animations: Sequence[SceneAnimation], *, has_all_layers: bool
) -> Iterator[Loss]:
    """Yield the blends and changes of outfit that are left out, and the loops that do not fit their clip."""
    blending = (rig.name for rig in rigs if _blends(rig))
    message = (
        "these blend several clips, aim or reach now, and are written in the pose of their main clip alone"
    )
    yield from _listing(
        "export-pose-blended", rigs[0], message, blending, "play one clip with `fade` 0 first"
    )
    dressed = () if has_all_layers else rigs
    changing = (each.name for each in animations if any(_changes_outfit(rig, each) for rig in dressed))
    message = "the file has one outfit, but AnimLayerValue selects another in"
    hint = "export each by itself with `anim`, while it plays"
    yield from _listing("export-outfit-changes", rigs[0], message, changing, hint)
    uneven = (
        f"{rig.name} in {each.name}"
        for each in animations
        for rig, (_, timing) in each.playing.items()
        if timing.cycle and (rig.driven >= 0).any() and 1e-3 < each.duration / timing.cycle % 1 < 1 - 1e-3
    )
    message = "these start again when the whole clip does, before their own loop ends"
    yield from _listing("export-loop-cut", rigs[0], message, uneven)


def winding_losses(top: SceneRig, asset: Asset) -> Iterator[Loss]:
    """Yield the joints that a clip mirrors. A skin's faces wind one way, whatever its joints do."""
    names, signs = asset.skeleton.names, asset.skeleton.trs[:, SCALE].prod(1)
    mirroring = (
        f"{names[channel.joint]} in {clip.name}"
        for clip in asset.clips.values()
        for channel in clip.channels()
        if channel.path == ChannelPath.SCALE and (channel.values.prod(1) * signs[channel.joint] < 0).any()
    )
    message = "faces turn inside out where a clip mirrors their joint"
    yield from _listing("export-joint-mirrored", top, message, mirroring, "make the material double-sided")


def clips_left_out(rigs: Sequence[SceneRig], animations: Sequence[SceneAnimation]) -> Iterator[Loss]:
    """Yield the clips and aliases that an export of all animations does not have."""
    names = {each.name for each in animations}
    for rig in rigs:
        model, code = rig.model, "export-clips-left-out"
        played = {each.playing[rig].clip for each in animations if rig in each.playing}
        unplayed = [n for i, n in enumerate(model.clip_names) if i not in played and model.clips[i].duration]
        if rig.part.link is None:
            hint = "export each by itself with `clip`"
            yield from _listing(code, rig, "clips that no Anim maps are left out", unplayed, hint)
            aliases = (pair_name(rig.posed.context.settings.enums, pair) for pair in model.aliases())
            missing = (name for name in aliases if name not in names)
            hint = "export each by itself with `anim`"
            yield from _listing("export-aliases", rig, "aliases get no clip of their own", missing, hint)
        elif rig.part.link.bone:
            yield from _listing(code, rig, "clips that nothing plays along with are left out", unplayed)


def _blends(rig: SceneRig) -> bool:
    state = rig.posed.state
    mixed = (head.space or head.mask or head.additive or head.weight < 1 for head in state.tracks.get(0, ()))
    is_bent = any(goal.chain.kind != "twist" for goal in state.goals)
    return len(state.tracks.get(0, ())) > 1 or any(mixed) or state.is_layered or is_bent


def _changes_outfit(rig: SceneRig, animation: SceneAnimation) -> bool:
    if rig.part.link or rig not in animation.playing:
        return False
    outfit, pair = rig.posed.outfit, None if isinstance(animation.key, str) else animation.key
    return rig.posed.context.outfits.outfit(rig.model, outfit.layers, pair).key != outfit.key


def _listing(code: str, rig: SceneRig, message: str, names: Iterable[str], hint: str = "") -> Iterator[Loss]:
    """Yield one loss of a rig's model that lists some names, unless there are none."""
    if distinct := list(dict.fromkeys(names)):
        yield code, Finding(Source(rig.model.path), f"{message}: {abridged(distinct, _MOST_LISTED)}", hint)
