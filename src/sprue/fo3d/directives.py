"""The table of directives. The parser and the reference page both come from it."""

from typing import Literal, NamedTuple

Kind = Literal[
    "word", "path", "int", "float", "fraction", "weight", "phase", "layer", "slot", "state", "action",
    "list", "layers", "cut",
]  # fmt: skip
"""How an argument is read. A `path` is relative to its line's file, and `cut` is `layers` with `All`."""

AXES = ("X", "Y", "Z")
FIELDS = (*(f"{kind}{axis}" for kind in ("Rot", "Move", "Scale") for axis in AXES), "Speed")
"""The numbers of a link."""


class Directive(NamedTuple):
    """A directive's syntax, its handler and its summary."""

    name: str
    arguments: tuple[tuple[str, Kind], ...]
    """The name and the kind of each argument."""
    action: str
    """The name of the `Builder` method that handles the directive, or "" if the parser does."""
    summary: str
    modifies_link: bool = False
    successor: str | None = None
    """For a directive that only `legacy` accepts, what to do in its place."""
    is_own: bool = False
    """Whether Sprue adds the directive to the format, so that the engine does not know it."""

    @property
    def syntax(self) -> str:
        """The directive with its arguments, as in `Texture <slot> <file>`."""
        return " ".join([self.name, *(f"<{name}>" for name, _ in self.arguments)])

    @property
    def fields(self) -> tuple[str, ...]:
        """The names of the link's numbers that the directive sets."""
        stem = self.name.rstrip("+*")
        return tuple(f"Scale{axis}" for axis in AXES) if stem == "Scale" else (stem,) * (stem in FIELDS)


_KINDS: dict[str, Kind] = {
    "path": "path", "layer": "layer", "slot": "slot", "state": "state", "action": "action", "value": "int",
    "number": "float", "layers": "layers", "meshes": "list", "shapes": "list", "cut-layers": "cut",
    "covered": "cut",
    "subsets": "list", "combat-number": "float",
    "r": "fraction", "g": "fraction", "b": "fraction", "weight": "weight", "phase": "phase",
    "from-state": "state", "to-state": "state", "from-action": "action", "to-action": "action",
}  # fmt: skip


def _row(
    syntax: str, action: str, summary: str, *, link: bool = False, successor: str | None = None
) -> Directive:
    name, *arguments = syntax.split()
    return Directive(
        name, tuple((a, _KINDS.get(a, "word")) for a in arguments), action, summary, link, successor
    )


def _removed(syntax: str, action: str, summary: str, successor: str = "delete it") -> Directive:
    return _row(syntax, action, summary, successor=successor)


def _own(syntax: str, action: str, summary: str, *, link: bool = False) -> Directive:
    return _row(syntax, action, summary, link=link)._replace(is_own=True)


def _numbers(stem: str, what: str) -> tuple[Directive, ...]:
    verbs = {"": "Sets", "+": "Adds to", "*": "Multiplies"}
    return tuple(
        _row(f"{stem}{sign} number", "number", f"{verbs[sign]} {what}.", link=True) for sign in verbs
    )


