"""Description text as words, each with its place in the file."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice

import msgspec

from sprue.core import limits
from sprue.core.diagnostics import Finding, Source
from sprue.core.errors import SprueError
from sprue.core.text import ODD_SPACE, ODD_SPACES, Lines, decode
from sprue.fo3d.quoting import QUOTED, SPACES, is_unclosed, shielded, unquoted, unshielded

CodedFinding = tuple[str, Finding]
"""A code of the rule table, and what was found."""

_ENGINE_WORD = re.compile(f"(?:{QUOTED.pattern}|[^{SPACES}])+")
_LENIENT_WORD = re.compile(f"(?:{QUOTED.pattern}|[^{SPACES}{ODD_SPACES}])+")
_CODE = re.compile(f'(?:[^#;"]++|{QUOTED.pattern}|")*+')
_NOT_ASCII = re.compile(r"[^\0-\x7f]+")
_NOT_UTF8 = "\ufffd"
PLACEHOLDER = re.compile(r"%\w+%")


class Word(msgspec.Struct, frozen=True, gc=False):
    """A directive or an argument."""

    text: str
    source: Source
    written: str
    """The word before `%name%` replacement. Like `text`, it is without its quotes."""
    as_list: str = ""
    """`text` with its quoted parts `shielded`, so that only bare hyphens part items; "" if it has none."""
    unclosed: bool = False
    """Whether the word opens a quote that it does not close."""

    @property
    def replaced(self) -> bool:
        """Whether some of the word comes from an `Include`."""
        return self.text != self.written


class Page:
    """One file split into words. It is the same whichever description includes it."""

    def __init__(self, path: str, data: bytes, *, strict: bool) -> None:
        """Split a file.

        `strict` reads it as the engine does: a line ends only at LF, a word ends only at ASCII space, and a
        word in a code page matches no name, since the engine compares its bytes with UTF-8.
        """
        limits.INCLUDE_BYTES.check(len(data), path)
        text = decode(data, path)
        if "\0" in text.text and any("\0" in without_comment(line) for line in re.split("[\r\n]", text.text)):
            raise SprueError(f"{path} is not a text file", "it has zero bytes; is it a mesh, or damaged?")
        self.path = path
        self.size = len(data)
        self.has_quotes = '"' in text.text
        self.lines = Lines(path, text, r"\r\n|\n") if strict else Lines(path, text)
        self._word = _ENGINE_WORD if strict else _LENIENT_WORD
        self._as_bytes = strict and not text.encoding.startswith("utf")
        spacing = islice(self._spacing_faults(), limits.FAULTS.most + 1) if strict else ()
        self.faults: list[CodedFinding] = [*self._encoding_faults(), *spacing]

    @cached_property
    def spans(self) -> list[tuple[str, int, int, int, int]]:
        """Each word outside comments as it is spelt, with its line, its column and its byte span."""
        spans = list(islice(self._split(), limits.WORDS.most + 1))
        limits.WORDS.check(len(spans), self.path)
        return spans

    def words(self, included_from: Source | None = None) -> list[Word]:
        """Return every word outside comments, in order."""
        path = self.path
        words = [
            Word(text, Source(path, line, column, start, end, included_from), text)
            for text, line, column, start, end in self.spans
        ]
        return [*map(_without_quotes, words)] if self.has_quotes else words

    def rest_of_line(self, source: Source) -> str:
        """Return a line from the start of a word or an item on, with its comment."""
        return self.lines.texts[source.line - 1][source.column - 1 :]

    def _split(self) -> Iterator[tuple[str, int, int, int, int]]:
        one_byte = not self.lines.text.encoding.startswith(("utf-16", "utf-32"))
        for line, (text, offset) in enumerate(zip(self.lines.texts, self.lines.starts, strict=True), 1):
            code = without_comment(text)
            size = len if one_byte and code.isascii() else self.lines.size
            done = 0
            for match in self._word.finditer(code):
                first, last = match.span()
                start = offset + size(code[done:first])
                offset, done = start + size(match[0]), last
                word = _NOT_ASCII.sub(self._as_utf8, match[0]) if self._as_bytes else match[0]
                yield word, line, first + 1, start, offset

    def _as_utf8(self, letters: re.Match[str]) -> str:
        """Return what some letters' bytes mean in UTF-8. If nothing, return the letters with a mark."""
        try:
            return letters[0].encode(self.lines.text.encoding).decode()
        except UnicodeDecodeError:
            return letters[0] + _NOT_UTF8

    def _encoding_faults(self) -> Iterator[CodedFinding]:
        text = self.lines.text
        wide = text.encoding.startswith(("utf-16", "utf-32"))
        if wide or text.mark:
            what = f"is {text.encoding[:6].upper()} text" if wide else "starts with a byte-order mark (BOM)"
            message = f"{self.path} {what}, which the engine cannot read"
            yield "text-encoding", Finding(Source(self.path, 1), message, "save it as UTF-8 without a BOM")

    def _spacing_faults(self) -> Iterator[CodedFinding]:
        for line, text in enumerate(self.lines.texts, 1):
            if match := ODD_SPACE.search(without_comment(text)):
                message = f"the engine reads {space_name(match[0])} as part of a word"
                yield "text-spacing", Finding(self.lines.source(line, *match.span()), message, "type a space")
            if match := re.search(r"\r(?=\s*\S)", text):
                message = "the engine does not end a line at a carriage return (CR) alone"
                source = self.lines.source(line, *match.span())
                yield "text-spacing", Finding(source, message, "save it with LF or CRLF line ends")


