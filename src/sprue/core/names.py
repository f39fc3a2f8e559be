"""Names that must not repeat."""

from collections.abc import Iterable


class Names:
    """Hands out names that differ in more than letter case."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken = {name.casefold() for name in taken}
        self._last: dict[str, int] = {}

    def claim(self, stem: str, suffix: str = "") -> str:
        """Return `stem + suffix`, or if that is taken, the same with `_2`, `_3` and so on after the stem."""
        wanted = name = stem + suffix
        while name.casefold() in self._taken:
            self._last[wanted] = self._last.get(wanted, 1) + 1
            name = f"{stem}_{self._last[wanted]}{suffix}"
        self._taken.add(name.casefold())
        return name
