"""Writes an asset as one binary glTF 2.0 file."""

from sprue.formats.gltf_writer.scene import write_glb

__all__ = ["write_glb"]
