"""Verifies, optimizes and links through clang's front end, which takes IR as a language."""

from functools import cached_property

from iroracle_toolchains.routes.driven import Driven, as_bitcode, triple_of
from iroracle_toolchains.toolchain import O2, Files, Invocation, Output

_OPTIONS = ("-emit-llvm", "-Wno-override-module", "-fno-caret-diagnostics", "-o", "-", "-x", "ir")
# The driver would also vectorize what no hint asks for, which with a real target widens the copies
# of an unrolled loop again.
_OPTIMIZING = ("-O2", "-funroll-loops")
_REMARKS = "-pass-remarks="
_DESTINATION = "llvm-link"
_LINKS_IR_SINCE = 17


class Clang(Driven):
    name = "clang"
    program = "clang"
    links = True
    """False beside an lld, since that is what the toolchain's users link with."""

    @cached_property
    def triple(self) -> str:
        return self.execute([*self.words, "-print-effective-triple"]).stdout.strip()

    def lacks(self, invocation: Invocation) -> str | None:
        program, files, options = invocation
        if program != "opt" and not (program == "llvm-link" and self.links):
            return f"clang cannot stand in for {program}"
        if program == "llvm-link" and 0 < self.banner.major < _LINKS_IR_SINCE:
            return f"before {_LINKS_IR_SINCE}, clang ignores -mlink-bitcode-file if its input is IR"
        if options and options[-1] not in O2:
            return "clang runs no single pass, but only -O2"
        triples = {triple_of(text) for _, text in files}
        if len(triples) > 1 or "" in triples:
            return "clang gives every module one triple"
        is_link = program == "llvm-link"
        return (self.cannot_link(files) if is_link else None) or self.refuses_targets(invocation)

    def run(self, invocation: Invocation) -> Output:
        if invocation.options:
            # Its abort on an invalid input looks like one on a module that its passes broke.
            verified = self.run(invocation._replace(options=()))
            return self.execute_restated(invocation) if verified.ending == "ok" else verified
        return super().run(invocation)

    def command(self, invocation: Invocation) -> tuple[list[str], Files]:
        program, files, options = invocation
        triple = triple_of(files[0][1]) or self.triple
        words = [*self.words, "-cc1", "-triple", triple, *_OPTIONS]
        words += _OPTIMIZING if options else ["-disable-llvm-passes"]
        for setting in options[:-1]:
            is_remarks = setting.startswith(_REMARKS)
            words += [setting.replace(_REMARKS, "-Rpass=")] if is_remarks else ["-mllvm", setting]
        if program == "opt":
            return [*words, files[0][0]], files
        # As llvm-link does, it links each of them into a module that is empty.
        linked = [as_bitcode(each, "") for each in files]
        words += (word for name, _ in linked for word in ("-mlink-bitcode-file", name))
        return [*words, _DESTINATION], ((_DESTINATION, f'target triple = "{triple}"\n'), *linked)
