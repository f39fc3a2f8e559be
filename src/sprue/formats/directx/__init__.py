"""Reads DirectX `.x` files: text or binary, plain or compressed. Z is mirrored, to make them right-handed."""

from sprue.formats.directx.scene import read_x

__all__ = ["read_x"]
