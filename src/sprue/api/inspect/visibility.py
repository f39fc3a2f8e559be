"""The summaries of an NNL visibility file, and of an asset container."""

from sprue.api.inspect.summary import Summary, Table
from sprue.core.wording import counted, listed
from sprue.formats import nnl
from sprue.model.visibility import TICKS_PER_SECOND


def summarise_container(asset: nnl.AssetContainer, title: str) -> Summary:
    """List an asset container's entries, and then its visibility animations or why it has none."""
    roles, durations = asset.roles(), asset.durations()
    rows = [(str(i), str(span.offset), str(span.size), roles[i]) for i, span in asset.spans.items()]
    tables = [Table(("entry", "offset", "size", "role"), rows)]
    facts = {
        "entries": f"{len(rows)}, in {counted(len(asset.data), 'byte')}",
        "skeletal": "" if durations is None else counted(len(durations), "animation"),
    }
    if reason := asset.why_no_visibility():
        return Summary(title, facts | {"holds": f"no visibility animations: {reason}"}, tables)
    container = asset.visibility()
    shown = summarise_visibility(container, title)
    tables += [*shown.tables, Table(("warning",), [(text,) for text in asset.mismatches(container)])]
    return Summary(title, facts | shown.facts, tables)


def summarise_visibility(container: nnl.AnimationContainer, title: str) -> Summary:
    """Tabulate when each group shows in each animation."""
    animations = container.animations
    keys = sum(len(animation.left_channel) + len(animation.right_channel) for animation in animations)
    facts = {
        "holds": f"{counted(len(animations), 'animation')}, {counted(keys, 'key')}",
        "left groups": _groups(container.flags_disable_left_channel),
        "right groups": _groups(container.flags_disable_right_channel),
    }
    rows = [
        (str(index), str(group), _shown(track))
        for index, tracks in enumerate(nnl.to_tracks(container))
        for group, track in tracks.items()
    ]
    columns = "animation", "group", f"shown at ticks ({TICKS_PER_SECOND:g} a second)"
    return Summary(title, facts, [Table(columns, rows)])


def _groups(mask: int) -> str:
    return listed(group for group in range(nnl.GROUPS) if mask >> group & 1)


def _shown(track: nnl.Track) -> str:
    if len(track) == 1:
        return "always" if track[0][1] else "never"
    ends = [*(f"to {tick - 1}" for tick, _ in track[1:]), "on"]
    return listed(f"{tick} {end}" for (tick, visible), end in zip(track, ends, strict=True) if visible)
