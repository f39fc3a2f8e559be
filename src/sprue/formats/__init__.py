"""Bytes to and from assets."""

from sprue.formats.loading import MESH_SUFFIXES, parse_asset, parse_assets, read_asset

__all__ = ["MESH_SUFFIXES", "parse_asset", "parse_assets", "read_asset"]
