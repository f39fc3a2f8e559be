"""A Lua state in which scripts run within limits, and reach only what a host function answers."""

import logging
import re
import threading
from collections.abc import Callable, Container, Hashable, Iterable, Mapping, Sequence
from importlib.resources import files
from typing import Any, NamedTuple

from sprue.core import limits
from sprue.core.diagnostics import Diagnostic, Source
from sprue.core.errors import ContentError, LimitError, MissingLibraryError, SprueError
from sprue.core.excerpts import with_excerpts
from sprue.core.printable import printable, visible
from sprue.core.suggest import nearest
from sprue.entities.lua.marshal import CONSTRUCTORS, Function, Marshaller
from sprue.entities.lua.syntax import Key

Host = Callable[[str, Any, list[Any]], Any]
"""Answers a request, given its name, the handle of the proxy that it was made on, and its arguments."""

_log = logging.getLogger("sprue")

_POSITION = re.compile(r"^(?:sandbox:\d+|(\d+):(\d+)): ")
_FORBIDDEN = re.compile(
    r"nil value \((?:\w+ '(io|os|require|package|load|loadfile|loadstring|dofile|debug|python|x?pcall"
    r"|coroutine|[gs]etmetatable|rawset|collectgarbage)'"
    r"|(?:field|method) '(find|g?match|gsub|dump|move|randomseed)')\)"
)
_WHY_FORBIDDEN = {
    **dict.fromkeys(
        ("find", "match", "gmatch", "gsub"), "pattern matching cannot be interrupted; use string.sub and =="
    ),
    **dict.fromkeys(
        ("pcall", "xpcall"), "a script could catch the error that stops it; test with :has first"
    ),
    "move": "it cannot be interrupted; write a loop",
    "randomseed": "math.random draws from the Entity's seed",
}
_CONTAINED = "they run contained, without files, the operating system or Python"
_SYNTAX_HINTS = {
    "near '<\\226>'": "Lua takes only straight quotes and plain hyphens",
    "near '<\\": "outside strings and comments, Lua takes only ASCII",
    "invalid escape sequence": "a backslash starts an escape in Lua; write paths with /",
}
_LIMITS = {
    "steps": (limits.LUA_INSTRUCTIONS, "look for a loop that never ends"),
    "seconds": (limits.LUA_SECONDS, "look for a loop that never ends"),
    "memory": (limits.LUA_CALL_BYTES, f"all scripts together may hold {limits.LUA_BYTES.most:,} bytes"),
}


class Definition(NamedTuple):
    """What Lua knows of the text of a function."""

    path: str
    last_line: int
    address: str
    """Tells the function from every other that is alive."""
    parameters: list[str]


