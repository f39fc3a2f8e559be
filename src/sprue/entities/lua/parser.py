"""Parses a text that Lua has compiled, and so has no syntax error, and binds each name to its variable."""

from itertools import zip_longest

from sprue.entities.lua.literals import unquote
from sprue.entities.lua.nodes import (
    Assign,
    Body,
    Branches,
    Call,
    Declare,
    Expression,
    Index,
    Leave,
    Literal,
    Local,
    Name,
    Operation,
    Statement,
    Table,
)
from sprue.entities.lua.syntax import Outline

_LEVELS = ("or", "and", "< > <= >= ~= ==", "|", "~", "&", "<< >>", "..", "+ -", "* / // %", "", "^")
_PRECEDENCE = {operator: level for level, row in enumerate(_LEVELS) for operator in row.split()}
_UNARY_LEVEL = _LEVELS.index("")
_BLOCK_ENDS = ("", "end", "else", "elseif", "until")


class Chunk:
    """The functions of a file, and what they assign."""

    def __init__(self, outline: Outline) -> None:
        self.bodies: list[Body] = []
        self.changing_globals: set[str] = set()
        """The globals that a function assigns, whose values therefore change as the game runs."""
        self.assigned_fields: set[str] = set()
        """The keys that a function assigns, as in `a.key = 1` and `function a:key()`."""
        self.assigned_functions: set[str] = set()
        """Those of `assigned_fields` whose new value may be a function."""
        self._outline, self._at, self._functions = outline, 0, 0
        self._scopes: list[dict[str, Local]] = []
        self._block()

    @property
    def _word(self) -> str:
        return self._outline.word(self._at)

    def _next(self) -> str:
        self._at += 1
        return self._outline.word(self._at - 1)

    def _take(self, word: str) -> bool:
        """Step over the next token if it is `word`, and return whether it was."""
        found = self._word == word
        self._at += found
        return found

    def _block(self, names: list[Local] | None = None) -> list[Statement]:
        """Parse up to the word that ends a block. `names` are its parameters or loop variables."""
        self._scopes.append({local.name: local for local in names or ()})
        statements: list[Statement] = []
        while self._word not in _BLOCK_ENDS:
            statements += self._statement()
        if self._take("until"):  # its test sees the block's variables
            statements.append(Branches([(self._expression(), [])]))
        else:
            self._at += 1
        self._scopes.pop()
        return statements

    def _statement(self) -> list[Statement]:
        match self._next():
            case ";":
                return []
            case "::":
                self._at += 2
                return []
            case "break" | "goto" as word:
                self._at += word == "goto"
                return [Leave(None)]
            case "return":
                return [Leave([] if self._word in (*_BLOCK_ENDS, ";") else self._expressions())]
            case "do" | "repeat":
                return self._block()
            case "if" | "while":
                return [self._branches()]
            case "for":
                return self._for()
            case "local":
                return [self._local()]
            case "function":
                return [self._named_function()]
        self._at -= 1
        targets = self._expressions()
        return [self._assign(targets, self._expressions())] if self._take("=") else [*targets]

    def _branches(self) -> Branches:
        made, word = Branches([]), ""
        while word != "end":
            test = None if word == "else" else self._expression()
            self._at += test is not None  # `then` or `do`
            made.blocks.append((test, self._block()))
            word = self._outline.word(self._at - 1) or "end"
        return made

    def _for(self) -> list[Statement]:
        names = self._names()
        is_range, values = self._next() == "=", self._expressions()
        self._at += 1
        # The first variable is a number or a key, and is not followed.
        head = Operation("for", values) if is_range else Operation("in", values[:1])
        return [Declare(names, [Literal("nil"), head]), Branches([(None, self._block(names))])]

    def _local(self) -> Declare:
        if self._take("function"):
            local = self._scopes[-1][self._word] = Local(self._word)
            return Declare([local], [self._body(self._at - 1, self._next())])
        names = self._names()
        values = self._expressions() if self._take("=") else []
        self._scopes[-1] |= {local.name: local for local in names}
        return Declare(names, values)

    def _names(self) -> list[Local]:
        names: list[Local] = []
        while not names or self._take(","):
            names.append(Local(self._next()))
            self._at += 3 * (self._word == "<")  # `<const>`
        return names

    def _named_function(self) -> Assign:
        first, name, is_method = self._at - 1, self._next(), False
        target: Expression = self._name(name)
        while self._word in (".", ":"):
            is_method, name = self._next() == ":", self._next()
            target = Index(self._at - 1, target, Literal("", name))
        return self._assign([target], [self._body(first, name, is_method)])

    def _assign(self, targets: list[Expression], values: list[Expression]) -> Assign:
        for target, value in zip_longest(targets, values) if self._functions else ():
            match target:
                case Name(_, Local() as local):
                    local.is_reassigned = True
                case Name(text):
                    self.changing_globals.add(text)
                case Index(key=Literal(text=str(key))):
                    self.assigned_fields.add(key)
                    if _may_be_function(value):
                        self.assigned_functions.add(key)
        return Assign(targets, values)

    def _body(self, first: int, name: str, is_method: bool = False) -> Body:
        body, closer = Body(first, name, is_nested=len(self._scopes) > 1), self._outline.closer(self._at)
        names = ["self"] * is_method + [self._outline.word(i) for i in range(self._at + 1, closer, 2)]
        body.parameters = [Local(each) for each in names if each != "..."]
        self._at, self._functions = closer + 1, self._functions + 1
        body.statements = self._block(body.parameters)
        body.last, self._functions = self._at - 1, self._functions - 1
        self.bodies.append(body)
        return body

    def _name(self, text: str) -> Name:
        return Name(text, next((scope[text] for scope in reversed(self._scopes) if text in scope), None))

    def _expressions(self) -> list[Expression]:
        found = [self._expression()]
        while self._take(","):
            found.append(self._expression())
        return found

    def _expression(self, lowest: int = 0) -> Expression:
        """Parse an expression whose operators have at least the precedence `lowest`."""
        if self._word in ("not", "-", "#", "~"):
            left: Expression = Operation(self._next(), [self._expression(_UNARY_LEVEL)])
        else:
            left = self._operand()
        while (level := _PRECEDENCE.get(self._word, -1)) >= lowest:
            operator = self._next()
            left = Operation(operator, [left, self._expression(level + (operator not in ("..", "^")))])
        return left

    def _operand(self) -> Expression:
        at, kind, word = self._at, self._outline.tokens[self._at].kind, self._next()
        if word == "function":
            return self._body(at, self._outline.word(at - 2) if self._outline.word(at - 1) == "=" else "")
        if word == "{":
            return self._table()
        if word == "(":
            return self._suffixed(Operation("(", [self._closed()]))
        if kind == "name":
            return self._suffixed(self._name(word))
        return Literal("", unquote(word)) if kind == "string" else Literal(word)

    def _closed(self) -> Expression:
        """Parse an expression and the bracket after it."""
        inner = self._expression()
        self._at += 1
        return inner

    def _suffixed(self, target: Expression) -> Expression:
        while self._word:
            at = self._at
            if self._take("."):
                target = Index(at + 1, target, Literal("", self._next()))
            elif self._take("["):
                target = Index(at + 1, target, self._closed())
            elif self._take(":"):
                target = Call(at + 1, target, self._next(), self._arguments())
            elif self._word in ("(", "{") or self._outline.tokens[at].kind == "string":
                token = target.token if isinstance(target, Index) else at - 1
                target = Call(token, target, None, self._arguments())
            else:
                break
        return target

    def _arguments(self) -> list[Expression]:
        if not self._take("("):
            return [self._operand()]
        arguments = [] if self._word == ")" else self._expressions()
        self._at += 1
        return arguments

    def _table(self) -> Table:
        made = Table([])
        while not self._take("}"):
            key: Expression | None = None
            if self._take("["):
                key = self._closed()
            elif self._outline.word(self._at + 1) == "=":
                key = Literal("", self._next())
            self._take("=")
            made.entries.append((key, self._expression()))
            self._at += self._word in (",", ";")
        return made


def _may_be_function(value: Expression | None) -> bool:
    if isinstance(value, Operation):
        return value.operator in ("and", "or", "(")
    return value.word == "..." if isinstance(value, Literal) else not isinstance(value, Table)
