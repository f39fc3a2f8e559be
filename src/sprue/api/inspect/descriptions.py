"""The summary of a description: what it can wear, and what it can play."""

import re
from collections.abc import Iterable, Iterator, Mapping

from sprue.api.inspect.retargeting import bone_maps, retargeted_clips
from sprue.api.inspect.summary import Summary, Table, numbers, seconds
from sprue.api.wording import layer_names
from sprue.core.enums import ACTION, STATE, name_of, pair_name
from sprue.core.settings import Settings
from sprue.core.wording import abridged, counted, listed
from sprue.fo3d import NO_LAYER, Description
from sprue.model import ClipRef, Definition, Link, Resources

_PLACEHOLDER = re.compile(r"%[^%\s]+%")


def summarise_definition(
    definition: Definition, title: str, settings: Settings, resources: Resources | None = None
) -> Summary:
    """Summarise a baked description. With its tree's `resources`, its clips and bone maps are known too."""
    model = resources.model(definition.path) if resources else None

    def length(clip: ClipRef) -> str:
        return seconds(model.clips[model.clip_index[clip]].duration) if model else ""

    totals = ""
    if model:
        triangles, joints = model.mesh.triangle_count, len(model.rig) - 1
        totals = f" ({counted(triangles, 'triangle')}, {counted(joints, 'joint')})"
    groups = definition.sidecar.groups if definition.sidecar else {}
    skipped = counted(len(definition.skipped), "faulty statement")
    facts = {
        "mesh": definition.mesh + totals,
        "always": listed(_effects(definition.default)),
        "clips from": "" if model else listed(recipe.file for recipe in definition.retargets),
        "aliases": listed(
            [
                *_aliases(STATE, definition.state_aliases, settings),
                *_aliases(ACTION, definition.action_aliases, settings),
            ]
        ),
        "groups": "; ".join(f"{group}: {listed(names)}" for group, names in groups.items()),
        "skipped": f"{skipped}, which `sprue check` lists" if definition.skipped else "",
    }
    anims = [
        (
            pair_name(settings.enums, anim.pair),
            anim.clip.name,
            length(anim.clip),
            anim.clip.file if anim.clip.file != definition.mesh else "",
            listed(["reversed" * anim.reversed, f"speed {anim.speed:g}" * (anim.speed != 1)]),
        )
        for anim in definition.anims
    ]
    columns = "animation", "clip", "length", "from", "played"
    tables = [_layers(definition.links, settings), Table(columns, anims)]
    if resources and model:
        tables += retargeted_clips(model), *bone_maps(definition.retargets, resources.asset)
    return Summary(title, facts, tables)


def summarise_template(template: Description, title: str, settings: Settings) -> Summary:
    """Summarise a template as it is written, without the values that an `Include` would give it."""
    words = (word.text for statement in template.statements for word in statement.words)
    facts = {
        "holds": counted(len(template.statements), "statement"),
        "parameters": listed(name for word in words for name in _PLACEHOLDER.findall(word)),
        "includes": listed(sorted(template.files - {template.path})),
        "mesh": template.model.text if template.model else "",
        "always": listed(_effects(template.default)),
        "clips from": listed(word.text for word in template.clips),
    }
    anims = [
        (pair_name(settings.enums, anim.pair), anim.clip.text, anim.file.text if anim.file else "")
        for anim in template.anims
    ]
    faults = [(str(found.source), found.message) for _, found in template.faults if "%" not in found.message]
    tables = [
        _layers(template.links, settings),
        Table(("animation", "clip", "from"), anims),
        Table(("place", "fault, if it stood alone"), faults),
    ]
    return Summary(title, facts, tables)


def _layers(links: Iterable[Link], settings: Settings) -> Table:
    """Return a row for each value of each layer."""
    actions: dict[tuple[int, int], list[str]] = {}
    for link in links:
        if link.layer != NO_LAYER:
            actions.setdefault((link.layer, link.value), []).append(_action(link))
    rows = []
    for (layer, value), does in sorted(actions.items()):
        layer_name, value_name = layer_names(settings, layer, value)
        rows.append((f"{layer} {layer_name or ''}", f"{value} {value_name or ''}", listed(does)))
    return Table(("layer", "value", "does"), rows)


def _action(link: Link) -> str:
    effects = listed(_effects(link))
    if not link.child:
        return effects
    return f"attach {link.child}" + f" at {link.bone}" * bool(link.bone) + f" ({effects})" * bool(effects)


def _effects(link: Link) -> Iterator[str]:
    for name, values in (("move", link.move), ("turn", link.rot), ("speed", (link.speed,))):
        if any(values):
            yield f"{name} {numbers(values)}"
    if any(link.scale):
        yield f"scale {numbers(factor or 1 for factor in link.scale)}"
    for override in link.overrides:
        yield f"{'effect' if override.slot is None else 'texture'} {override.name}"
    yield from (f"tint {numbers(tint.color)}" for tint in link.tints)
    yield from (f"morph {morph.name} {numbers([morph.weight])}" for morph in link.morphs)
    yield from (f"hide {item.mesh or 'all'}" for item in link.disabled_meshes)
    yield from (f"show {item.mesh or 'all'}" for item in link.enabled_meshes)
    if link.covers:
        yield f"cover {abridged([str(cover.layer) for cover in link.covers], 4).replace(', ', '-')}"
    yield from (f"suppress layer {item.layer}" for item in link.disabled_layers)
    yield from (f"cut by {cut.file}" for cut in link.cuts)


def _aliases(kind: str, aliases: Mapping[int, int], settings: Settings) -> Iterator[str]:
    for source, target in aliases.items():
        yield f"{name_of(settings.enums, kind, source)} as {name_of(settings.enums, kind, target)}"
