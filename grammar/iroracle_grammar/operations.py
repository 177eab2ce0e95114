"""Code as values. An operation keeps every piece as it was written, so it can be printed again."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypeAlias

from iroracle_grammar.names import plain_name
from iroracle_grammar.numbers import parse_integer
from iroracle_grammar.strings import unescape
from iroracle_grammar.types import ELLIPSIS, VOID, Type, function_of

CALLS = ("call", "invoke", "callbr")
CASTS = frozenset(
    {"trunc", "zext", "sext", "fptrunc", "fpext", "fptoui", "fptosi", "uitofp", "sitofp"}
    | {"ptrtoint", "ptrtoaddr", "inttoptr", "bitcast", "addrspacecast"}
)
AGGREGATES = {"array": "[%s]", "vector": "<%s>", "struct": "{ %s }", "packed_struct": "<{ %s }>"}
"""The kinds of constant that list their elements, with their brackets."""
_CONVENTION = re.compile(r"\w*cc|\w+_pcs|(?:amdgpu|ptx|spir)_\w+", re.ASCII)
_NUMBERED_CONVENTIONS = {"cc0": "ccc", "cc8": "fastcc", "cc9": "coldcc"}
_TAKE_A_STRING = ("section", "partition", "gc")


class Word(NamedTuple):
    """A flag, attribute or other keyword. A string attribute's name keeps its quotes."""

    name: str
    rest: str = ""
    """As written, such as ` 8`, `(8)` or `="v"`."""
    type: Type | None = None
    """Of `byval` and its like."""

    @property
    def text(self) -> str:
        return f"{self.name}({self.type.typed})" if self.type else self.name + self.rest

    @property
    def key(self) -> str | None:
        """Of a string attribute."""
        return unescape(self.name[1:-1]) if self.name[0] == '"' else None

    @property
    def string(self) -> str | None:
        """The value of a string attribute. None if what follows `=` is not a string."""
        return unescape(self.rest[2:-1]) if self.rest[:2] in ("", '="') else None


class Value(NamedTuple):
    kind: str
    """`local`, `global`, `expression`, `tuple`, `wrapped`, `block_address`, `metadata`, `absent`,
    one of AGGREGATES, or a terminal of the grammar in lower case, such as `integer`."""
    text: str = ""
    parts: tuple[Operand, ...] = ()
    operation: Operation | None = None

    @property
    def name(self) -> str | None:
        """Of a local or a global, whose `text` is its symbol."""
        return plain_name(self.text[1:]) if self.kind in ("local", "global") else None

    def __str__(self) -> str:
        if self.operation:
            return join_expression(self.text, map(_printed, self.operation.pieces))
        listed = ", ".join(map(str, self.parts))
        if self.kind in AGGREGATES:
            return AGGREGATES[self.kind] % listed
        if self.kind == "block_address":
            return f"blockaddress({self.text}, {listed})"
        return f"!{{{listed}}}" if self.kind == "tuple" else f"{self.text} {listed}".strip()


class Operand(NamedTuple):
    """Also a parameter, whose value is its name, and an element of a constant or node."""

    type: Type
    value: Value
    words: tuple[Word, ...] = ()
    is_bare: bool = False
    """Its type is not written before it."""

    @property
    def types(self) -> list[Type]:
        """Its own, and those of its attributes."""
        return [self.type, *(each.type for each in self.words if each.type)]

    @property
    def local(self) -> str | None:
        """The name of the parameter or instruction that it is."""
        return self.value.name if self.value.kind == "local" else None

    @property
    def constant(self) -> int | None:
        """The integer that it is, or that is in its first lane."""
        value = self.value
        lanes = value.operation.operands if value.operation and value.text == "splat" else ()
        value = next((each.value for each in lanes or value.parts), value)
        if value.text == "zeroinitializer":
            return 0
        return parse_integer(value.text) if value.kind == "integer" else None

    def __str__(self) -> str:
        """Without its attributes."""
        return str(self.value) if self.is_bare else f"{self.type.typed} {self.value}".rstrip()


class Attachment(NamedTuple):
    """As it is written. `Statement.attachments` has the nodes themselves."""

    kind: str
    node: Value

    def __str__(self) -> str:
        return f"!{self.kind} {self.node}"


Piece: TypeAlias = str | Word | Type | Operand | Attachment


