"""The encoding of VRML 97 (.wrl) and Classic X3D (.x3dv). A value's kind is told from how it looks."""

import re
from collections.abc import Iterator
from pathlib import Path

from ...base.errors import InputError
from .nodes import QUOTED, Budget, Is, Proto, ProtoScope, Use, Value, X3dNode, check_depth, new_node, unescape

_TOKEN = re.compile(
    r"(?P<gap>(?:[\s,]++|#/\*.*?(?:\*/#|\Z)|#[^\n]*+)++)"
    r"|(?P<numbers>(?:(?:[-+\d]|\.\d)[\w.+-]*+[\s,]*+)++)"  # a whole run is one token, for speed
    rf"|(?P<string>{QUOTED.pattern})"
    r'|(?P<word>[^\s,#"\[\]{}.]++)'
    r"|(?P<mark>.)",
    re.DOTALL,
)
_WITH_VALUE = ("field", "exposedField", "initializeOnly", "inputOutput")
_DECLARING = (*_WITH_VALUE, "eventIn", "eventOut", "inputOnly", "outputOnly")
_FLAGS = ("TRUE", "FALSE", "true", "false")


def read_classic(text: str, path: Path, budget: Budget) -> ProtoScope:
    scope = ProtoScope()
    _Parser(text.replace("\r\n", "\n").replace("\r", "\n"), path, budget).statements(scope, "", 0)
    return scope


class _Parser:
    def __init__(self, text: str, path: Path, budget: Budget) -> None:
        self._path, self._budget, self._line = path, budget, 1
        self._tokens = self._scan(text)
        self._kind, self._text = next(self._tokens, ("end", ""))

    def _scan(self, text: str) -> Iterator[tuple[str, str]]:
        for match in _TOKEN.finditer(text):
            if match.lastgroup != "gap":
                self._budget.spend("words")
                yield match.lastgroup or "", match[0]
            self._line += match[0].count("\n")

    @property
    def _where(self) -> str:
        return f"{self._path}:{self._line}"

    def _next(self) -> str:
        text = self._text
        self._kind, self._text = next(self._tokens, ("end", ""))
        return text

    def _took(self, text: str) -> bool:
        return self._text == text and bool(self._next())

    def _expect(self, wanted: str) -> str:
        """A mark, or a kind of token."""
        if (self._kind if wanted.isalpha() else self._text) != wanted:
            found = f"{self._text.strip()[:30]!r} is written" if self._text else "the file ends"
            what = {"word": "a name", "string": "text in quotes", "numbers": "a number"}.get(wanted, f"'{wanted}'")
            raise InputError(f"{self._where}: {found} where {what} should be. Correct it, or export the file again.")
        return self._next()

    def statements(self, scope: ProtoScope, end: str, depth: int) -> None:
        while self._text != end:
            if not self._declaration(scope, depth):
                scope.roots += self._node(scope, depth)
        self._next()

    def _declaration(self, scope: ProtoScope, depth: int) -> bool:
        """Read one if it comes next: anything but a node or a field."""
        if self._took("ROUTE"):
            start, _ = self._port(scope), self._expect("word")
            scope.routes.append((*start, *self._port(scope)))
        elif self._text in ("PROTO", "EXTERNPROTO"):
            self._proto(scope, depth + 1)
        elif self._took("UNIT"):
            category, _ = self._expect("word"), self._expect("word")
            scope.units[category] = self._expect("numbers")
        elif self._took("META"):
            self._expect("string"), self._expect("string")
        elif self._text in ("PROFILE", "COMPONENT", "IMPORT", "EXPORT"):
            self._next(), self._next()
            while self._kind == "numbers" or self._text in (".", "AS", ":"):
                if self._next() in (".", "AS"):
                    self._expect("word")
        else:
            return False
        return True

    def _port(self, scope: ProtoScope) -> tuple[X3dNode | Use, str]:
        node, _ = scope.use(self._expect("word"), self._where), self._expect(".")
        return node, self._expect("word")

    def _proto(self, scope: ProtoScope, depth: int) -> None:
        check_depth(depth, self._where)
        is_here, name, proto = self._next() == "PROTO", self._expect("word"), Proto({}, ProtoScope(outer=scope))
        self._expect("[")
        while not self._took("]"):
            has_value, _, field = self._expect("word") in _WITH_VALUE, self._expect("word"), self._expect("word")
            has_value = is_here and has_value and self._text not in (*_DECLARING, "]")
            proto.interface[field] = self._value(proto.body, depth) if has_value else ""
        if is_here:
            self._expect("{")
            self.statements(proto.body, "}", depth)
        else:
            self._value(scope, depth)  # where it is; we know H-Anim's by their names
        scope.protos[name] = proto

    def _node(self, scope: ProtoScope, depth: int) -> list[X3dNode | Use]:
        where = self._where
        check_depth(depth, where)
        if self._took("NULL"):
            return []
        if self._took("USE"):
            return [scope.use(self._expect("word"), where)]
        name = self._expect("word") if self._took("DEF") else ""
        node = new_node(self._expect("word"), where, name, scope)
        self._budget.spend("nodes")
        self._expect("{")
        while not self._took("}"):
            if self._declaration(scope, depth):
                continue
            field = self._expect("word")
            if field in _DECLARING:  # a Script's or a shader's own
                has_value, _, field = field in _WITH_VALUE, self._expect("word"), self._expect("word")
                if not has_value and self._text != "IS":
                    continue
            node.fields[field] = Is(self._expect("word")) if self._took("IS") else self._value(scope, depth + 1)
        return [node]

    def _value(self, scope: ProtoScope, depth: int) -> Value:
        is_list, words = self._took("["), []
        if self._kind == "string":
            while self._kind == "string":
                words.append(unescape(self._next()[1:-1]))
            value: Value = tuple(words)
        elif self._kind == "numbers" or self._text in _FLAGS:
            while self._kind == "numbers" or self._text in _FLAGS:
                words.append(self._next())
            value = " ".join(words)
        else:
            value = [] if is_list else self._node(scope, depth)
            while is_list and self._text != "]":
                if not self._declaration(scope, depth):
                    value += self._node(scope, depth)
        if is_list:
            self._expect("]")
        return value
