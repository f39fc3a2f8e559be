"""Bytes to and from assets."""
