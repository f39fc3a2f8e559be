"""Parses words into statements, following includes."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from sprue.core import limits
from sprue.core.diagnostics import Finding, Source
from sprue.core.dialects import Dialect, is_template
from sprue.core.errors import LimitError, SprueError
from sprue.core.settings import Settings
from sprue.core.suggest import nearest
from sprue.core.tree import Tree
from sprue.fo3d.arguments import Arguments
from sprue.fo3d.builder import Builder
from sprue.fo3d.description import LEGACY_HINT, NO_LAYER, Description, Statement
from sprue.fo3d.directives import DIRECTIVES, FAULTY, Directive
from sprue.fo3d.numbers import parse_float
from sprue.fo3d.paths import path_hint
from sprue.fo3d.quoting import speller
from sprue.fo3d.words import PLACEHOLDER, CodedFinding, Page, Word, misspelling, substitute

_FOLDED = {name.lower(): directive for name, directive in DIRECTIVES.items()}
_SELECTORS = ("layer", "value")
_STARTERS = ("root", "attach", "particles")
_NOT_IN_ENGINE = 'use `dialect="standard"`, or work it into the files with `sprue migrate`'


class Parser:
    """Parses the descriptions of one tree. A template is split into words once, however many include it."""

    def __init__(self, tree: Tree, settings: Settings) -> None:
        self.tree, self.settings = tree, settings
        self._pages: dict[str, Page] = {}

    def parse(self, path: str) -> Description:
        """Parse a description. Faults of the text are in the result's `faults`, and are never raised."""
        run = _Run(self, path)
        run.read()
        return run.description()

    def bare(self, mesh: str) -> Description:
        """Return the description that a mesh file stands for: one `Model` line."""
        return replace(_Run(self, mesh).description(), model=Word(mesh, Source(mesh), mesh))

    def page(self, path: str) -> Page:
        """Return one file split into words."""
        if path not in self._pages:
            self._pages[path] = Page(path, self.tree.read(path), strict=self.settings.flags.ascii_spacing)
        return self._pages[path]

    def forget(self, paths: Iterable[str]) -> None:
        """Drop these files, so that they are read again when they are next needed."""
        for path in paths:
            self._pages.pop(path, None)


