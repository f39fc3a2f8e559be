"""Applies rewrites to the text of a file, and keeps each `%name%` wherever it can."""

import re
from collections.abc import Sequence

from sprue.fo3d import Editor, Word
from sprue.fo3d.words import substitute
from sprue.migrate.revision import Revision, Rewrite

Pairs = Sequence[tuple[str, str]]
"""The names and values of an `Include`."""

MARK = "MIGRATE"
"""Starts the comment that a statement becomes."""

_PLACEHOLDER = re.compile(r"(%[^%]+%)")


def edit(editor: Editor, revision: Revision, rewrite: Rewrite, pairs: Pairs) -> None:
    """Apply a rewrite to its statement, and report it. Words on later lines move up to the keyword's line."""
    statement = rewrite.statement
    if rewrite.disabled:
        editor.comment_out(statement, f"{MARK} {rewrite.disabled}")
        return
    spelt = [respell(word, text, pairs) for word, text in zip(statement.words, rewrite.texts, strict=True)]
    spelt[0] = " ".join([*rewrite.leading, spelt[0]])
    first_line = [word for word in statement.words if word.source.line == statement.keyword.source.line]
    following = [*filter(None, spelt[len(first_line) :]), *rewrite.added]
    for index, (word, written) in enumerate(zip(statement.words, spelt, strict=True)):
        if not written or index >= len(first_line):
            editor.remove(word.source)
        elif written != word.written:
            editor.replace(word.source, written)
    if following:
        editor.insert_after(first_line[-1].source, " ".join(following))
    before, after = [word.written for word in statement.words], [*filter(None, spelt), *rewrite.added]
    if before != after:
        revision.say("change", statement.source, f"{' '.join(before)} → {' '.join(after)}")
    if len(first_line) < len(statement.words):
        revision.say("change", statement.source, f"{after[0]} has its arguments on its own line")


def respell(word: Word, wanted: str, pairs: Pairs) -> str:
    """Return the text to write so that a word becomes `wanted`, with its placeholders kept if possible."""

    def filled(written: str) -> str:
        values = [(name, Word(value, word.source, value)) for name, value in pairs]
        return substitute(Word(written, word.source, written), values).text

    if filled(word.written) == wanted:
        return word.written
    placeholders = _PLACEHOLDER.findall(word.written)
    values = [re.escape(filled(placeholder)) for placeholder in placeholders]
    if match := re.fullmatch("(.*?)".join(["", *values, ""]), wanted):
        kept = "".join(text + name for text, name in zip(match.groups(), [*placeholders, ""], strict=True))
        if filled(kept) == wanted:
            return kept
    return wanted
