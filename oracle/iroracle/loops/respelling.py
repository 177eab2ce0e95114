"""Rewrites switches for LLVM 24: `vectorize.enable` with `i1 false` becomes `vectorize.disable`."""

import re

from iroracle.loops.nests import LoopModule
from iroracle.loops.vocabulary import BARE_SWITCHES_SINCE, PREFIX, SWITCHES
from iroracle_grammar.attachments import PlacedNode
from iroracle_grammar.module import Module

_NAMES = "|".join(re.escape(PREFIX + each) for each in SWITCHES)
_WITH_OPERAND = re.compile(rf'!\{{\s*!"({_NAMES})\.enable",\s*i\d+ (true|false|-?\d+)\s*\}}')


def respelt(text: str, release: int) -> str:
    """The same hints as the release spells them."""
    return _WITH_OPERAND.sub(_bare, text) if release >= BARE_SWITCHES_SINCE else text


def as_read_from_bitcode(text: str, release: int) -> str:
    """What the release makes of older bitcode that prints as `text`.

    Its reader upgrades only what a loop ID holds directly, so a switch in a followup stays as it
    is, and the verifier then refuses the module.
    """
    if release < BARE_SWITCHES_SINCE or not _WITH_OPERAND.search(text):
        return text
    module = Module(text, name="", release=release)
    missed = {module.line(each.offset) for each in _in_followups(LoopModule.read(module))}
    return _WITH_OPERAND.sub(lambda f: f[0] if module.line(f.start()) in missed else _bare(f), text)


def _bare(found: re.Match[str]) -> str:
    return f'!{{!"{found[1]}.{"disable" if found[2] in ("false", "0") else "enable"}"}}'


def _in_followups(loops: LoopModule) -> set[PlacedNode]:
    pending = [each for id in loops.ids for each in _tuples_in(id)]
    held: set[PlacedNode] = set()
    while pending:
        new = set(_tuples_in(pending.pop())) - held
        held |= new
        pending += new
    return held


def _tuples_in(node: PlacedNode) -> list[PlacedNode]:
    operands = node.operands[1:]
    return [each for each in operands if isinstance(each, PlacedNode) and not each.kind]
