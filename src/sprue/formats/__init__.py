"""Readers and writers of mesh, image and visibility files."""

from sprue.formats.loading import MESH_SUFFIXES, parse_asset, parse_assets, read_asset

__all__ = ["MESH_SUFFIXES", "parse_asset", "parse_assets", "read_asset"]
