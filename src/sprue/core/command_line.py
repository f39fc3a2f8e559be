"""Commands as a user would type them."""

import os
import shlex
import subprocess
from collections.abc import Sequence


def spelt_command(words: Sequence[str]) -> str:
    """Join the words of a command, with the quotes that this system's shell needs."""
    return subprocess.list2cmdline(words) if os.name == "nt" else shlex.join(words)
