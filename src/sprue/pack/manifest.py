"""The one file that says what a baked tree holds. Renaming it into place commits a bake."""

from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import field

from sprue.core.config import MANIFEST_FILE
from sprue.core.damage import MalformedError, damage_in, refuse_newer
from sprue.core.diagnostics import Diagnostic
from sprue.core.enums import BUILT_IN
from sprue.core.errors import ContentError, SprueError
from sprue.core.files import read_file
from sprue.core.settings import Settings
from sprue.core.text import decode
from sprue.pack.container import to_json

VERSION = 2
"""The version that is written. Version 2 only added fields with defaults, so one reader serves both."""
DATA_FOLDER = "sprue-data"
STORED_NAME = r"^[0-9a-f]{32}\.(pack|bin)\Z"
"""The name of a stored file: a digest of its bytes, with an extension that no source file has."""

Stored = Annotated[str, msgspec.Meta(pattern=STORED_NAME)]


class Fault(msgspec.Struct, frozen=True, omit_defaults=True):
    """Why a file that no description needs is unusable. Asking for it fails as it did in the source."""

    message: str
    hint: str = ""
    diagnostics: tuple[Diagnostic, ...] = ()

    @classmethod
    def of(cls, error: SprueError) -> "Fault":
        """Return the parts of an error that a manifest keeps."""
        return cls(error.message, error.hint, error.diagnostics if isinstance(error, ContentError) else ())

    def error(self) -> SprueError:
        """Return the error that this fault was made from."""
        return ContentError(self.diagnostics) if self.diagnostics else SprueError(self.message, self.hint)


class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    """The contents of a baked tree. Each mapping leads to the files in `DATA_FOLDER`."""

    format: Literal["sprue-bake"] = "sprue-bake"
    version: int = VERSION
    settings: Settings
    models: dict[str, Stored | Fault] = field(default_factory=dict)
    """Descriptions, and those mesh files that are more than `Definition.bare` when they stand alone."""
    meshes: dict[str, Stored | Fault] = field(default_factory=dict)
    files: dict[str, Stored | Fault] = field(default_factory=dict)
    """The files that are carried along unchanged."""
    derived: dict[str, Stored] = field(default_factory=dict)
    """The results of slow work, by the keys of their recipes."""

    @property
    def stored(self) -> set[str]:
        """The names of all the stored files that the manifest refers to."""
        names = (*self.models.values(), *self.meshes.values(), *self.files.values(), *self.derived.values())
        return {name for name in names if isinstance(name, str)}

    def encode(self) -> bytes:
        """Return JSON with a line for each entry, sorted, so that two bakes can be compared.

        The settings keep their order, since the first of two names for a number is the one that is shown.
        """
        entries = {
            name: dict(sorted(getattr(self, name).items()))
            for name in ("models", "meshes", "files", "derived")
        }
        return msgspec.json.format(to_json(msgspec.structs.replace(self, **entries)), indent=1) + b"\n"

    @classmethod
    def read(cls, folder: Path) -> "Manifest":
        """Read the manifest of a baked tree."""
        return cls.decode(read_file(folder / MANIFEST_FILE), str(folder / MANIFEST_FILE))

    @classmethod
    def decode(cls, data: bytes, name: str = MANIFEST_FILE) -> "Manifest":
        """Parse a manifest and check every field's type. A newer version is refused first."""
        text = decode(data, name).text
        with damage_in(name):
            refuse_newer(msgspec.json.decode(text, type=_Versioned).version, VERSION, name)
            manifest = msgspec.json.decode(text, type=cls)
            if not BUILT_IN.keys() <= manifest.settings.enums.keys():
                raise MalformedError("it lacks the built-in enums")
        return manifest


class _Versioned(msgspec.Struct):
    version: int
