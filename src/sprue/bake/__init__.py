"""Validate and convert one description."""
