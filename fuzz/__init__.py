"""Fuzz targets for the parsers, with seeds that are generated here."""