class Sandbox:
    """Runs scripts. One that fails raises a `ContentError` with its file and line, and harms no other."""

    def __init__(self, read: Callable[[str], bytes]) -> None:
        """Start a Lua state. `read` gives the bytes of a script's file, to quote the line that failed."""
        try:
            from lupa import lua54
        except ImportError as error:
            raise MissingLibraryError.of("running Lua", "lupa", "lua") from error
        self._read = read
        self._lua = lua54.LuaRuntime(
            encoding=None,
            register_eval=False,
            register_builtins=False,
            attribute_filter=_deny,
            unpack_returned_tuples=True,
            max_memory=0,
        )
        offered = self._lua.execute(
            files(__package__).joinpath("sandbox.lua").read_bytes(),
            self._answer,
            self._lua.set_max_memory,
            limits.LUA_INSTRUCTIONS.most,
            limits.LUA_SECONDS.most,
            limits.LUA_BYTES.most,
            limits.LUA_CALL_BYTES.most,
            name=b"=sandbox",
        )
        self._run, self._take, self._where, self._skip_time, self._definition, *offered = offered
        self._captured, self._captured_keys, self._compile, self._class, self._proxy, constructors = offered
        self._marshaller = Marshaller(constructors, lua54.lua_type, self._lua.table_from)
        self._scripts: list[str] = []
        self._hosts: list[Host] = []
        self._classes: dict[Hashable, object] = {}
        self._requests: set[str] = set()
        self._passing: BaseException | None = None
        self._prints = 0
        self._lock = threading.RLock()
        self.calls = 0
        """How many calls into Lua have been made."""

    @property
    def bytes_used(self) -> int:
        """The memory that Lua holds, garbage included."""
        return int(self._lua.get_memory_used())

    def compile(self, text: str, path: str, fields: Mapping[str, Iterable[int]] | None = None) -> Function:
        """Compile a file's text to a function with globals of its own.

        A proxy's call that is named in `fields`, and not reserved, is seen only on the lines given there.
        """
        with self._lock:
            self._scripts.append(path)
            lines = {name: dict.fromkeys(numbers, True) for name, numbers in (fields or {}).items()}
            chunk, message = self._compile(
                text.encode(), len(self._scripts) - 1, self._marshaller.to_lua(lines)
            )
        if not chunk:
            source, text = self._located(message, Source(path))
            hint = next((hint for sign, hint in _SYNTAX_HINTS.items() if sign in text), "")
            raise self._error("lua-syntax", source, text, hint)
        return Function(chunk)

    def call(
        self,
        host: Host,
        function: Function,
        arguments: Sequence[Any] = (),
        fresh: bool = True,
        wanted: bool = False,
    ) -> Any:
        """Run a function, and return a copy of its result if that is `wanted`.

        A call that is not `fresh` has only the time and the bytes to copy that the last call left.
        """
        with self._lock:
            if len(self._hosts) >= limits.LUA_DEPTH.most:
                limit = limits.LUA_DEPTH
                message = f"the script was stopped at the limit of {limit.most} {limit.what}"
                raise LimitError(message, "look for a Model whose on_spawn attaches that Model again")
            fresh = fresh and not self._hosts
            if fresh:
                self._marshaller.reset()
                self._prints = 0
            self.calls += 1
            self._hosts.append(host)
            try:
                outcome = self._run(fresh, function.lua, *map(self._marshaller.to_lua, arguments))
            finally:
                self._hosts.pop()
            if not outcome[0]:
                raise self._failure(*outcome[1:])
            return self._marshaller.to_python(outcome[1]) if wanted else None

    def where(self) -> Source:
        """Return the line of the script whose request is being answered."""
        return self._source(*self._where())

    def definition(self, function: Function) -> Definition | str:
        """Return where a script's function is written, or the name of a built-in one."""
        with self._lock:
            found = self._definition(function.lua)
        if isinstance(found, bytes):
            return found.decode()
        script, line, address, parameters = found
        return Definition(
            self._source(script, line).file, line, address.decode(), parameters.decode().split()
        )

    def captured(self, function: Function, keys: Sequence[Key]) -> str | Function | bool:
        """Return the string or function that a function has captured, or else whether it is a table.

        `keys` are the variable's name, and then those of fields. Globals are fields of "_ENV".
        """
        with self._lock:
            value = self._captured(function.lua, *map(self._marshaller.to_lua, keys))
        if isinstance(value, bytes):
            return value.decode(errors="surrogateescape")
        return value if isinstance(value, bool) else Function(value)

    def captured_keys(self, function: Function, keys: Sequence[Key]) -> list[Key]:
        """Return the sorted keys of a table that `captured` has found, or none if it has more than 64."""
        with self._lock:
            found = self._captured_keys(function.lua, *map(self._marshaller.to_lua, keys))
            return [self._marshaller.to_python(found[index + 1]) for index in range(len(found))]

    def skip_time(self) -> None:
        """Leave the time that the present answer has taken out of the running script's budget."""
        self._skip_time()

    def diagnostic(self, code: str, source: Source, message: str, hint: str) -> Diagnostic:
        """Return an error in a script, with its line quoted."""
        return with_excerpts([Diagnostic("error", code, source, message, hint)], self._read)[0]

    def proxy_class(
        self, key: Hashable, requests: Iterable[str], reserved: Container[str], own: Mapping[str, Function]
    ) -> object:
        """Return the metatable for proxies of one kind, which is made once for each `key`.

        Its methods are `requests`, which go to the host, and `own`, which are written in Lua.
        """
        if key not in self._classes:
            asked = {request: request in reserved for request in requests}
            self._requests |= set(asked)
            named = {name: function.lua for name, function in own.items()}
            self._classes[key] = self._class(*map(self._marshaller.to_lua, (asked, named)))
        return self._classes[key]

    def make_proxy(self, of_class: object, handle: int, name: str) -> object:
        """Return the table that a script holds in place of a Python object, which has only a handle."""
        return self._proxy(of_class, handle, name.encode())

    def _answer(self) -> tuple[bool, Any]:
        try:
            request, handle, *arguments = self._take()
            given = [*map(self._marshaller.to_python, arguments)]
            if request == b"print":
                self._print(*given)
                return True, None
            return True, self._marshaller.to_lua(self._hosts[-1](request.decode(), handle, given))
        except BaseException as error:  # Lua is given no Python object; `_failure` takes it up again
            self._passing = error
            return False, b""

    def _print(self, text: str) -> None:
        self._prints += 1
        if self._prints <= limits.LUA_PRINTS.most:
            last = " (the rest is not shown)" if self._prints == limits.LUA_PRINTS.most else ""
            _log.info("%s", printable(f"{self.where()}: {visible(text, ' ')}{last}"))

    def _failure(self, cause: bytes, message: bytes, script: bytes, line: int) -> BaseException:
        passing, self._passing = self._passing, None
        source = self._source(script, line)
        if isinstance(passing, SprueError) and not isinstance(passing, ContentError):
            code = "lua-limit" if isinstance(passing, LimitError) else "lua-error"
            text, hint = passing.message, passing.hint
        elif passing:
            return passing
        elif cause != b"error":
            limit, hint = _LIMITS[cause.decode()]
            code, text = "lua-limit", f"the script was stopped at the limit of {limit.most:,} {limit.what}"
        else:
            source, text = self._located(message, source)
            code, hint = "lua-error", _hint(text, self._requests)
            if reached := _FORBIDDEN.search(text):
                name = reached[1] or reached[2]
                code, text = "lua-forbidden", f"{name!r} is not available to scripts"
                hint = _WHY_FORBIDDEN.get(name, _CONTAINED)
        return self._error(code, source, text, hint)

    def _error(self, code: str, source: Source, message: str, hint: str) -> ContentError:
        return ContentError([self.diagnostic(code, source, message, hint)])

    def _source(self, script: bytes, line: int) -> Source:
        if script[:1] == b"@":
            return Source(self._scripts[int(script[1:])], max(line, 0))
        return Source("(a built-in function)")

    def _located(self, message: bytes, fallback: Source) -> tuple[Source, str]:
        """Split a Lua error message into its position and its text."""
        text = visible(message.decode(errors="replace"), " ")
        found = _POSITION.match(text)
        if found and found[1] and int(found[1]) < len(self._scripts):
            fallback = Source(self._scripts[int(found[1])], int(found[2]))
        return fallback, text[found.end() :] if found else text


def _hint(message: str, requests: Container[str]) -> str:
    """Return advice for one of Lua's own errors, or "". `requests` are the calls that proxies have."""
    field = re.search(r"a (?:nil|function) value \(field '(\w+)'\)", message)
    if field and field[1] in requests:
        return f"on an Entity or a part, {field[1]} is a call: write :{field[1]}()"
    found = re.search(r"call a nil value \((global|method) '(\w+)'\)", message)
    if found and found[1] == "method":
        return "check its spelling, and that the part's Model has it in `functions`"
    return nearest(found[2], ["Model", "Object", *CONSTRUCTORS]) if found else ""


def _deny(_object: object, _name: object, _setting: bool) -> None:
    raise AttributeError("scripts cannot reach Python")
