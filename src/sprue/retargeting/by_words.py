"""Finds a humanoid's bones by the words in its joints' names, whatever their order, case and prefix."""

from collections.abc import Callable
from itertools import pairwise

from sprue.retargeting.bones import FINGERS, SIDES
from sprue.retargeting.rig import Rig

_TERMS = {
    "hips": ("pelvis", "hips", "hip"),
    "neck": ("neck",),
    "head": ("head",),
    "shoulder": ("clavicle", "collar", "collarbone", "shoulder"),
    "upper_arm": ("upperarm", "uparm", "humerus", "shldr", "bicep", "arm", "shoulder"),
    "lower_arm": ("lowerarm", "forearm", "lowarm", "loarm", "elbow", "radius"),
    "hand": ("wrist", "hand"),
    "palm": ("hand",),
    "upper_leg": ("upperleg", "upleg", "thigh", "femur", "leg", "hip"),
    "lower_leg": ("lowerleg", "lowleg", "loleg", "calf", "shin", "knee", "tibia", "leg"),
    "foot": ("foot", "ankle"),
    "toes": ("toebase", "toes", "toe", "ball"),
    "thumb": ("thumb", "finger0"),
    "index": ("index", "finger1"),
    "middle": ("middle", "mid", "finger2"),
    "ring": ("ring", "finger3"),
    "little": ("little", "pinky", "pinkie", "finger4"),
}
"""The terms for each bone, surest first. A term is a word, or two neighbouring words in either order."""

_KNOWN = {term for terms in _TERMS.values() for term in terms}
_OF_FINGERS = {"finger", "fingers", *(term for finger in FINGERS for term in _TERMS[finger])}
_HELPERS = frozenset(
    {"twist", "roll", "aim", "sec", "adj", "helper", "slot", "socket", "share", "scale", "corrective"}
)
_SIDE_WORDS = {"l": "left", "left": "left", "lt": "left", "r": "right", "right": "right", "rt": "right"}


def side_of(words: list[str]) -> str:
    """Return "left" or "right" if the words of a name give a side, and otherwise ""."""
    return next((_SIDE_WORDS[word] for word in _separated(words) if word in _SIDE_WORDS), "")


def bones_by_words(rig: Rig) -> dict[str, int]:
    """Return the joint of each bone that has a telling name. The hierarchy decides `spine` and `chest`."""
    terms = _Terms(rig)
    found = {bone: terms.best(bone, "") for bone in ("hips", "neck", "head")}
    for side in SIDES:
        found |= {f"{side}_{bone}": joint for bone, joint in _one_side(rig, terms, side).items()}
    return {bone: joint for bone, joint in found.items() if joint}


def fingers_by_words(rig: Rig, hand: int) -> dict[str, int]:
    """Return the first joint of each finger below a hand. A metacarpal counts only for the thumb."""
    found: dict[str, int] = {}
    below = [*rig.children[hand]]
    for joint in below:
        terms = _terms_of(rig.words[joint])
        fingers = sorted((f for f in FINGERS if not terms.isdisjoint(_TERMS[f])), key=lambda f: f == "middle")
        in_palm = not terms.isdisjoint(("metacarpal", "palm", "carpal")) and "thumb" not in fingers
        if fingers and not (in_palm or rig.is_tip(joint) or rig.is_control(joint)):
            found.setdefault(fingers[0], joint)
        else:
            below += rig.children[joint]
    return found


class _Terms:
    """The joints that each term names, by side."""

    def __init__(self, rig: Rig) -> None:
        self._rig = rig
        self._joints: dict[tuple[str, str], list[int]] = {}
        for joint in rig.bones:
            words = rig.words[joint]
            terms = _terms_of(words) & _KNOWN
            if terms and terms.isdisjoint(_OF_FINGERS) and _HELPERS.isdisjoint(words):
                for term in () if rig.is_control(joint) or rig.is_tip(joint) else terms:
                    self._joints.setdefault((side_of(words), term), []).append(joint)

    def best(self, bone: str, side: str, suits: Callable[[int], bool] = bool) -> int:
        """Return the joint that `suits` and has the surest term for a bone, or 0.

        Of several, one with weights comes first, then a deforming bone of Rigify, then the plainest name.
        """
        rig = self._rig
        for term in _TERMS[bone]:
            if joints := [*filter(suits, self._joints.get((side, term), ()))]:
                return min(
                    joints,
                    key=lambda j: (j not in rig.weighted, "def" not in rig.words[j], len(rig.words[j]), j),
                )
        return 0


def _one_side(rig: Rig, terms: _Terms, side: str) -> dict[str, int]:
    """Find one side's bones. A vague term, such as `leg` or `shoulder`, goes by what the sure ones leave."""

    def near(bone: str, other: int, *, above: bool) -> int:
        """Prefer a joint in the lineage of `other`. Exporters and IK rigs sometimes part the two."""
        in_line = (lambda j: rig.is_below(other, j)) if above else (lambda j: rig.is_below(j, other))
        return terms.best(bone, side, in_line) or terms.best(bone, side, lambda j: j not in found.values())

    found = {"lower_arm": terms.best("lower_arm", side)}
    found["upper_arm"] = near("upper_arm", found["lower_arm"], above=True)
    found["shoulder"] = near("shoulder", found["upper_arm"], above=True)
    found["hand"] = terms.best("hand", side, lambda j: rig.is_below(j, found["lower_arm"]))
    found["palm"] = terms.best("palm", side, lambda j: j in rig.children[found["hand"]]) * bool(found["hand"])
    upper = terms.best("upper_leg", side)
    found["lower_leg"] = terms.best("lower_leg", side, lambda j: j != upper) or upper
    found["upper_leg"] = near("upper_leg", found["lower_leg"], above=True)
    if not found["upper_leg"]:  # the one joint that was found is the thigh
        found["upper_leg"], found["lower_leg"] = upper, 0
    found["foot"] = near("foot", found["lower_leg"], above=False)
    found["toes"] = terms.best("toes", side, lambda j: rig.is_below(j, found["foot"]))
    return found


def _separated(words: list[str]) -> list[str]:
    """Part a side from the term that it is run into, as in `lthigh`."""
    parts = ((w[0], w[1:]) if w[0] in "lr" and w[1:] in _KNOWN else (w,) for w in words)
    return [word for part in parts for word in part]


def _terms_of(words: list[str]) -> set[str]:
    words = [word for word in _separated(words) if word not in _SIDE_WORDS]
    pairs = [
        *pairwise(word[0] if word.isdigit() else word for word in words)
    ]  # Biped's `Finger01` is a thumb
    return {*words, *(a + b for a, b in pairs), *(b + a for a, b in pairs)}
