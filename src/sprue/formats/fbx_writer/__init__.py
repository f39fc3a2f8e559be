"""Writes an asset as one binary FBX 7.4 file."""

from sprue.formats.fbx_writer.curves import precision_losses
from sprue.formats.fbx_writer.losses import fbx_losses
from sprue.formats.fbx_writer.scene import fbx_file, write_fbx

__all__ = ["fbx_file", "fbx_losses", "precision_losses", "write_fbx"]
