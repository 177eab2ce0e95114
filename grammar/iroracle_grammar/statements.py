"""What instructions, globals, attribute groups and metadata definitions have in common."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from iroracle_grammar.code_syntax import parse_code
from iroracle_grammar.index import Span
from iroracle_grammar.names import Mention
from iroracle_grammar.operations import Operation, Word

if TYPE_CHECKING:
    from iroracle_grammar.attachments import Attached, PlacedNode
    from iroracle_grammar.module import Module

_GROUP = re.compile(r"#(\d{1,20})", re.ASCII)


class Statement:
    """A part of a module's text, which is parsed only when `operation` is first asked for.

    Whatever cannot be read raises InputError.
    """

    def __init__(self, module: Module, start: int, end: int) -> None:
        self.module = module
        self.start = start
        self.end = end

    @property
    def span(self) -> Span:
        """It reaches to the next statement, so it may end with space and comments."""
        return Span(self.start, self.end)

    @property
    def header(self) -> Span:
        """The span, less the body of a function."""
        return Span(self.start, self.end)

    @property
    def operation(self) -> Operation:
        """With each alias of a type replaced by that type."""
        operation = self.unchecked_operation
        if operation.flaw:
            raise self.module.index.error(self.start, operation.flaw)
        return operation

    @cached_property
    def unchecked_operation(self) -> Operation:
        """The same, but it may have a `flaw`. This is for the rules that report such flaws."""
        return self._parse(*self.header)

    @cached_property
    def attachments(self) -> list[Attached]:
        """In the order of the text. They are found without parsing the rest."""
        return list(self.module.nodes.attachments(*self.header))

    def attachment(self, kind: str) -> PlacedNode | None:
        """Such as `tbaa`. Of several, an instruction keeps the last."""
        return next((each.node for each in reversed(self.attachments) if each.kind == kind), None)

    @property
    def groups(self) -> list[Statement]:
        """The attribute groups that it names. LLVM ignores a missing one."""
        known = self.module.attribute_groups
        numbers = map(int, _GROUP.findall(self.module.index.masked, *self.header))
        return [known[each] for each in numbers if each in known]

    @cached_property
    def attributes(self) -> list[tuple[Word, Statement]]:
        """The function attributes of a call or function, each with the statement that has it:
        this one, or an attribute group."""
        found = [(word, self) for word in self.unchecked_operation.attributes]
        grouped = [(word, each) for each in self.groups for word in each.unchecked_operation.words]
        return [*found, *grouped]

    def mentions(self, sigil: str) -> Iterator[Mention]:
        return self.module.index.mentions(sigil, self.start, self.end)

    def has(self, pattern: re.Pattern[str]) -> bool:
        """Whether the pattern is found outside its strings and comments."""
        return bool(pattern.search(self.module.index.masked, self.start, self.end))

    def _parse(self, start: int, end: int) -> Operation:
        index = self.module.index
        with index.errors_in(start):
            parsed: Operation = parse_code(index.text[start:end].rstrip(), index.masked[start:end])
        return self.module.types.unaliased(parsed)
