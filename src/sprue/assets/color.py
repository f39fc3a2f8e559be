"""Conversions between sRGB, in which Sprue keeps colours, and linear light, in which glTF does."""

import numpy as np

from sprue.core.arrays import Array

WHITE = (1.0, 1.0, 1.0)


def to_srgb(colors: Array) -> Array:
    """Convert (..., channels) linear colours within 0..1 to sRGB. A fourth channel is alpha, and stays."""
    encoded = np.where(colors <= 0.0031308, colors * 12.92, 1.055 * colors ** (1 / 2.4) - 0.055)
    encoded[colors == 1] = 1
    encoded[..., 3:] = colors[..., 3:]
    return encoded


def to_linear(colors: Array) -> Array:
    """Convert (..., channels) sRGB to linear light, within 0..1. A fourth channel is alpha, and stays."""
    colors = colors.astype(float).clip(0, 1)
    rgb = colors[..., :3]
    colors[..., :3] = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    return colors.clip(0, 1)