# fmt: off
GROUPS: dict[str, tuple[Directive, ...]] = {
    "Structure": (
        _row("Model path", "model", "The mesh file. The last one wins."),
        _row("Include path", "",
             "Reads another file here. The rest of the line is pairs of a name and a value, and each "
             "`%name%` in that file becomes its value."),
    ),
    "Layers and links": (
        _row("Layer layer", "layer", "Selects a layer. The selected value stays."),
        _row("Value value", "value", "Selects a value of the layer."),
        _row("Root", "root",
             "Starts a link that changes the model itself while the layer has the value. Before any "
             "`Layer`, returns to the default link."),
        _row("Attach path", "attach",
             "Starts a link that attaches a mesh or a description while the layer has the value."),
        _row("AttachParticles file", "particles",
             "Starts a link that attaches a `.spk` or `.efk` particle system. It needs `Link`."),
        _row("Link node", "bone",
             "The parent's node that carries the attachment. Without it, the child shares the parent's "
             "skeleton, joint by joint of the same name.", link=True),
        _row("DisableLayer layers", "disable_layers", "Switches these layers off.", link=True),
        _row("DisableMesh meshes", "disable_meshes", "Hides these drawables, or `All`.", link=True),
        _own("EnableMesh meshes", "enable_meshes",
             "Shows these drawables, or `All`, though the default link hides them.", link=True),
        _own("Cover covered", "cover",
             "On an `Attach`: [hides the faces that it covers](covering.md), in the parts on these layers, "
             "or on `All`. The body is 0.", link=True),
        _row("Cut path cut-layers shapes bone1 bone2 unskin-shape", "cut",
             "Removes what lies inside these drawables of a mesh file from the parts on these layers. Both "
             "lists take `All`. Write `-` for each of the last three to leave it out; `~` inverts the "
             "unskin shape.", link=True),
        _own("Morph name weight", "morph", "Sets the weight of a morph target.", link=True),
    ),
    "Materials": (
        _row("Mesh drawable", "mesh", "The drawable for `Texture`, `Effect` and `Tint`, or `All`.",
             link=True),
        _row("Subset word", "subset", "Obsolete, and ignored except [in old files](#meshes-by-number)."),
        _row("Texture slot file", "texture",
             "Sets a texture. On an `Attach`, `Parent` or `Parent_<drawable>` copies the parent's.",
             link=True),
        _row("Effect file", "effect", "Sets the effect. It takes `Parent` as `Texture` does.", link=True),
        _own("Tint r g b", "tint", "Multiplies the colour. The numbers are sRGB, from 0 to 1.", link=True),
        _row("DisableShadow", "flag", "The model casts no shadow."),
    ),
    "Transforms and speed": (
        *(row for axis in AXES for row in _numbers(f"Rot{axis}", f"the turn about {axis}, in degrees")),
        *(row for axis in AXES for row in _numbers(f"Move{axis}", f"the move along {axis}")),
        *(row for axis in AXES for row in _numbers(f"Scale{axis}", f"the scale along {axis}")),
        *_numbers("Scale", "the scale along all three axes"),
        *_numbers("Speed", "the speed of playback"),
    ),
    "Animation": (
        _own("Clips path", "clips",
             "Every clip of these files plays by name, [retargeted](retargeting.md) to the model. The path "
             "may have the wildcards `*`, `?` and `**`."),
        _row("Anim state action file clip", "anim",
             "Maps a pair to a clip. The file may be `ModelFile`, the clip `Base` for the file's first, and "
             "`~` before the clip reverses it. The first mapping of a pair wins."),
        _own("Event clip name phase", "event",
             "[Names a moment](gameplay.md#events) of a clip, from 0 at its start to 1 at its end."),
        _row("AnimSpeed state action number", "anim_speed", "The speed of a mapped pair, above zero."),
        _row("AnimLayerValue state action layer value", "anim_layer_value",
             "Forces a layer's value while this pair is requested."),
        _row("StateAnimEqual from-state to-state", "state_alias", "Plays one state's clips for another."),
        _row("ActionAnimEqual from-action to-action", "action_alias", "Plays one action's clip for another."),
        _row("AllowAnimationGeometry file", "allow_geometry", "Lets one clip file hold drawables."),
        _row("FastTransitionBone node", "fast_transition_bone",
             "This joint skips the cross-fade when a request attaches something to it."),
        _row("RotationBone node", "rotation_bone",
             "The joint that twists when the model looks one way and moves another."),
        _row("DisableAnimationInterpolation", "flag", "Takes the nearest key in place of interpolating."),
        _row("DisableBackwardAnim", "flag", "The model never walks or runs backwards."),
    ),
    "Legacy": (
        _removed("AnimEqual kind from to", "old_alias", "A state alias for kind 1, an action alias for 2.",
                 "write StateAnimEqual for kind 1 and ActionAnimEqual for kind 2"),
        _removed("AnimExt state action file clip combat-file combat-clip", "old_anim",
                 "As `Anim`. The combat variant is ignored.", "write Anim"),
        _removed("AnimSpeedExt state action number combat-number", "old_anim_speed",
                 "As `AnimSpeed`. The combat variant is ignored.", "write AnimSpeed"),
        _removed("StopParsing", "", "Skips the words up to `ContinueParsing`.", "comment the lines out"),
        _removed("ContinueParsing", "nothing", "Ends a `StopParsing`."),
        _removed("CalculateTangentSpace", "nothing", "Not needed: missing tangents are always generated."),
        _removed("DrawSize width height", "ignored", "Ignored: the sprite frame comes from the bounds."),
        _removed("ViewSize width height", "ignored", "Ignored: the view rectangle comes from the bounds."),
        _removed("RenderFrame file clip percent", "ignored", "Ignored: `sprue sprites` draws 2D art."),
        _removed("RenderFrames file clip first last", "ignored", "Ignored: `sprue sprites` draws 2D art."),
        _removed("RenderDir direction", "ignored", "Ignored: `sprue sprites` draws 2D art."),
        _row("DisableSubset subsets", "disable_subsets",
             "Hides these subsets of a [numbered mesh](#meshes-by-number).",
             link=True, successor="write DisableMesh"),
        _removed("EffDef type name setting", "ignored", "Ignored: an effect is only a name."),
    ),
}
# fmt: on

DIRECTIVES: dict[str, Directive] = {row.name: row for rows in GROUPS.values() for row in rows}

FAULTY = Directive("", (), "", "Stands in for an unknown word, or a directive that lacks arguments.")
