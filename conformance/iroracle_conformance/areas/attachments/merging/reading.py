"""Takes a module's functions apart into their shapes and their claims.

Many functions differ only in their attachments, so their code need be read and traced only once.
"""

import re
from typing import NamedTuple

from iroracle import InputError
from iroracle.attachments.merging.law import Attached
from iroracle.attachments.merging.model import Claims
from iroracle_grammar.attachments import Attached as Attachment
from iroracle_grammar.attachments import Placed, PlacedNode
from iroracle_grammar.functions import Function
from iroracle_grammar.graph import Draft, build
from iroracle_grammar.module import Module
from iroracle_grammar.names import NAME
from iroracle_grammar.values import Metadata, Node, node

_ATTACHMENTS = re.compile(r",\s*![A-Za-z][^\r\n]*")
# Debug records, intrinsics that take metadata, and the attachments of a function.
_OTHER_METADATA = re.compile(
    r"#dbg_.*|(?:tail )?call void @llvm\.\S*\(metadata .*| ![a-z][^\n=]*(?= \{\s)"
)
_NEXT_ATTACHMENT = re.compile(r",\s*!(?=[A-Za-z])")
_CALLED = re.compile(r"@([-\w$.]+)\(")
_PERCENT_NAME = re.compile(rf"%{NAME}", re.ASCII)
_AT_NAME = re.compile(rf"@{NAME}", re.ASCII)
_KNOWN_GLOBAL = re.compile(
    rf"\n[ \t]*(@{NAME}) = [^\n]*?\b(?:constant|internal|private) ", re.ASCII
)
_ATTRIBUTE_GROUP = re.compile(r"#\d+")
_PREDECESSORS = re.compile(r": ++; preds = .*")
_NOT_CLAIMS = ("dbg", "llvm.loop", "DIAssignID")


class Unit(NamedTuple):
    """A function, with the functions of the module that it calls."""

    shape: str
    """Their text without attachments. They are renamed `.0`, `.1` and so on."""
    claims: Attached
    """By the line of the shape on which the instruction ends."""
    has_known_global: bool
    """It names a variable whose content a pass may know."""

    @property
    def kinds(self) -> set[str]:
        return {kind for each in self.claims.values() for kind in each}


class Units:
    def __init__(self, text: str, name: str, release: int) -> None:
        self._module = Module(text, name=name, release=release)
        self.defined = {each.name: each for each in self._module.functions if each.is_definition}
        self._known_globals = set(_KNOWN_GLOBAL.findall(text))
        self._attachments: dict[str, tuple[str, Node] | None] = {}
        self._claims: dict[str, Claims] = {}
        self._contents: dict[PlacedNode, Node] = {}

    def unit(self, name: str) -> Unit:
        if name not in self.defined:
            raise InputError(self._module.name, None, f"@{name} is not defined")
        names, pieces, claims, line = [name], [], {}, 1
        for each in names:
            for code, attached in self._split(self.defined[each]):
                pieces.append(code)
                line += code.count("\n")
                if attached:
                    claims[line] = attached
            function = self.defined[each]
            called = _CALLED.findall(self._module.index.masked, function.start, function.end)
            names += (n for n in dict.fromkeys(called) if n in self.defined and n not in names)
        shape = _PREDECESSORS.sub(":", _ATTRIBUTE_GROUP.sub("", "".join(pieces)))
        if "!" in shape or "#" in shape:
            shape = _OTHER_METADATA.sub("", shape)
        shape += self._types_in(shape) if self._module.types.spans else ""
        for number, each in enumerate(names):
            shape = shape.replace(f"@{each}(", f"@.{number}(")
        # The inliner names a block for the callee, whose name may start with that of its caller.
        shape = shape.replace(f"%{name}.", "%.0.").replace(f"\n{name}.", "\n.0.")
        known = self._known_globals
        return Unit(shape, claims, bool(known) and not known.isdisjoint(_AT_NAME.findall(shape)))

    def _types_in(self, shape: str) -> str:
        """The definitions of the named types that it needs."""
        spans, text = self._module.types.spans, self._module.index.text
        needed, pending = {}, [shape]
        for each in pending:
            for symbol in _PERCENT_NAME.findall(each):
                if symbol in spans and symbol not in needed:
                    needed[symbol] = text[slice(*spans[symbol])].rstrip() + "\n"
                    pending.append(needed[symbol])
        return "".join(needed.values())

    def _split(self, function: Function) -> list[tuple[str, Claims | None]]:
        """Each stretch of code, with the attachments that end it."""
        text, masked = self._module.index.text, self._module.index.masked
        at, end = function.start, masked.rindex("}", function.start, function.end)
        parts: list[tuple[str, Claims | None]] = []
        for found in _ATTACHMENTS.finditer(masked, at, end):
            written = text[found.start() : found.end()]
            claims = self._claims.get(written)
            if claims is None:
                claims = self._claims[written] = self._read(written, found.start())
            parts.append((text[at : found.start()], claims))
            at = found.end()
        return [*parts, (text[at:end] + "}\n", None)]

    def _read(self, written: str, start: int) -> Claims:
        pieces = _NEXT_ATTACHMENT.split(written)[1:]
        for piece in pieces:
            if piece not in self._attachments:
                at = start + written.index(f"!{piece}")
                found = next(self._module.nodes.attachments(at, at + len(piece) + 1), None)
                is_claim = found and found.kind not in _NOT_CLAIMS
                read = (found.kind, self._claim(found)) if found and is_claim else None
                self._attachments[piece] = read
        return dict(filter(None, map(self._attachments.__getitem__, pieces)))

    def _claim(self, attached: Attachment) -> Node:
        content = self._content(attached.node)
        scopes = [each for each in attached.node.operands if isinstance(each, PlacedNode)]
        by_domain: dict[PlacedNode, list[Metadata]] = {}
        for scope in scopes if attached.kind == "alias.scope" else ():
            for domain in (each for each in scope.operands[1:2] if isinstance(each, PlacedNode)):
                by_domain.setdefault(domain, []).append(self._content(scope))
        if len(set(map(self._content, by_domain))) == len(by_domain):
            return content
        return node(each for group in by_domain.values() for each in (*group, None))

    def _content(self, root: PlacedNode) -> Node:
        """No node is distinct in it, and a scope does not hold itself. So a scope is known by its
        name and its domain's, in any module and also after the inliner has copied it."""
        drafts, pending = {root: Draft([])}, [root]

        def operand(placed: Placed, holder: PlacedNode) -> Metadata | Draft:
            if not isinstance(placed, PlacedNode):
                return placed
            if placed is holder or placed.kind:
                return None
            if placed not in drafts and placed not in self._contents:
                drafts[placed] = Draft([])
                pending.append(placed)
            return self._contents.get(placed) or drafts[placed]

        if root not in self._contents:
            for each in pending:
                drafts[each].operands = [operand(placed, each) for placed in each.operands]
            self._contents |= zip(drafts, build(drafts.values()), strict=True)
        return self._contents[root]
