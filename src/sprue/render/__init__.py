"""Cameras, pictures and sprite sheets of placed instances."""
