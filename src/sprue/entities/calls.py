"""The calls that scripts can make on each kind of proxy, each with the number of arguments that it needs."""

HOLDER_CALLS = {
    **dict.fromkeys(["items", "variables", "children", "parent", "path"], 0),
    **dict.fromkeys(["get", "has", "variable"], 1),
    "set": 2,
}
ENTITY_CALLS = {
    **HOLDER_CALLS,
    **dict.fromkeys(["parts", "flags", "seed", "position", "orientation"], 0),
    **dict.fromkeys(["part", "has_part", "attach", "detach", "set_position", "set_orientation"], 1),
    "watch": 2,
}
PART_CALLS = {
    **HOLDER_CALLS,
    **dict.fromkeys(
        ["entity", "model", "mesh", "at", "variant", "set_tint", "stop", "finished", "root_delta"], 0
    ),
    **dict.fromkeys(["play", "set_layers", "set_variant", "turn_joint", "set_morph"], 1),
    **dict.fromkeys(["aim", "reach", "joint", "set_root_motion"], 1),
    **dict.fromkeys(["set_layer", "blend", "set_track", "on"], 2),
}

RESERVED = {
    *("get", "set", "has", "watch", "part", "has_part", "entity"),
    *("variant", "set_variant", "play", "set_layer", "set_layers", "turn_joint"),
}
"""The calls that no field hides. A field named like any other hides it, except on the lines that call it."""