class _Run:
    """The state of the parser while it reads one description."""

    def __init__(self, parser: Parser, path: str) -> None:
        self._parser, self._path = parser, path
        self._flags = parser.settings.flags
        self._arguments = Arguments(path, parser.tree, parser.settings, self._report)
        self._builder = Builder(path, parser.settings, self._arguments, self._report)
        self._statements: list[Statement] = []
        self._faults: list[CodedFinding] = []
        self._files = {path}
        self._open: list[str] = []
        self._bytes = self._words = self._includes = 0
        self._complete, self._has_quotes = True, False

    def read(self) -> None:
        try:
            self._read(self._path, None, ())
        except LimitError as error:
            where = self._statements[-1].source if self._statements else Source(self._path)
            self._unreadable(where, error)

    def description(self) -> Description:
        files = self._files | self._arguments.sought
        return self._builder.build(self._statements, files, self._faults, self._complete, self._bytes)

    def _read(self, path: str, included_from: Source | None, pairs: Sequence[tuple[str, Word]]) -> None:
        try:
            page = self._parser.page(path)
            words = page.words(included_from)
        except SprueError as error:
            self._unreadable(Source(path, included_from=included_from), error)
            return
        self._spend(page.size)
        for code, finding in page.faults:
            self._report(code, *finding)
        self._has_quotes |= page.has_quotes
        self._words += len(words)
        limits.WORDS.check(self._words, self._path)
        for index, word in enumerate(words):
            if "%" in word.text:
                words[index] = self._replace(word, pairs)
        self._open.append(path)
        at = 0
        while at < len(words):
            at = self._statement(words, at)
            limits.FAULTS.check(len(self._faults), self._path)
        self._open.pop()

    def _replace(self, word: Word, pairs: Sequence[tuple[str, Word]]) -> Word:
        word = substitute(word, pairs)
        self._spend(max(len(word.text) - len(word.written), 0) + len(pairs))
        if left := PLACEHOLDER.search(word.text):
            hint = nearest(left[0], (f"%{name}%" for name, _ in pairs))
            if word.source.included_from:
                hint = hint or f"add `{left[0][1:-1]} <value>` to the Include; pairs are not passed on"
            elif is_template(self._path, "legacy"):
                hint = f"a template's name starts with TEMPLATE_; {LEGACY_HINT}"
            self._report("placeholder-unreplaced", word.source, f"nothing replaces {left[0]}", hint)
        return word

    def _statement(self, words: list[Word], at: int) -> int:
        """Read the statement that starts at a word, and return where the next starts."""
        keyword = words[at]
        directive = DIRECTIVES.get(keyword.text) or self._miscased(keyword)
        if directive is None:
            return self._unknown(words, at)
        if directive.successor:
            hint = f"{directive.successor}; {LEGACY_HINT}"
            self._report("directive-removed", keyword.source, f"{directive.name} was removed", hint)
        if directive.is_own:
            message = f"{directive.name} is Sprue's own, and the engine does not know it"
            self._report("directive-not-in-engine", keyword.source, message, _NOT_IN_ENGINE)
        end = self._end(words, at, directive)
        if self._has_quotes and directive.name != "StopParsing" and self._has_open_quote(words[at:end]):
            end = max(end, _line_end(words, at))
            self._faulty(Statement(directive, keyword, tuple(words[at + 1 : end])))
            return end
        statement = Statement(directive, keyword, tuple(words[at + 1 : end]))
        if end - at <= len(directive.arguments) and not self._is_old_cut(statement):
            self._too_short(statement, words[end : end + 1])
        elif directive.action:
            self._apply(statement)
        else:
            self._statements.append(statement)
            if directive.name == "Include":
                self._include(statement)
        return end

    def _end(self, words: list[Word], at: int, directive: Directive) -> int:
        """Return the index of the word after a directive's arguments."""
        if directive.name == "StopParsing":
            ends = (i for i in range(at, len(words)) if words[i].text.lower() == "continueparsing")
            return next(ends, len(words))
        if directive.name == "Include":
            return _line_end(words, min(at + self._flags.multiline_arguments, len(words) - 1))
        end = min(at + 1 + len(directive.arguments), len(words))
        if self._flags.one_bone_cuts and directive.name == "Cut" and end == at + 7:
            end -= words[end - 1].text.lower() in _FOLDED
        on_one_line = words[end - 1].source.line == words[at].source.line
        return end if on_one_line or self._flags.multiline_arguments else _line_end(words, at)

    def _has_open_quote(self, words: list[Word]) -> bool:
        """Report the faults of a statement's quotes, and return whether one of them is not closed."""
        for word in words:
            if word.unclosed:
                hint = 'close it with " where the name ends; within quotes, write "" for a quote'
                message = "these quotes are empty" if word.text == '""' else "this quote is not closed"
                self._report("quote-unclosed", word.source, message, hint)
                return True
            if word.as_list and "%" not in word.written:
                message = f"the engine knows no quotes, so it does not read this as {word.text!r}"
                self._report("quote-not-in-engine", word.source, message, _NOT_IN_ENGINE)
        return False

    def _is_old_cut(self, statement: Statement) -> bool:
        return (
            self._flags.one_bone_cuts and statement.directive.name == "Cut" and len(statement.arguments) == 5
        )

    def _apply(self, statement: Statement) -> None:
        directive, builder, readers = statement.directive, self._builder, self._arguments.readers
        kinds = directive.arguments
        if directive.action == "layer" and self._arguments.is_no_layer(statement.arguments[0]):
            values: list[object] = [NO_LAYER]
        else:
            values = [readers[kinds[index][1]](word) for index, word in enumerate(statement.arguments)]
        if directive.action in _SELECTORS or None not in values:
            getattr(builder, directive.action)(statement, *values)
        link = builder.current if directive.modifies_link or directive.action in _STARTERS else None
        if directive.modifies_link and link is None:
            message = f"{directive.name} is lost: there is no link for it to change"
            hint = "after Layer or Value, write Root or Attach first"
            self._report("modifier-lost", statement.source, message, hint)
        self._statements.append(
            Statement(directive, statement.keyword, statement.arguments, (*values,), link)
        )

    def _include(self, statement: Statement) -> None:
        file, *rest = statement.arguments
        if len(rest) % 2:
            hint = "Include takes the rest of its line, as pairs of a name and a value"
            self._report("include-unpaired", rest[-1].source, f"{rest[-1].text!r} has no value", hint)
        tree, wanted = self._parser.tree, self._arguments.path(file).text
        path = tree.find(wanted)
        self._files |= {wanted, path or wanted}
        if path is None:
            self._complete &= self._parser.settings.severity("include-missing") != "error"
            line = self._parser.page(file.source.file).rest_of_line(file.source)
            hint = path_hint(file.source.file, file.text, line, tree.find, self._flags)
            hint = hint or tree.hint(wanted, speller(self._flags))
            self._report("include-missing", file.source, f"{wanted} {tree.absence(wanted)}", hint)
        elif path in self._open:
            cycle = " → ".join([*self._open[self._open.index(path) :], path])
            self._report("include-cycle", file.source, f"{path} includes itself: {cycle}", "")
        else:
            if path != wanted:
                self._report("path-case", *wrong_case(file.source, wanted, path))
            self._includes += 1
            limits.INCLUDES.check(self._includes, self._path)
            limits.INCLUDE_DEPTH.check(len(self._open), self._path)
            pairs = [(name.text, value) for name, value in zip(rest[::2], rest[1::2], strict=False)]
            self._read(path, statement.keyword.source, pairs)

    def _miscased(self, word: Word) -> Directive | None:
        directive = _FOLDED.get(word.text.lower())
        if directive:
            message = f"unknown directive {word.text!r}"
            self._report("directive-case", word.source, message, f"did you mean {directive.name!r}?")
        return directive

    def _unknown(self, words: list[Word], at: int) -> int:
        """Report a word, and skip what are likely its arguments."""
        word, end = words[at], at + 1
        before = self._statements[-1] if self._statements else None
        hint = misspelling(word.text) or nearest(
            word.text, (n for n, d in DIRECTIVES.items() if not d.successor)
        )
        if word.text.startswith(("//", "/*", "--")):
            hint, end = "a comment starts with # or ;", _line_end(words, at)
        elif before and before.words[-1] is words[at - 1] and words[at - 1].source.line == word.source.line:
            hint = misspelling(words[at - 1].text) or hint or _surplus_hint(before, word, self._flags)
        self._report("directive-unknown", word.source, f"unknown directive {word.text!r}", hint)
        while end < len(words) and words[end].source.line == word.source.line:
            if words[end].text in DIRECTIVES:
                break
            end += 1
        self._statements.append(Statement(FAULTY, word, tuple(words[at + 1 : end])))
        return end

    def _too_short(self, statement: Statement, following: list[Word]) -> None:
        directive = statement.directive
        lacking = directive.arguments[len(statement.arguments)][0]
        hint = f"write {directive.syntax}"
        if following and following[0].text.lower() not in _FOLDED:
            hint += f" on one line; {LEGACY_HINT}"
        hint = next(filter(None, (misspelling(word.text) for word in statement.arguments)), hint)
        self._report("argument-missing", statement.source, f"{directive.name} lacks its <{lacking}>", hint)
        self._faulty(statement)

    def _faulty(self, statement: Statement) -> None:
        """Keep a statement that cannot be applied. After a faulty `Layer` or `Value`, none is selected."""
        self._statements.append(Statement(FAULTY, statement.keyword, statement.arguments))
        if statement.directive.action in _SELECTORS:
            getattr(self._builder, statement.directive.action)(statement, None)

    def _spend(self, size: int) -> None:
        self._bytes += size
        limits.INCLUDE_BYTES.check(self._bytes, self._path)

    def _unreadable(self, source: Source, error: SprueError) -> None:
        self._complete = False
        self._report("file-unreadable", source, error.message, error.hint)

    def _report(self, code: str, source: Source, message: str, hint: str) -> None:
        if self._parser.settings.severity(code) != "off":
            self._faults.append((code, Finding(source, message, hint)))


def wrong_case(source: Source, written: str, true: str) -> Finding:
    """Return the finding for a path that names its file only if letter case is ignored."""
    return Finding(source, f"{written} differs from its file in letter case", f"did you mean {true!r}?")


def _line_end(words: list[Word], at: int) -> int:
    line = words[at].source.line
    return next((i for i in range(at, len(words)) if words[i].source.line != line), len(words))


def _surplus_hint(before: Statement, word: Word, flags: Dialect) -> str:
    names_a_file = any(name in ("path", "file") for name, _ in before.directive.arguments[-1:])
    if names_a_file and parse_float(word.text) is None:
        if flags.no_quotes:
            return "a path cannot have spaces; rename the file or its folder"
        return "a path that has spaces needs double quotes round it"
    return f"{before.directive.syntax} takes no more arguments"
