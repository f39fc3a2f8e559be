"""Sprue checks, bakes, composes, animates, renders and exports modular game models."""

__version__ = "1.0.0"