def without_comment(line: str) -> str:
    """Return a line up to its first `#` or `;` outside quotes."""
    code = _CODE.match(line)
    return code[0] if code else line


def _without_quotes(word: Word) -> Word:
    if '"' not in word.text:
        return word
    text = unquoted(word.text)
    as_list = unquoted(word.text, shielded) if text != word.text else ""
    return Word(text, word.source, text, as_list, is_unclosed(word.text))


def ascii_lower(name: str) -> str:
    """Return a name with its ASCII letters in lower case, which is how the engine compares clip names."""
    return re.sub("[A-Z]+", lambda letters: letters[0].lower(), name)


def space_name(character: str) -> str:
    """Return what a message calls an odd space."""
    kind = "a no-break space" if character in "\u00a0\u202f" else "an invisible character"
    return f"{kind} (U+{ord(character):04X})"


def misspelling(text: str) -> str:
    """Return a hint for a word with an odd space, a code page, quotes or an unreplaced `%name%`, or ""."""
    if match := ODD_SPACE.search(text):
        return f"it holds {space_name(match[0])}; type a plain space"
    if _NOT_UTF8 in text:
        return "the engine reads names as UTF-8; save the file as UTF-8 without a BOM"
    if text.startswith(("'", "‘", "“", "„", "«")):
        return 'only straight double quotes (") quote a name; these count as part of it'
    if match := PLACEHOLDER.search(text):
        return f"no Include gives {match[0]} a value"
    return ""


def substitute(word: Word, pairs: Sequence[tuple[str, Word]]) -> Word:
    """Replace each `%name%` in a word by its value among an include's pairs, in order.

    The engine replaces in the raw text. There neither names nor values can hold a space or a comment mark,
    so replacing word by word gives the same result, and each word keeps its place. A value stays one word,
    and is quoted where it or its `%name%` was.
    """
    text, has_quotes = word.as_list or word.text, bool(word.as_list)
    for name, value in pairs:
        bare = f"%{name}%"
        if count := (unshielded(text) if has_quotes else text).count(bare):
            limits.INCLUDE_BYTES.check(len(text) + count * len(value.text), str(word.source))
            text = text.replace(shielded(bare), shielded(value.text)).replace(
                bare, value.as_list or value.text
            )
            has_quotes = has_quotes or bool(value.as_list)
    plain = unshielded(text) if has_quotes else text
    return Word(plain, word.source, word.written, text * has_quotes, word.unclosed)


def items(word: Word) -> list[Word]:
    """Split a list at its hyphens outside quotes. Each item has its own place where that can be told."""
    whole = word.source
    width, odd = divmod(whole.end - whole.start, len(word.written))
    found = []
    for match in re.finditer("[^-]+", word.as_list or word.text):
        if word.replaced or word.as_list or odd or not word.text.isascii():
            text = unshielded(match[0])
            found.append(Word(text, whole, word.written if word.replaced else text))
        else:
            first, last = match.span()
            start, end = whole.start + first * width, whole.start + last * width
            source = Source(whole.file, whole.line, whole.column + first, start, end, whole.included_from)
            found.append(Word(match[0], source, match[0]))
    return found
