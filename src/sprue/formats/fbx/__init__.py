"""Reads binary and ASCII FBX, with ufbx in a child process."""

from sprue.formats.fbx.process import extract_all
from sprue.formats.fbx.scene import build_asset, read_fbx

__all__ = ["build_asset", "extract_all", "read_fbx"]
