"""The summary of an NNL visibility file."""

from sprue.api.inspect.summary import Summary, Table
from sprue.core.wording import counted, listed
from sprue.formats import nnl
from sprue.model.visibility import TICKS_PER_SECOND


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
