"""Finding a tree's root, and reading its `sprue.toml` and enums."""

from sprue.core.config.loading import (
    CONFIG_FILE,
    MANIFEST_FILE,
    checked_overrides,
    find_root,
    is_baked,
    load_settings,
    stray_sidecars,
)

__all__ = [
    "CONFIG_FILE",
    "MANIFEST_FILE",
    "checked_overrides",
    "find_root",
    "is_baked",
    "load_settings",
    "stray_sidecars",
]
