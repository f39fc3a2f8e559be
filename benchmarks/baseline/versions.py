"""The two versions of Sprue that are compared, and how to run each."""

import io
import os
import subprocess
import sys
import zipfile
from pathlib import Path
from typing import NamedTuple

from sprue.core.workers import ONE_THREAD

REPOSITORY = Path(__file__).resolve().parents[2]


class Version(NamedTuple):
    """A copy of Sprue's source, with a folder for its cache and its results."""

    source: Path
    folder: Path

    @property
    def environment(self) -> dict[str, str]:
        """The variables under which Python imports this version, and the benchmarks of the working tree."""
        path = os.pathsep.join([str(self.source), str(REPOSITORY)])
        return os.environ | ONE_THREAD | {"PYTHONPATH": path, "SPRUE_CACHE_DIR": str(self.folder / "cache")}

    @property
    def results(self) -> Path:
        """The folder for all that one comparison writes."""
        return self.folder / "results"

    def demo(self) -> Path:
        """Return the folder of this version's sample project, which the first call writes."""
        folder = self.results / "demo"
        if not folder.exists():
            folder.mkdir(parents=True)
            self.run("demo", ".", cwd=folder)
        return folder

    def run(self, *arguments: object, cwd: Path) -> None:
        """Run a `sprue` command, and exit with its message if it fails."""
        command = [sys.executable, "-m", "sprue", *map(str, arguments)]
        result = subprocess.run(command, cwd=cwd, env=self.environment, capture_output=True, text=True)
        if result.returncode:
            sys.exit(
                f"sprue {' '.join(command[3:])} failed with the source in {self.source}:\n{result.stderr}"
            )


def unpack(revision: str, folder: Path) -> tuple[Version, Version]:
    """Unpack a revision's source into `folder`. Returns that version, and the working tree's."""
    archive = subprocess.run(
        ["git", "archive", "--format=zip", "--end-of-options", revision, "src"],
        cwd=REPOSITORY,
        capture_output=True,
    )
    if archive.returncode:
        sys.exit(f"{revision!r} is neither a revision nor one of the names that --help lists")
    with zipfile.ZipFile(io.BytesIO(archive.stdout)) as files:
        old = folder / files.comment.decode()[:12]  # Git puts the commit's id there
        if not old.exists():
            files.extractall(old)
    return Version(old / "src", old), Version(REPOSITORY / "src", folder / "working")
