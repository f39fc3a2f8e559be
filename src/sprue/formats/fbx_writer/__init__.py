"""An asset as one binary FBX 7.4 file."""

from sprue.formats.fbx_writer.scene import write_fbx

__all__ = ["write_fbx"]
