"""Sprite sheets: frames drawn from every direction, trimmed, packed, and described for 2D engines."""