class Operation(NamedTuple):
    """An instruction or constant expression. Also a global, the head of a function, an attribute
    group or the definition of a plain node."""

    opcode: str
    pieces: tuple[Piece, ...]
    """What follows the opcode. Text is punctuation, an index, or a bundle's tag."""
    type: Type
    """The one that stands without a value, such as what is loaded or returned; or void."""
    operands: tuple[Operand, ...]
    """A call's start with the callee."""
    name: str = ""
    """Of the result, global or function, with its sigil."""
    prefix: str = ""
    """Such as `tail `."""
    flaw: str | None = None
    """Why LLVM cannot parse it. Only `Statement.unchecked_operation` gives one that has a flaw."""

    @classmethod
    def of(
        cls, opcode: str, pieces: Iterable[Piece], name: str = "", prefix: str = ""
    ) -> Operation:
        pieces = tuple(pieces)
        type_ = next((each for each in pieces if isinstance(each, Type)), VOID)
        operands = tuple(each for each in pieces if isinstance(each, Operand))
        return cls(opcode, pieces, type_, operands, name, prefix)

    def with_pieces(self, pieces: Iterable[Piece]) -> Operation:
        made = Operation.of(self.opcode, pieces, self.name, self.prefix)
        return made._replace(flaw=self.flaw) if self.flaw else made

    @property
    def words(self) -> list[Word]:
        return [each for each in self.pieces if isinstance(each, Word)]

    @property
    def types(self) -> list[Type]:
        """Its own, and those of its attributes."""
        return [self.type, *(each.type for each in self.words if each.type)]

    @property
    def parameters(self) -> list[str]:
        """The names of a function's parameters. One that has none gets its number."""
        names, number = [], 0
        for each in self.arguments:
            names.append(name := each.value.text or f"%{number}")
            number = int(name[1:20]) + 1 if name[1:].isdecimal() else number
        return names

    def word(self, name: str) -> Word | None:
        return next((each for each in self.words if each.name == name), None)

    @property
    def address_space(self) -> int:
        written = self.word("addrspace")
        digits = written.rest.strip("() \t\r\n") if written else ""
        return int(digits[:9]) if digits.isdecimal() else 0

    @property
    def indices(self) -> list[int]:
        """Of `extractvalue` and `insertvalue`."""
        return [int(each[:20]) for each in self.pieces if isinstance(each, str) and each.isdigit()]

    @property
    def arguments(self) -> list[Operand]:
        """Of a call; or the parameters of a function."""
        return [each for each in self._in_parentheses if isinstance(each, Operand)]

    @property
    def callee(self) -> Value:
        return self.operands[0].value

    @property
    def after_arguments(self) -> tuple[Piece, ...]:
        return self.pieces[self.pieces.index(")") + 1 :]

    @property
    def attributes(self) -> list[Word]:
        """The words after the arguments of a call or function, less the name of a section or gc."""
        words = [each for each in self.after_arguments if isinstance(each, Word)]
        pairs = zip([Word(""), *words], words, strict=False)
        return [each for before, each in pairs if before.name not in _TAKE_A_STRING]

    @property
    def convention(self) -> str:
        """The calling convention of a call or function."""
        stated = (each for each in self.result_words if _CONVENTION.fullmatch(each.name))
        name = next((each.text.replace(" ", "") for each in stated), "ccc")
        return _NUMBERED_CONVENTIONS.get(name, name)

    @property
    def result_words(self) -> list[Word]:
        """All that stand before the result type of a call or function."""
        before = self.pieces[: self.pieces.index(self.type)]
        return [each for each in before if isinstance(each, Word)]

    @property
    def signature(self) -> Type:
        """The function type of a call or function."""
        if self.type.kind == "function":
            return self.type
        is_variadic = self.opcode not in CALLS and "..." in self._in_parentheses
        parameters = [each.type for each in self.arguments] + [ELLIPSIS] * is_variadic
        return function_of(self.type, *parameters)

    @property
    def value_type(self) -> Type:
        """Of a global or function."""
        if self.opcode in ("define", "declare"):
            return self.signature
        return self.operands[0].type if self.opcode == "global" and self.operands else self.type

    @property
    def _in_parentheses(self) -> tuple[Piece, ...]:
        return self.pieces[self.pieces.index("(") + 1 : self.pieces.index(")")]

    def written_types(self) -> list[Type]:
        """Each that stands in it, once: also in its operands, attributes and constants."""
        return list({type_.typed: type_ for each in self.walk() for type_ in each.types}.values())

    def walk(self) -> Iterator[Operation | Operand]:
        """Itself, and each operand, element and constant expression at any depth."""
        pending: list[Operation | Operand] = [self]
        while pending:
            yield (each := pending.pop())
            if isinstance(each, Operation):
                pending += reversed(each.operands)
            elif each.value.operation:
                pending.append(each.value.operation)
            else:
                pending += reversed(each.value.parts)


def _printed(piece: Piece) -> str:
    if isinstance(piece, Type):
        return piece.typed
    return piece.text if isinstance(piece, Word) else str(piece)


def join_expression(opcode: str, texts: Iterable[str]) -> str:
    """The printed pieces of a constant expression, whose flags come before its parentheses."""
    texts = list(texts)
    opened = texts.index("(")
    return f"{join([opcode, *texts[:opened]])} {join(texts[opened:])}"


def join(texts: Iterable[str]) -> str:
    """The printed pieces of an operation. One that is left out is empty, and takes its comma."""
    joined: list[str] = []
    previous = "("
    for text in texts:
        if not text:
            continue
        if previous == "," and text != ",":
            joined.append(", ")
        elif previous not in ("(", ",") and text not in (",", "(", ")"):
            joined.append(" ")
        joined += [text] * (text != ",")
        previous = text
    return "".join(joined)
