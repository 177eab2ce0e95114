"""A module's metadata block: its names, and any one string, node or value by number."""

from iroracle_builds.reading.bitcode.bits import Cursor, Offsets
from iroracle_builds.reading.bitcode.blocks import Block, Record, text_of
from iroracle_builds.reading.bitcode.constants import Constants
from iroracle_builds.reading.errors import Damaged, Unsupported
from iroracle_grammar import limits
from iroracle_grammar.strings import from_bytes, quote

_VALUE, _NODE, _NAME, _DISTINCT_NODE, _KIND, _NAMED_NODE = 2, 3, 4, 5, 6, 10
_OLD_STRING, _OLD_NODE, _LAST_KNOWN = 1, 8, 49
_STRINGS, _ATTACHMENT, _INDEX_OFFSET, _INDEX = 35, 36, 38, 39
FIRST_NUMBER = 1_000_000_000
"""So that these definitions can join the text of a whole module."""


class Metadata:
    def __init__(self, block: Block) -> None:
        self.names: dict[str, int] = {}
        """Where the operands of each named metadata are."""
        self._block = block
        self._lengths = Offsets(block.cursor(block.start), 0)
        self._characters = range(0)
        self._positions: list[int] = []
        self._index: Offsets | None = None
        self._indexed_from = 0
        self._unknown: tuple[int, int] | None = None
        """How many records precede the first that may or may not take a number, and its code."""
        self._scan()

    def _scan(self) -> None:
        block, name = self._block, ""
        cursor = block.cursor(block.start)
        for code, at in block.scan(cursor):
            if code == _STRINGS:
                _, (count, split), blob = block.record(at)
                self._characters = blob[split:]
                self._lengths = Offsets(Cursor(block.data, 8 * blob.start, 8 * blob.stop), count)
            elif code == _INDEX_OFFSET:
                # The writer indexes all but the smallest blocks, so debug info is never scanned.
                low, high = block.record(at).operands
                self._indexed_from = cursor.at
                cursor.skip(high << 32 | low)
            elif code == _INDEX:
                self._index = Offsets(*block.lone_array(at))
            elif code == _NAME:
                name = text_of(block.record(at).operands)
            elif code == _NAMED_NODE:
                self.names[name] = at
            elif code not in (_KIND, _ATTACHMENT):
                self._number(code, at)
        if self._index:
            self._find_unindexed()

    def _find_unindexed(self) -> None:
        """Values come first. Some releases leave them out of the index."""
        assert self._index
        first = self._indexed_from + self._index.span(0)[1]
        for code, at in self._block.scan(self._block.cursor(self._indexed_from)):
            if at >= first:
                return
            self._number(code, at)

    def _number(self, code: int, at: int) -> None:
        if code > _LAST_KNOWN and not self._unknown:
            self._unknown = len(self._positions), code
        self._positions.append(at)

    def operands(self, name: str) -> list[int]:
        return self._block.record(self.names[name]).operands

    def __getitem__(self, number: int) -> str | Record:
        if number < self._lengths.count:
            place = self._characters[slice(*self._lengths.span(number))]
            return from_bytes(self._block.data[place.start : place.stop])
        number -= self._lengths.count
        if self._unknown and number >= self._unknown[0]:
            raise Unsupported(f"metadata with the unknown code {self._unknown[1]}")
        if self._index and number >= len(self._positions):
            offset = self._index.span(number - len(self._positions))[1]
            return self._block.record(self._indexed_from + offset)
        record = self._block.record(self._positions[number])
        return text_of(record.operands) if record.code == _OLD_STRING else record

    def first_string(self, name: str) -> str | None:
        """The string that starts the first node of named metadata, if there is one."""
        nodes = self.operands(name) if name in self.names else []
        node = self[nodes[0]] if nodes else ""
        if isinstance(node, str) or node.code != _NODE or not any(node.operands[:1]):
            return None
        first = self[node.operands[0] - 1]
        return first if isinstance(first, str) else None

    def spell(
        self, roots: list[int], constants: Constants, *, after: int = 0
    ) -> tuple[list[str], list[str]]:
        """Some nodes as text, and the definitions that they need, which follow `after` others."""
        spelt = {-1: "null"}
        nodes: list[Record] = []

        def operand(number: int) -> str:
            if number not in spelt:
                found = self[number]
                if isinstance(found, str):
                    spelt[number] = "!" + quote(found)
                elif found.code == _VALUE:
                    spelt[number] = constants.typed(*found.operands[:2])
                elif found.code in (_NODE, _DISTINCT_NODE, _OLD_NODE):
                    spelt[number] = f"!{FIRST_NUMBER + after + len(nodes)}"
                    nodes.append(found)
                else:
                    raise Unsupported("a debug info node")
            return spelt[number]

        def old_operand(type: int, number: int) -> str:
            """Before LLVM 3.6, each operand has a type."""
            if constants.types[type] in ("metadata", "void"):
                return operand(number if constants.types[type] == "metadata" else -1)
            return constants.typed(type, number)

        references = list(map(operand, roots))
        definitions, size = [], 0
        for number, (code, operands, _) in enumerate(nodes, FIRST_NUMBER + after):
            if code == _OLD_NODE:
                parts = list(map(old_operand, operands[::2], operands[1::2]))
            else:
                parts = [operand(each - 1) for each in operands]
            size += sum(map(len, parts))
            if size > limits.PARSED_BYTES:
                raise Damaged(f"the flags pass the limit of {limits.PARSED_BYTES >> 20} MiB")
            distinct = "distinct " * (code == _DISTINCT_NODE)
            definitions.append(f"!{number} = {distinct}!{{{', '.join(parts)}}}")
        return references, definitions
