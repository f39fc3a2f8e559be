"""Tells a file's format as the engine does. It gives ufbx no file name, so only the first lines count."""

import re

LOOKAHEAD = 16_384
"""The most bytes that ufbx looks at. It starts with 32, and doubles them until it knows a line."""

_BLANK, _INDEX = r"[ \t\r]", r"[-/0-9]++"
_NUMBER = r"[-+]?[0-9]++(?:\.[0-9]++)?+(?:[eE][-+]?[0-9]++)?+"
_TYPICAL_LINES = {
    ".fbx": r"; *FBX *[0-9]+\.[0-9]+\.[0-9]+ *project +file *$|FBXHeaderExtension:",
    ".obj": rf"vn?(?: +{_NUMBER}){{3}}|vt(?: +{_NUMBER}){{2}}|f(?: +{_INDEX}){{3}}|(?:usemtl|mtllib) +\S",
    ".mtl": r"newmtl +\S",
}
"""A space stands for any blank."""
_PATTERNS = {
    extension: re.compile(f"(?m)^ *+(?:{line})".replace(" ", _BLANK).encode())
    for extension, line in _TYPICAL_LINES.items()
}


def sniffed_suffix(text: bytes) -> str:
    """Return the extension of the format that the engine takes a text file for, or "" if it cannot tell."""
    for power in range(5, LOOKAHEAD.bit_length()):
        for extension, pattern in _PATTERNS.items():
            if pattern.search(text, 0, 1 << power):
                return extension
    return ""
