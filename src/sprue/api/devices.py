"""Where a picture is drawn."""

from typing import Any

from sprue.core.arguments import one_of

DEVICES = "cpu", "gpu"


def checked_device(device: Any) -> str:
    """Check a caller's `device`. If there is no GPU, raises a `SprueError` that says what to install."""
    if one_of(device, "device", DEVICES) == "gpu":
        from sprue.gpu.device import default_gpu

        default_gpu()
    return str(device)
