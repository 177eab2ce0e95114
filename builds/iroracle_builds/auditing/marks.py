"""Marks each hinted loop in the IR, so that its copies can be told from every other loop.

A source location is not enough: a template's instances share one, and so do a macro's loops. So
loop number N gets two columns that no real line reaches, one for its loop ID and one for its
instructions, and an attribute that holds N. No pass acts on a column or on that attribute. A
remark at the first column shows that the loop ID was still on the loop when the pass ran.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from iroracle.loops.model import Attributes
from iroracle_grammar.attachments import PlacedNode
from iroracle_grammar.control_flow import ControlFlow, Loop
from iroracle_grammar.edits import Edit
from iroracle_grammar.functions import Function
from iroracle_grammar.module import Module

_LAST_COLUMN = 2**16 - 1
MOST_LOOPS = 20_000
_ATTRIBUTE = "iroracle.loop"
_REFERENCE = re.compile(r"!(\d+)")
DEBUG_LOCATION = re.compile(r"!dbg !(\d+)")
_LINE_AND_COLUMN = re.compile(r"!DILocation\(line: (\d+)(?:, column: \d+)?")
_LONG_COLUMN = re.compile(r", column: (\d{5})")


class Mark(NamedTuple):
    number: int
    is_on_id: bool

    @property
    def column(self) -> int:
        return _LAST_COLUMN - 2 * self.number - (not self.is_on_id)


def mark_at(column: int) -> Mark | None:
    number, is_on_instruction = divmod(_LAST_COLUMN - column, 2)
    return Mark(number, not is_on_instruction) if number < MOST_LOOPS else None


def number_in(attributes: Attributes) -> int | None:
    return attributes.number(f'"{_ATTRIBUTE}"')


def marked_locations(text: str) -> dict[str, int]:
    """For the number of each location node that has a mark, the number of its loop."""
    found = {}
    for column in _LONG_COLUMN.finditer(text):
        node = _REFERENCE.match(text, text.rfind("\n", 0, column.start()) + 1)
        if node and (mark := mark_at(int(column[1]))):
            found[node[1]] = mark.number
    return found


def marking_id(module: Module, id: PlacedNode, number: int) -> Edit:
    start = module.index.masked.index("{", id.offset)
    end = module.index.after_group(start)
    return Edit(start, end, _marked_list(module, module.index.text[start:end], number))


def _marked_list(module: Module, text: str, number: int) -> str:
    """A loop ID or a followup. Followups are shared between loops, so they are copied."""

    def marked(reference: re.Match[str]) -> str:
        held = _definition(module, reference[1])
        if held.startswith("!DILocation"):
            return _moved(held, Mark(number, is_on_id=True))
        is_followup = held.startswith('!{!"llvm.loop.') and ".followup" in held
        return f"!{_marked_list(module, held[1:], number)}" if is_followup else reference[0]

    return f'{_REFERENCE.sub(marked, text)[:-1]}, !{{!"{_ATTRIBUTE}", i32 {number}}}}}'


def marking_instructions(
    function: Function, flow: ControlFlow, numbers: dict[Loop, int]
) -> Iterator[Edit]:
    """A loop without an ID goes by the branch that enters it, so that is marked as the loop's."""
    blocks, module = function.blocks, function.module
    spans = [
        (blocks[label].start, blocks[label].terminator.end, number)
        for loop, number in numbers.items()
        for label in loop.own_blocks
    ]
    spans += [
        (*blocks[label].terminator.span, number)
        for loop, number in numbers.items()
        for label in flow.predecessors[loop.header]
        if label not in loop.latches
    ]
    marked = {
        use.span(1): (use[1], number)
        for start, end, number in spans
        for use in DEBUG_LOCATION.finditer(module.index.masked, start, end)
    }
    for (start, end), (node, number) in marked.items():
        yield Edit(start - 1, end, _moved(_definition(module, node), Mark(number, is_on_id=False)))


def _definition(module: Module, number: str) -> str:
    """clang prints each on a line of its own."""
    text, start = module.index.text, module.index.numbered[int(number)]
    return text[text.index("= ", start) + 2 : text.index("\n", start)]


def _moved(location: str, mark: Mark) -> str:
    found = _LINE_AND_COLUMN.search(location)
    assert found
    return f"!DILocation(line: {found[1]}, column: {mark.column}{location[found.end() :]}"
