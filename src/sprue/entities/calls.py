"""The calls that scripts can make on each kind of proxy, each with the number of arguments that it needs."""

HOLDER_CALLS = {
    **{"get": 1, "set": 2, "has": 1, "variable": 1},
    **{"items": 0, "variables": 0, "children": 0, "parent": 0, "path": 0},
}
ENTITY_CALLS = HOLDER_CALLS | {
    **{"watch": 2, "part": 1, "has_part": 1, "parts": 0, "attach": 1, "detach": 1, "flags": 0, "seed": 0},
    **{"position": 0, "set_position": 1, "orientation": 0, "set_orientation": 1},
}
PART_CALLS = HOLDER_CALLS | {
    **{"entity": 0, "model": 0, "mesh": 0, "at": 0, "variant": 0, "set_variant": 1},
    **{"play": 1, "set_layer": 2, "set_layers": 1, "turn_joint": 1},
}

RESERVED = frozenset(
    "get set has watch part has_part entity variant set_variant play set_layer set_layers turn_joint".split()  # noqa: SIM905
)
"""The calls that every script sees. Any other gives way in a file that uses its name only for a field."""
