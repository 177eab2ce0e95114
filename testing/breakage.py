"""Broken toolchains, made from a real one by spoiling what one of its programs gives."""

import re
from functools import cache
from pathlib import Path

from iroracle_toolchains.programs import Programs
from iroracle_toolchains.toolchain import Output

FAULTS = {
    "fails": lambda *_: Output("error", "", "error: no licence\n"),
    "fails in silence": lambda *_: Output("error", "", ""),
    "lacks a library": lambda real, _: Output("unstarted", "", real.stderr),
    "succeeds": lambda real, _: real._replace(ending="ok"),
    "silent": lambda *_: Output("ok", "", ""),
    "echoes": lambda _, given: Output("ok", given, ""),
    "hangs": lambda *_: Output("timeout", "", ""),
    "crashes": lambda *_: Output("crash", "", "Segmentation fault\n"),
}
"""Each takes what the real program gave, and the text of its input files."""


def truncating(real, _given):
    if real.stdout:
        return real._replace(stdout=real.stdout[: len(real.stdout) // 2])
    # clang -### prints its jobs there, after a banner.
    return real._replace(stderr=real.stderr[:100])


def editing(pattern, replacement):
    """A fault that edits the first match in what a program prints."""

    def fault(real, _given):
        edited = re.sub(pattern, replacement, real.stdout, count=1, flags=re.MULTILINE)
        return real._replace(stdout=edited)

    return fault


@cache
def _really(real, words, files):
    return real.execute(words, files)


class Broken(Programs):
    """`programs` have the fault; by default, all. The real ones run once for each input."""

    def __init__(self, real, fault, programs=None, *, runs=True):
        super().__init__(real.name, real.linker, real.limits)
        self._real, self._fault, self._programs, self._runs = real, fault, programs, runs
        self.used, self.spoilt = set(), 0

    def execute(self, words, files=()):
        if "--version" in words:
            return _really(self._real, tuple(words), ())
        real = _really(self._real, tuple(words), tuple(files)) if self._runs else None
        program = re.sub(r"-\d+$", "", Path(words[0]).name)
        self.used.add(program)
        if self._programs and program not in self._programs:
            return real
        broken = self._fault(real, "".join(text for _, text in files))
        self.spoilt += broken != real
        return broken
