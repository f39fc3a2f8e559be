"""Goes with its last user, exporting/motion.py."""

from sprue.assets import Clip

with_channels = Clip.with_channels
