"""The places on a body where things are worn. Each becomes a layer of that name."""

import re
from collections.abc import Mapping
from typing import NamedTuple


class Slot(NamedTuple):
    """A layer, with the words by which kits name its parts."""

    name: str
    regions: tuple[str, ...]
    """Where on a humanoid its parts sit. A rigid part hangs on the first."""
    words: frozenset[str]
    is_gear: bool = False
    """Whether such a part can be taken off a body that has it built in."""

    @property
    def is_held(self) -> bool:
        """Whether its parts are held in a hand."""
        return self.name in ("weapon", "offhand")


def _slot(name: str, regions: str, words: str, *, gear: bool = False) -> Slot:
    singular = words.split()
    return Slot(
        name, tuple(regions.split()), frozenset([*singular, *(f"{word}s" for word in singular)]), gear
    )


_WEAPONS = (
    "weapon sword axe dagger knife staff wand mace hammer spear club cutlass blade katana scythe halberd "
    "crossbow gun rifle pistol shotgun revolver pickaxe throwable grenade bomb mug"
)

SLOTS = {
    slot.name: slot
    for slot in (
        _slot("outfit", "torso", "outfit suit costume"),
        _slot("torso", "torso", "torso body chest shirt jacket coat vest top robe tunic"),
        _slot("arms", "arms", "arm sleeve bracer"),
        _slot("hands", "hands", "hand glove gauntlet"),
        _slot("shoulders", "shoulders arms torso", "shoulder pauldron"),
        _slot("belt", "hips torso", "belt sash"),
        _slot("legs", "legs hips", "leg pant trouser skirt shorts"),
        _slot("feet", "feet legs", "feet foot boot shoe sandal"),
        _slot("head", "head", "head"),
        _slot("hair", "head", "hair hairstyle haircut ponytail"),
        _slot("beard", "head", "beard moustache mustache"),
        _slot("eyebrows", "head", "eyebrow brow"),
        _slot("face", "head", "mask glasses goggle", gear=True),
        _slot("hat", "head", "hat hood helmet helm cap crown headgear", gear=True),
        _slot("back", "torso shoulders", "back cape cloak backpack quiver wing", gear=True),
        _slot("weapon", "right_hand", _WEAPONS, gear=True),
        _slot("offhand", "left_hand", "offhand shield buckler bow book spellbook torch lantern", gear=True),
        _slot("other", "", ""),
    )
}
"""Every slot by its name, in the order in which their layers are numbered."""

_SOME = 0.15
"""The share of a garment's weight from which it counts as sitting on a region."""


def words_of(name: str) -> list[str]:
    """Split the name of a file or a drawable into words in lower case, at punctuation and before capitals."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", name).lower().split()


def slots_named(name: str) -> list[Slot]:
    """List the slots that the words of a name stand for, the last word's first, as `Sword_Offhand` needs."""
    words = (word.strip("0123456789") for word in reversed(words_of(name)))
    return [slot for word in words for slot in SLOTS.values() if word in slot.words]


def slot_of_garment(name: str, shares: Mapping[str, float]) -> Slot:
    """Return a garment's slot by the share of its weight on each region. Its name tells hair from a hat."""

    def on(*regions: str) -> float:
        return sum(shares.get(region, 0) for region in regions)

    for slot in slots_named(name):
        regions = ("hands",) if slot.is_held else slot.regions
        if not shares or on(*regions) > _SOME:
            return slot
    is_everywhere = min(on("torso", "hips", "shoulders"), on("arms", "hands"), on("legs", "feet")) > _SOME / 2
    is_long = on("legs") > 2 * _SOME
    if is_everywhere or (is_long and on("torso") > _SOME):
        return SLOTS["outfit"]
    upper = "hands" if on("arms") < _SOME else "arms"
    lower = "feet" if on("feet") > _SOME and on("hips") < _SOME / 3 else "legs"
    totals = {
        "head": on("head"),
        "torso": 0 if is_long else on("torso", "shoulders", "hips"),
        upper: on("arms", "hands"),
        lower: on("legs", "feet") + on("hips") / 2,
    }
    return SLOTS[max(totals, key=totals.__getitem__) if any(totals.values()) else "other"]
