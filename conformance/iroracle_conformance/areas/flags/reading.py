"""Reads back what a tool made of the flags."""

from iroracle import InputError
from iroracle.dialect import Dialect
from iroracle.flags.model import FlagModule, Target
from iroracle.rule import Command
from iroracle_builds.reading.bitcode.modules import BITCODE, contents, split
from iroracle_builds.reading.errors import Damaged
from iroracle_conformance.areas.flags.routes import without_its_own
from iroracle_conformance.observation import Observation, observed
from iroracle_grammar.module import Module
from iroracle_grammar.strings import to_bytes
from iroracle_toolchains.bench import Bench
from iroracle_toolchains.routes.assembling import PRODUCER
from iroracle_toolchains.toolchain import Invocation, Output

AREAS = ("flags", "target-id")
"""Those that have rules about flags."""


def observe(invocation: Invocation, output: Output, bench: Bench) -> Observation[FlagModule]:
    actual = read(invocation, output, bench.dialect)
    if not actual.facts:
        return actual
    route, release = bench.toolchain.route_for(invocation), bench.dialect.release
    return actual._replace(facts=without_its_own(route, invocation, actual.facts, release))


def read(invocation: Invocation, output: Output, dialect: Dialect) -> Observation[FlagModule]:
    def flags(text: str) -> FlagModule:
        return FlagModule.read(Module(text, name="its output", release=dialect.release), dialect)

    if output.ending != "ok" or not to_bytes(output.stdout[:4]).startswith(BITCODE):
        return observed(invocation, output, flags)
    try:
        (written,) = split(to_bytes(output.stdout))
        found = contents(written)
        if written.producer == PRODUCER or not found or found.unsupported:
            raise Damaged("it is not the result of a link")
        return Observation(
            output, (invocation,), flags(found.outline.text("link", dialect.release))
        )
    except (Damaged, InputError, ValueError) as error:
        return Observation(output, (invocation,), unusable=f"cannot read its output: {error}")


def comparable(command: Command, module: FlagModule) -> FlagModule:
    """opt fills in a missing data layout from the triple, which is not ours to predict."""
    return module._replace(data_layout=Target()) if command == "verify" else module
