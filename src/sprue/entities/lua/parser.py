"""Turns a syntax tree into the nodes that the tracer follows, and binds each name to its variable."""

from itertools import zip_longest

from tree_sitter import Node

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
from sprue.entities.lua.syntax import Outline, parts_of

_INDEXES = ("dot_index_expression", "method_index_expression", "bracket_index_expression")
_CHAINED = ("binary_expression", "function_call", *_INDEXES)
"""The nodes that continue their first child. Lua sets no limit on the length of such a chain."""


class Chunk:
    """The functions of a file, and what they assign. A file that the grammar cannot read has none."""

    def __init__(self, outline: Outline) -> None:
        self.bodies: list[Body] = []
        self.changing_globals: set[str] = set()
        """The globals that a function assigns, whose values therefore change as the game runs."""
        self.assigned_fields: set[str] = set()
        """The keys that a function assigns, as in `a.key = 1` and `function a:key()`."""
        self.assigned_functions: set[str] = set()
        """Those of `assigned_fields` whose new value may be a function."""
        self._outline, self._functions = outline, 0
        self._scopes: list[dict[str, Local]] = []
        if outline.error is None:
            self._block(outline.root)

    def _token(self, node: Node) -> int:
        return self._outline.span(node)[0]

    def _text(self, node: Node) -> str:
        return self._outline.text[node.start_byte : node.end_byte]

    def _block(
        self, block: Node | None, names: list[Local] | None = None, until: Node | None = None
    ) -> list[Statement]:
        """Read a block. `names` are its parameters or loop variables, and `until` sees its variables."""
        self._scopes.append({local.name: local for local in names or ()})
        statements: list[Statement] = []
        for node in parts_of(block):
            statements += self._statement(node)
        if until:
            statements.append(Branches([(self._expression(until), [])]))
        self._scopes.pop()
        return statements

    def _statement(self, node: Node) -> list[Statement]:
        field, parts = node.child_by_field_name, parts_of(node)
        match node.type:
            case "break_statement" | "goto_statement":
                return [Leave(None)]
            case "return_statement":
                return [Leave(self._expressions(parts[0]) if parts else [])]
            case "do_statement" | "repeat_statement":
                return self._block(field("body"), until=field("condition"))
            case "if_statement" | "while_statement":
                clauses = [node, *node.children_by_field_name("alternative")]
                return [Branches([self._branch(clause) for clause in clauses])]
            case "for_statement":
                return self._for(parts[0], field("body"))
            case "variable_declaration":
                return [self._local(parts[0])]
            case "function_declaration":
                return [self._named_function(node, parts[0])]
            case "assignment_statement":
                return [self._assign(self._expressions(parts[0]), self._expressions(parts[1]))]
            case "function_call":
                return [self._expression(node)]
        return []

    def _branch(self, clause: Node) -> tuple[Expression | None, list[Statement]]:
        test = clause.child_by_field_name("condition")
        block = next((part for part in parts_of(clause) if part.type == "block"), None)
        return self._expression(test) if test else None, self._block(block)

    def _for(self, clause: Node, block: Node | None) -> list[Statement]:
        variables, *rest = parts_of(clause)
        if clause.type == "for_numeric_clause":
            names, head = [Local(self._text(variables))], Operation("for", [*map(self._expression, rest)])
        else:
            names, head = self._locals(variables), Operation("in", self._expressions(rest[0])[:1])
        # The first variable is a number or a key, and is not followed.
        return [Declare(names, [Literal("nil"), head]), Branches([(None, self._block(block, names))])]

    def _local(self, node: Node) -> Declare:
        variables, given = parts_of(node) if node.type == "assignment_statement" else (node, None)
        names, values = self._locals(variables), self._expressions(given)
        self._scopes[-1] |= {local.name: local for local in names}
        return Declare(names, values)

    def _locals(self, names: Node | None) -> list[Local]:
        return [Local(self._text(name)) for name in parts_of(names) if name.type == "identifier"]

    def _named_function(self, node: Node, named: Node) -> Declare | Assign:
        first, last = self._outline.span(named)
        name = self._outline.word(last)
        if self._outline.word(self._token(node)) == "local":
            local = self._scopes[-1][name] = Local(name)
            return Declare([local], [self._body(node, first - 1, name)])
        is_method = named.type == "method_index_expression"
        return self._assign([self._expression(named)], [self._body(node, first - 1, name, is_method)])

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

    def _body(self, node: Node, first: int, name: str, is_method: bool = False) -> Body:
        body = Body(first, name, is_nested=len(self._scopes) > 1, last=self._outline.span(node)[1])
        body.parameters = [Local("self")] * is_method + self._locals(node.child_by_field_name("parameters"))
        self._functions += 1
        body.statements = self._block(node.child_by_field_name("body"), body.parameters)
        self._functions -= 1
        self.bodies.append(body)
        return body

    def _expressions(self, listed: Node | None) -> list[Expression]:
        return [*map(self._expression, parts_of(listed))]

    def _expression(self, node: Node) -> Expression:
        chain = []
        while node.type in _CHAINED:
            first, second = parts_of(node)
            chain.append((node, first, second))
            node = first
        made = self._operand(node)
        for link, first, second in reversed(chain):
            last = self._outline.span(first)[1]
            if link.type == "binary_expression":
                made = Operation(self._outline.word(last + 1), [made, self._expression(second)])
            elif link.type == "bracket_index_expression":
                made = Index(last + 2, made, self._expression(second))
            elif link.type in _INDEXES:
                made = Index(last + 2, made, Literal("", self._text(second)))
            elif first.type == "method_index_expression" and isinstance(made, Index):
                made = Call(last, made.target, self._outline.word(last), self._expressions(second))
            else:
                made = Call(
                    made.token if isinstance(made, Index) else last, made, None, self._expressions(second)
                )
        return made

    def _operand(self, node: Node) -> Expression:
        at, word = self._token(node), self._outline.word
        match node.type:
            case "function_definition":
                return self._body(node, at, word(at - 2) if word(at - 1) == "=" else "")
            case "table_constructor":
                return Table([*map(self._entry, parts_of(node))])
            case "parenthesized_expression" | "unary_expression":
                return Operation(word(at), self._expressions(node))
            case "identifier":
                scopes = (scope for scope in reversed(self._scopes) if word(at) in scope)
                return Name(word(at), next((scope[word(at)] for scope in scopes), None))
            case "string":
                return Literal("", unquote(word(at)))
        return Literal(word(at))

    def _entry(self, node: Node) -> tuple[Expression | None, Expression]:
        *keys, value = parts_of(node)
        if not keys:
            return None, self._expression(value)
        is_computed = self._outline.word(self._token(node)) == "["
        key = self._expression(keys[0]) if is_computed else Literal("", self._text(keys[0]))
        return key, self._expression(value)


def _may_be_function(value: Expression | None) -> bool:
    if isinstance(value, Operation):
        return value.operator in ("and", "or", "(")
    return value.word == "..." if isinstance(value, Literal) else not isinstance(value, Table)
