"""Makes up names for the layers and values that `sprue.toml` does not name, from the files they attach."""

import re
from collections import Counter
from collections.abc import Mapping

from sprue.core.tree import stem
from sprue.model import Link
from sprue.model.links import Triple

Values = Mapping[int, list[Link]]
"""The links of each value of one layer."""

_MOST_FILES = 3
_WORD_START = re.compile(r"(?<=[_ -])|(?<=[a-z])(?=[A-Z][a-z])")


def layer_names(layers: Mapping[int, Values]) -> dict[int, str]:
    """Name each layer by the first words of its files that no other layer shares, or else by its bone."""
    words = {layer: re.findall(r"[^_ -]+", _common_start(values)) for layer, values in layers.items()}
    uses = Counter(word for own in words.values() for word in set(own))
    names = {}
    for layer, own in words.items():
        bones = list({link.bone for links in layers[layer].values() for link in links if link.bone})
        name = [word for word in own if uses[word] == 1] or (bones if len(bones) == 1 else own[-1:])
        names[layer] = f"{layer} · {' '.join(name)}" if name else f"Layer {layer}"
    return names


def value_labels(values: Values) -> dict[int, str]:
    """Label each value by the files that it attaches or applies, or by what it hides, tints or morphs."""
    start, labels = _common_start(values), {}
    for value, links in values.items():
        words = [name.removeprefix(start) for name in _stems(links)]
        words = words or [f"no {item.mesh or 'meshes'}" for link in links for item in link.disabled_meshes]
        words = words or _looks(links) or ["changes the model" if links else "missing"]
        labels[value] = f"{value} · {', '.join(words[:_MOST_FILES])}{'…' * (len(words) > _MOST_FILES)}"
    return labels


def hex_colour(colour: Triple) -> str:
    """Return a colour whose channels run from 0 to 1 as `#rrggbb`."""
    return "#" + bytes(round(255 * channel) for channel in colour).hex()


def _looks(links: list[Link]) -> list[str]:
    """Name the tints and the morph weights of some links."""
    colours = (hex_colour(tint.color) for link in links for tint in link.tints)
    morphs = (f"{morph.name} {morph.weight:g}" for link in links for morph in link.morphs)
    return list(dict.fromkeys([*(f"tint {colour}" for colour in colours), *morphs]))


def _stems(links: list[Link]) -> list[str]:
    children = [link.child for link in links if link.child]
    materials = [item.name for link in links for item in link.overrides if not item.from_parent]
    return list(dict.fromkeys(map(stem, (*children, *materials))))


def _common_start(values: Values) -> str:
    """Return the whole words that start the first file of every value, if the files then differ."""
    firsts = {name for links in values.values() for name in _stems(links)[:1]}
    if len(firsts) < 2:
        return ""
    first = min(firsts)
    starts = (first[: found.start()] for found in _WORD_START.finditer(first))
    shared = (start for start in starts if all(name.startswith(start) and name != start for name in firsts))
    return max(shared, key=len, default="")
