"""Gathers what every use says of its operand, and settles it, the surest evidence first."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from iroracle.transforms.typed_pointers.operations import Evidence, Rules, Typing, Want
from iroracle.transforms.typed_pointers.program import Program, Symbol
from iroracle.transforms.typed_pointers.terms import BYTE, Shape, Shapes, known, pointer, unify
from iroracle.types.elementtypes import declared_pointee
from iroracle.types.intrinsics import is_reserved
from iroracle_grammar.code_syntax import parse_type
from iroracle_grammar.errors import Malformed
from iroracle_grammar.operations import AGGREGATES, CALLS, Operand, Operation, Value, Word
from iroracle_grammar.types import ELLIPSIS, VOID, Type

# LLVM 14 knows these globals by their element types.
_LISTS = {
    **dict.fromkeys(("@llvm.global_ctors", "@llvm.global_dtors"), "{ i32, void ()*, i8* }"),
    **dict.fromkeys(("@llvm.used", "@llvm.compiler.used"), "i8*"),
}
_MOST_LEADING_MEMBERS = 8


class Use(NamedTuple):
    operand: Operand
    wanted: Shape
    given: Shape | None = None
    """None for a constant that takes any type."""
    parts: Sequence[Use] = ()
    step: Step | None = None
    """Of a constant expression."""

    def named(self, name: str) -> Use:
        """Of a local that has the wanted type."""
        return Use(self.operand._replace(value=Value("local", name)), self.wanted)


class Step(NamedTuple):
    operation: Operation
    typing: Typing
    uses: Sequence[Use]
    start: int


class Inference:
    """Raises InputError for code that is not valid."""

    def __init__(self, program: Program) -> None:
        self._program = program
        self._shapes = Shapes()
        self._fresh = self._shapes.fresh
        self._rules = Rules(self._shapes, self.body)
        self._bodies: dict[str, Shape | None] = {}
        self._pending: list[list[tuple[Shape, Want]]] = [[] for _ in Evidence]
        self._locals: dict[str, tuple[Shape, Evidence]] = {}
        self._result = self._fresh(VOID)
        self._exception: Shape | None = None
        self._at = 0
        self.values: dict[str, Shape] = {}
        """The value type of each global and function."""
        for name, symbol in program.symbols.items():
            with self._errors_at(symbol.start):
                self.values[name] = self._value_type(symbol.operation)
        self.heads: dict[str, Step] = {}
        self.blocks = {name: self._symbol(each) for name, each in program.symbols.items()}
        self.nodes = []
        self._locals = {}
        for node, start in program.nodes:
            with self._errors_at(start):
                self.nodes.append(self._own(Operand(VOID, node.value, is_bare=True)))
        self._settle()

    def body(self, name: str) -> Shape | None:
        if name not in self._bodies:
            written = self._program.module.types.body(name)
            self._bodies[name] = written and self._fresh(written)
        return self._bodies[name]

    @contextmanager
    def _errors_at(self, start: int) -> Iterator[None]:
        self._at = start
        try:
            yield
        except Malformed as error:
            raise self._program.module.index.error(self._at, str(error)) from None

    def _value_type(self, head: Operation) -> Shape:
        if head.opcode in ("define", "declare"):
            shape = self._signature(head)
            if head.name == "@main":
                strings = self._fresh(parse_type("i8**"))
                self._pending[Evidence.DECLARED] += [(p, Want(strings)) for p in shape.parts[2:]]
            return shape
        shape = self._fresh(head.value_type)
        if head.name in _LISTS and shape.members:
            listed = Want(self._fresh(parse_type(_LISTS[head.name])))
            self._pending[Evidence.DECLARED].append((shape.parts[0], listed))
        return shape

    def _signature(self, operation: Operation) -> Shape:
        """Of a function or a call. An attribute that names a pointee leaves nothing to infer."""
        written = operation.signature
        words = [operation.result_words, *(each.words for each in operation.arguments)]
        words += [()] * (len(written.members) - len(words))
        return Shape(written, tuple(map(self._declared, written.members, words)))

    def _declared(self, type_: Type, words: Sequence[Word]) -> Shape:
        pointee = declared_pointee(words) if type_.kind == "pointer" else None
        if not pointee:
            return self._fresh(type_)
        return pointer(self._fresh(self._program.module.types.unaliased(pointee)), type_.size)

    def _symbol(self, symbol: Symbol) -> list[list[Step]]:
        head, shape = symbol.operation, self.values[symbol.operation.name]
        self._locals, self._exception = {}, None
        with self._errors_at(symbol.start):
            self.heads[head.name] = self._head(head, shape)
            typings = []
            for block in symbol.blocks:
                for operation, self._at in block.lines:
                    typings.append(typing := self._typing(operation))
                    self._define(operation.name, typing.result, typing.doubt)
            ready = iter(typings)
            return [
                [self._step(operation, next(ready), start) for operation, start in block.lines]
                for block in symbol.blocks
            ]

    def _head(self, head: Operation, shape: Shape) -> Step:
        uses, operands = [], head.operands
        if head.opcode in ("define", "declare"):
            self._result, *parameters = shape.parts
            for name, operand, each in zip(
                head.parameters, head.arguments, parameters, strict=False
            ):
                self._define(name, each, Evidence.UNCASTABLE)
                uses.append(Use(operand._replace(value=operand.value._replace(text=name)), each))
            uses += map(self._own, operands[len(uses) :])
            return Step(head, Typing(shape, (), self._result), uses, self._at)
        wanted = shape
        if head.opcode != "global":
            # An ifunc's resolver returns a pointer to the function that it stands for.
            wanted = pointer(shape, self._address_space(head))
            resolver = Shape(parse_type("ptr ()"), (wanted,))
            wanted = pointer(resolver) if head.opcode == "ifunc" else wanted
        uses = [self._use(each, Want(wanted)) for each in operands[:1]]
        return Step(head, Typing(shape, (), shape), uses, self._at)

    def _define(self, name: str, shape: Shape, doubt: Evidence) -> None:
        if name and self._locals.setdefault(name, entry := (shape, doubt)) is not entry:
            raise Malformed(f"{name} is defined twice")

    def _typing(self, operation: Operation) -> Typing:
        if operation.opcode in CALLS:
            return self._call(operation)
        if operation.opcode == "ret" and operation.operands:
            return Typing(self._result, [Want(self._result, Evidence.RETURN)])
        typing = self._rules.typing(operation)
        if operation.opcode in ("landingpad", "resume"):
            # A function has one type of exception.
            caught = self._exception = self._exception or typing.result
            wants = [Want(caught)] if operation.opcode == "resume" else typing.wants
            return Typing(caught, wants, caught, Evidence.WEAK)
        return typing

    def _call(self, call: Operation) -> Typing:
        (callee, *others), arguments = call.operands, call.arguments
        signature = own = self._signature(call)
        called = self._program.symbols.get(callee.value.text)
        if called and _is_called_as_declared(called.operation, call):
            signature = self.values[callee.value.text]
            pairs = zip(signature.parts, own.parts, strict=True)
            self._pending[Evidence.DECLARED] += [(one, Want(other)) for one, other in pairs]
        fixed = [each for each in signature.parts[1:] if each.type != ELLIPSIS]
        if len(arguments) < len(fixed):
            raise Malformed("a call with too few arguments")
        fixed += [self._declared(each.type, each.words) for each in arguments[len(fixed) :]]
        # What an intrinsic takes is bytes, whatever they are.
        evidence = Evidence.WEAK if is_reserved(callee.value.text) else Evidence.CALL
        wants = [
            Want(pointer(signature, call.address_space), Evidence.STEP),
            *(
                Want(shape, Evidence.DECLARED if declared_pointee(each.words) else evidence)
                for each, shape in zip(arguments, fixed, strict=True)
            ),
            *(Want(self._fresh(each.type)) for each in others[len(arguments) :]),
        ]
        result = signature.parts[0]
        is_declared = known(result.members[0]) if result.type.kind == "pointer" else None
        doubt = Evidence.UNCASTABLE if is_declared and evidence != Evidence.WEAK else evidence
        return Typing(result, wants, signature if call.type.kind == "function" else result, doubt)

    def _step(self, operation: Operation, typing: Typing, start: int) -> Step:
        self._at = start
        if len(operation.operands) != len(typing.wants):
            raise Malformed(f"this {operation.opcode} has too many operands")
        uses = [self._use(*pair) for pair in zip(operation.operands, typing.wants, strict=True)]
        return Step(operation, typing, uses, start)

    def _own(self, operand: Operand) -> Use:
        """A use that asks for no type."""
        return self._use(operand, Want(self._fresh(operand.type)))

    def _use(self, operand: Operand, want: Want) -> Use:
        value, wanted = operand.value, want.shape
        if value.kind in AGGREGATES:
            members = (self._rules.member(wanted, at) for at in range(len(value.parts)))
            wants = (Want(each, want.evidence) for each in members)
            return Use(operand, wanted, parts=list(map(self._use, value.parts, wants)))
        step, doubt = None, Evidence.UNCASTABLE
        if value.operation and value.text == "splat":
            lane = self._use(value.operation.operands[0], Want(self._rules.member(wanted, 0)))
            return Use(operand, wanted, parts=[lane])
        if value.operation:
            step = self._step(value.operation, self._rules.typing(value.operation), self._at)
            given, doubt = step.typing.result, step.typing.doubt
        elif value.kind == "local" and operand.type.kind != "label":
            if value.text not in self._locals:
                raise Malformed(f"use of undefined value {value.text}")
            given, doubt = self._locals[value.text]
        elif value.kind in ("global", "wrapped"):
            given = self._address((value.parts[0].value if value.parts else value).text)
        elif value.kind == "block_address":
            given, doubt = pointer(self._fresh(BYTE), operand.type.size), Evidence.WEAK
        else:
            return Use(operand, wanted, parts=list(map(self._own, value.parts)))
        self._equate(given, want._replace(evidence=max(want.evidence, doubt)), value.text)
        return Use(operand, wanted, given, step=step)

    def _address(self, name: str) -> Shape:
        if name not in self.values:
            raise Malformed(f"use of undefined value {name}")
        return pointer(
            self.values[name], self._address_space(self._program.symbols[name].operation)
        )

    def _address_space(self, head: Operation) -> int:
        """An alias is where its aliasee is."""
        if head.opcode != "alias":
            return head.address_space
        aliasee = head.operands[0]
        if aliasee.is_bare and (inner := aliasee.value.operation):
            return (inner.type if inner.type.kind == "pointer" else inner.operands[0].type).size
        return aliasee.type.size

    def _equate(self, given: Shape, want: Want, name: str) -> None:
        type_ = given.type
        if type_.opaque != want.shape.type.opaque:
            expected = want.shape.type.opaque
            raise Malformed(f"{name} has the type {type_.opaque[:80]}, not {expected[:80]}")
        if given is want.shape or not given.members:
            return
        if type_.kind in ("struct", "array"):
            self._pending[Evidence.UNCASTABLE].append((given, want))
        elif type_.kind == "pointer" and _is_text(given.members[0]):
            # A string is passed as a pointer to its first byte.
            self._pending[Evidence.WEAK].append((pointer(self._fresh(BYTE), type_.size), want))
        else:
            self._pending[max(want.evidence, Evidence.DECLARED)].append((given, want))

    def _settle(self) -> None:
        for pending in self._pending:
            for given, want in pending:
                if not unify(given, want.shape) and want.is_access:
                    self._unify_first_member(given, want.shape)

    def _unify_first_member(self, given: Shape, wanted: Shape) -> None:
        """The first member needs no GEP, so a list's `next` often shows only here."""
        whole = known(given.members[0])
        for _ in range(_MOST_LEADING_MEMBERS):
            whole = whole and self._rules.members(whole)
            if not whole or whole.type.kind not in ("struct", "array") or not whole.members:
                return
            whole = whole.parts[0]
            if unify(whole, wanted.members[0]):
                return


def _is_called_as_declared(function: Operation, call: Operation) -> bool:
    """Otherwise the call has a signature of its own, and the function is cast to it."""
    if function.opcode not in ("define", "declare"):
        return False
    if function.signature.opaque != call.signature.opaque:
        return False
    return all(
        not passed or passed == _passed(parameter)
        for parameter, passed in zip(function.arguments, map(_passed, call.arguments), strict=False)
    )


def _passed(operand: Operand) -> list[str]:
    """The types of `byval` and its like, which must be the pointee."""
    return [word.type.opaque for word in operand.words if word.type and word.name != "elementtype"]


def _is_text(pointee: object) -> bool:
    return (
        isinstance(pointee, Shape)
        and pointee.type.members == (BYTE,)
        and pointee.type.kind == "array"
    )
