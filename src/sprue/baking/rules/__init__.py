"""The rules, each a small function under its code. Importing a topic declares its rules."""

from sprue.baking.rules import animations, attachments, files, links, materials, meshes, playability, sidecars

__all__ = ["animations", "attachments", "files", "links", "materials", "meshes", "playability", "sidecars"]
