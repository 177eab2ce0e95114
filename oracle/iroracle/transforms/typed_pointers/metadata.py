"""Which metadata the pass keeps. Debug info goes, since its nodes change with each release."""

from __future__ import annotations

from collections.abc import Callable
from itertools import count

from iroracle.flags.model import ERROR, FLAG_LIST, MIN
from iroracle.transforms.typed_pointers.program import Node, Program, Remarks
from iroracle_grammar.operations import Attachment, Operand, Operation, Value
from iroracle_grammar.statements import Statement

_DEBUG_INFO = "debug info"
# Newer releases give these operands that LLVM 14 rejects, or put them where it does.
_RESHAPED = {"prof", "callees", "memprof", "callsite", "annotation", "callee_type"}
# Breaking one of these gives poison today, and was undefined behaviour in LLVM 14.
_WEAKENED = {"range", "nonnull", "align"}


class KeptMetadata:
    def __init__(self, program: Program, remarks: Remarks) -> None:
        self._program, self._remarks = program, remarks
        self._reached: set[int] = set()
        self._pending: list[int] = []
        self._in_place: list[tuple[Node, int]] = []
        self._numbers = count(max(program.module.index.numbered, default=-1) + 1)

    def attachment(self, attachment: Attachment, operation: Operation) -> Attachment | None:
        kind, node = attachment
        kinds = [each.kind for each in operation.pieces if isinstance(each, Attachment)]
        is_weakened = kind in _WEAKENED and (
            "noundef" not in kinds or operation.type.kind == "vector"
        )
        if kind in _RESHAPED or is_weakened:
            self._remarks.drop(f"!{kind}")
            return None
        if node.kind == "tuple":
            name = f"!{next(self._numbers)}"
            self._in_place.append((Node(name, False, node), self._remarks.at))
            return Attachment(kind, Value("reference", name))
        return attachment if self._keeps(node) else None

    def argument(self, value: Value) -> None:
        if not self._keeps(value):
            self._remarks.refuse("debug info is left out, but this call takes some")

    def nodes(self, downgraded: Callable[[Operand], Operand]) -> list[tuple[Node, int]]:
        """Named metadata, and all that it and the kept attachments reach."""
        module, flags = self._program.module, set[str]()
        found = []
        for name, spans in module.metadata_names.items():
            for span in () if name.startswith("llvm.dbg.") else spans:
                found.append((node := Node.of(Statement(module, *span)), span.start))
                flags.update(each.value.text for each in node.value.parts if name == FLAG_LIST)
        found += self._in_place
        kept = []
        while found or self._pending:
            if not found:
                place = module.plain_node(self._pending.pop())
                assert place
                found.append((Node.of(place), place.start))
            node, self._remarks.at = found.pop()
            value = _without_min(node.value) if node.name in flags else node.value
            kept.append((node._replace(value=self._tuple(value, downgraded)), self._remarks.at))
        return sorted(kept, key=lambda each: each[1])

    def _tuple(self, node: Value, downgraded: Callable[[Operand], Operand]) -> Value:
        parts = []
        for each in node.parts:
            if each.value.kind == "tuple":
                parts.append(each._replace(value=self._tuple(each.value, downgraded)))
            elif self._keeps(each.value):
                parts.append(downgraded(each))
        return node._replace(parts=tuple(parts))

    def _keeps(self, value: Value) -> bool:
        number = int(value.text[1:]) if value.kind == "reference" else None
        is_plain = number is None or self._program.module.index.is_tuple(number)
        if value.kind == "specialised" or not is_plain:
            self._remarks.drop(_DEBUG_INFO)
            return False
        if number is not None and number not in self._reached:
            self._reached.add(number)
            self._pending.append(number)
        return True


def _without_min(flag: Value) -> Value:
    """`Error` is the nearest: values that differ fail the link, and never merge wrongly."""
    if not flag.parts or flag.parts[0].value.text != str(MIN):
        return flag
    behavior = flag.parts[0]._replace(value=Value("integer", str(ERROR)))
    return flag._replace(parts=(behavior, *flag.parts[1:]))
