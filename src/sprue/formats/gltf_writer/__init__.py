"""Writes an asset as one binary glTF 2.0 file."""

from sprue.formats.gltf_writer.meshes import primitive_count
from sprue.formats.gltf_writer.scene import write_glb

__all__ = ["primitive_count", "write_glb"]
