"""Holds a toolchain's programs to the laws, and to one that needs its assembler."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from iroracle import Source
from iroracle.dialect import Dialect
from iroracle.flags.model import FlagModule
from iroracle_conformance.areas.flags.reading import AREAS, read
from iroracle_conformance.messages import read_messages
from iroracle_conformance.observation import Observation
from iroracle_fuzz.areas.flags.laws import LAWS, Linked, content
from iroracle_toolchains.bench import Batch, Steps, together
from iroracle_toolchains.routes.driven import bitcode_name
from iroracle_toolchains.toolchain import Invocation, Output

SUMMARIES = {name: law.breach for name, law in LAWS.items()} | {
    "bitcode": "Text and bitcode give different results."
}


class Breach(NamedTuple):
    law: str
    observations: Sequence[Observation[FlagModule]]


def check_laws(
    many: Iterable[Sequence[Source]], dialect: Dialect, run: Batch, *, has_assembler: bool
) -> list[list[Breach]]:
    """The breaches of each set of files. All laws advance together, since a batch costs a fork."""
    checks = [_Check(files, dialect) for files in many]
    together((check.verify(file) for check in checks for file in check.files), run)
    valid = [check for check in checks if all(each.module for each in check.inputs)]
    if has_assembler:
        together((check.assemble(file) for check in valid for file in check.files), run)
    laws = SUMMARIES if has_assembler else LAWS
    shown = iter(together((check.showing(law) for check in valid for law in laws), run))
    found = {check: [Breach(law, seen) for law in laws if (seen := next(shown))] for check in valid}
    return [found.get(check, []) for check in checks]


class _Check:
    """The links of one set of files."""

    def __init__(self, files: Sequence[Source], dialect: Dialect) -> None:
        self.files = files
        self.inputs: list[Linked] = []
        self._dialect = dialect
        self._assembled: list[Observation[FlagModule]] = []
        self._seen: dict[Invocation, Linked] = {}

    def verify(self, file: Source) -> Steps[None]:
        invocation = Invocation("opt", (file,))
        self.inputs.append(self._read(invocation, (yield invocation))._replace(made=file))

    def assemble(self, file: Source) -> Steps[None]:
        invocation = Invocation("llvm-as", (file,))
        self._assembled.append(Observation((yield invocation), (invocation,)))

    def showing(self, law: str) -> Steps[list[Observation[FlagModule]]]:
        """What shows a breach of the law. It is empty if there is none."""
        if law not in LAWS:
            return (yield from self._showing_bitcode())
        # One module shows a fault of own-copy as well as several, and more plainly.
        given = self.inputs[:1] if law == "own-copy" else self.inputs
        shown = yield from LAWS[law].check(self._link, given, False)
        return [each.made for each in shown or ()]

    def _showing_bitcode(self) -> Steps[list[Observation[FlagModule]]]:
        whole = yield from self._link(*self.inputs)
        from_bitcode = yield from self._link_files(
            Source(bitcode_name(file.name), assembled.output.stdout)
            for file, assembled in zip(self.files, self._assembled, strict=True)
        )
        is_kept = content(whole) == content(from_bitcode)
        return [] if is_kept else [whole.made, *self._assembled, from_bitcode.made]

    def _link(self, *modules: Linked) -> Steps[Linked]:
        given: list[Source] = []
        for made in (each.made for each in modules):
            source = made if isinstance(made, Source) else Source("rest.ll", made.output.stdout)
            given.append(Source("copy.ll", source.text) if source in given else source)
        return self._link_files(given)

    def _link_files(self, files: Iterable[Source]) -> Steps[Linked]:
        invocation = Invocation("llvm-link", tuple(files))
        return self._seen.get(invocation) or self._read(invocation, (yield invocation))

    def _read(self, invocation: Invocation, output: Output) -> Linked:
        """Several laws may have asked for it in one round."""
        if invocation not in self._seen:
            actual = read(invocation, output, self._dialect)
            said = read_messages(output.stderr, AREAS)
            is_invalid = any(id.startswith("flags.verify.") for each in said for id in each.rules)
            self._seen[invocation] = Linked(output.ending, actual.facts, is_invalid, actual)
        return self._seen[invocation]
