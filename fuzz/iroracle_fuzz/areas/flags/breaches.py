"""Holds a toolchain's programs to the laws, and to one that needs its assembler."""

from collections.abc import Sequence
from typing import NamedTuple

from iroracle import Source
from iroracle.dialect import Dialect
from iroracle.flags.model import FlagModule
from iroracle_conformance.areas.flags.reading import AREAS, read
from iroracle_conformance.messages import read_messages
from iroracle_conformance.observation import Observation
from iroracle_fuzz.areas.flags.laws import LAWS, Linked, content
from iroracle_toolchains.bench import Steps
from iroracle_toolchains.routes.driven import bitcode_name
from iroracle_toolchains.toolchain import Invocation

SUMMARIES = {name: law.breach for name, law in LAWS.items()} | {
    "bitcode": "Text and bitcode give different results."
}


class Breach(NamedTuple):
    law: str
    observations: Sequence[Observation[FlagModule]]


def check_laws(
    files: Sequence[Source], dialect: Dialect, *, has_assembler: bool
) -> Steps[list[Breach]]:
    seen: dict[Invocation, Linked] = {}

    def run(program: str, *inputs: Source) -> Steps[Linked]:
        if (invocation := Invocation(program, inputs)) not in seen:
            actual = read(invocation, (yield invocation), dialect)
            said = read_messages(actual.output.stderr, AREAS)
            is_invalid = any(id.startswith("flags.verify.") for each in said for id in each.rules)
            seen[invocation] = Linked(actual.output.ending, actual.facts, is_invalid, actual)
        return seen[invocation]

    def link(*modules: Linked) -> Steps[Linked]:
        given: list[Source] = []
        for made in (each.made for each in modules):
            source = made if isinstance(made, Source) else Source("rest.ll", made.output.stdout)
            given.append(Source("copy.ll", source.text) if source in given else source)
        return run("llvm-link", *given)

    inputs = []
    for file in files:
        inputs.append((yield from run("opt", file))._replace(made=file))
        if not inputs[-1].module:
            return []
    breaches = []
    for name, law in LAWS.items():
        # One module shows a fault of own-copy as well as several, and more plainly.
        given = inputs[:1] if name == "own-copy" else inputs
        if shown := (yield from law.check(link, given, False)):
            breaches.append(Breach(name, [each.made for each in shown]))
    if has_assembler:
        assembled: list[Observation[FlagModule]] = []
        bitcode = []
        for file in files:
            invocation = Invocation("llvm-as", (file,))
            assembled.append(Observation((yield invocation), (invocation,)))
            bitcode.append(Source(bitcode_name(file.name), assembled[-1].output.stdout))
        whole, from_bitcode = (yield from link(*inputs)), (yield from run("llvm-link", *bitcode))
        if content(whole) != content(from_bitcode):
            breaches.append(Breach("bitcode", [whole.made, *assembled, from_bitcode.made]))
    return breaches
