"""Reads glTF 2.0, as JSON or as GLB."""

from sprue.formats.gltf.scene import read_gltf

__all__ = ["read_gltf"]
