"""What the routes through clang and lld share: both need a triple, and link only bitcode."""

import re
import shlex
from abc import abstractmethod
from collections.abc import Sequence
from functools import cached_property, lru_cache

from iroracle import InputError
from iroracle.dialect import Dialect
from iroracle.flags.model import FLAG_LIST, FlagModule
from iroracle_grammar.module import Module
from iroracle_grammar.strings import from_bytes
from iroracle_toolchains.programs import Executing
from iroracle_toolchains.routes.assembling import Unwritable, assemble
from iroracle_toolchains.toolchain import Files, Invocation, Limits, Output
from iroracle_toolchains.versions import Banner

_TRIPLE = re.compile(r'^\s*target\s+triple\s*=\s*"([^"]*)"', re.MULTILINE)
_LAYOUT = re.compile(r"^\s*target\s+datalayout", re.MULTILINE)
_CODE = re.compile(r"^\s*(?:[@%$]|define|declare|module|attributes)", re.MULTILINE)
_FATAL = re.compile(r"^(?:LLVM ERROR|fatal error: error in backend): ", re.MULTILINE)
_BROKEN = re.compile(_FATAL.pattern + "Broken (?:module|function)", re.MULTILINE)


class Driven(Executing):
    """One program, which does its operations as a side effect of its usual job."""

    keeps_layout = False
    program: str
    """Its name for itself, before the version."""

    def __init__(self, words: Sequence[str], limits: Limits) -> None:
        super().__init__(limits)
        self.words = tuple(words)
        self._tried: dict[Invocation, Output] = {}

    @cached_property
    def banner(self) -> Banner:
        return Banner.read(self.program, self.words, self.execute([*self.words, "--version"]))

    @property
    @abstractmethod
    def triple(self) -> str:
        """One that it has a target for."""

    @abstractmethod
    def command(self, invocation: Invocation) -> tuple[list[str], Files]:
        """For one that has been restated."""

    def restated(self, invocation: Invocation) -> Invocation:
        if any(triple_of(text) is not None for _, text in invocation.files):
            return invocation
        stated = f'target triple = "{self.triple}"\n'
        return invocation._replace(files=tuple((n, stated + text) for n, text in invocation.files))

    def run(self, invocation: Invocation) -> Output:
        output = self.execute_restated(invocation)
        # Aborting is how both refuse a module that is invalid.
        if output.ending == "crash" and (broken := _BROKEN.search(output.stderr)):
            return Output("error", "", output.stderr[: broken.start()])
        return output

    def execute_restated(self, invocation: Invocation) -> Output:
        """clang catches LLVM's fatal errors, on which LLVM's own tools abort."""
        output = self.execute(*self.command(self.restated(invocation)))
        is_fatal = output.ending == "error" and _FATAL.search(output.stderr)
        return output._replace(ending="crash") if is_fatal else output

    def doer(self, program: str) -> str:
        return shlex.join(self.words)

    def replay(self, invocation: Invocation) -> tuple[Files, str]:
        words, files = self.command(self.restated(invocation))
        return files, shlex.join(words)

    def on_bare(self, program: str, triples: Sequence[str]) -> Output:
        """What it makes of modules that have nothing but these triples."""
        files = ((f"m{n}.ll", f'target triple = "{each}"\n') for n, each in enumerate(triples))
        if (invocation := Invocation(program, tuple(files))) not in self._tried:
            self._tried[invocation] = self.run(invocation)
        return self._tried[invocation]

    def refuses_targets(self, invocation: Invocation) -> str | None:
        triples = [each for _, text in invocation.files if (each := triple_of(text))]
        is_own = set(triples) <= {self.triple}
        if is_own or self.on_bare(invocation.program, triples).ending != "error":
            return None
        return f"{self.name} does not take these targets"

    def cannot_link(self, files: Files) -> str | None:
        """Why these cannot be given to it as bitcode, just as they are."""
        if any(_LAYOUT.search(text) for _, text in files):
            return f"{self.name} reads bitcode, whose data layout is upgraded or replaced"
        triples = {triple_of(text) for _, text in files}
        if "" in triples or (None in triples and len(triples) > 1):
            return f"{self.name} needs a triple in each module"
        modules = [flags_of(*each) for each in files]
        if not all(each and bitcode_of(each, "") for each in modules):
            return f"the route through {self.name} links only flags of numbers, strings and tuples"
        if any(
            flag.key == "Linker Options" for each in modules if each for flag in each.flags or ()
        ):
            return f"{self.name} reads bitcode, in which Linker Options is upgraded"
        return None


def triple_of(text: str) -> str | None:
    found = _TRIPLE.search(text)
    return found[1] if found else None


@lru_cache(maxsize=4096)
def flags_of(name: str, text: str) -> FlagModule | None:
    """None if the module has anything else. A linker would drop its unused globals."""
    try:
        module = Module(text, name=name, release=Dialect().release)
        is_bare = not _CODE.search(_TRIPLE.sub("", text)) and module.metadata_names.keys() <= {
            FLAG_LIST
        }
        return FlagModule.read(module, Dialect()) if is_bare else None
    except InputError:
        return None


def bitcode_of(module: FlagModule, layout: str) -> str | None:
    flags = None if module.flags is None else [each.node for each in module.flags]
    try:
        raw = assemble(flags, name=module.file, triple=module.triple.text, layout=layout)
    except Unwritable:
        return None
    return from_bytes(raw)


@lru_cache(maxsize=4096)
def as_bitcode(file: tuple[str, str], layout: str) -> tuple[str, str]:
    module = flags_of(*file)
    assert module
    return bitcode_name(file[0]), bitcode_of(module, layout) or ""


def bitcode_name(name: str) -> str:
    return f"{name.removesuffix('.ll')}.bc"
