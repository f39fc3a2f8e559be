"""The rules, each a small function under its code. Importing a topic declares its rules."""

from sprue.baking.rules import (  # noqa: F401
    animations,
    attachments,
    client,
    covers,
    files,
    keys,
    links,
    materials,
    meshes,
    motion,
    names,
    playability,
    proportions,
    retargeting,
    sidecars,
    skeletons,
    textures,
)
