"""Writes an asset as one binary FBX 7.4 file."""

from sprue.formats.fbx_writer.scene import unheld, write_fbx

__all__ = ["unheld", "write_fbx"]
