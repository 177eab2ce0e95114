"""Broken toolchains, made from a real one by spoiling what one of its programs gives."""

import re
from copy import copy
from functools import cache, partial
from pathlib import Path

from iroracle_toolchains.programs import execute
from iroracle_toolchains.routes.driven import Driven
from iroracle_toolchains.toolchain import Limits, Output, Toolchain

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
def _really(words, files):
    return execute(words, files, Limits())


@cache
def _in_library(route, invocation):
    return route.run(invocation)


class Broken(Toolchain):
    """`programs` have the fault; by default, all. The real ones run once for each input.

    A library has no programs, so there they are the operations that it stands in for.
    """

    def __init__(self, real, fault, programs=None, *, runs=True):
        routes = list(map(copy, real.routes))
        super().__init__(real.name, real.location, routes)
        self._fault, self._programs, self._runs = fault, programs, runs
        self.used, self.spoilt = set(), 0
        for route, sound in zip(routes, real.routes, strict=True):
            if route.is_library:
                route.run = partial(self._in_library, sound)
            else:
                route.execute = partial(self._execute, route)
                if isinstance(route, Driven):
                    route._tried = {}

    def _execute(self, route, words, files=()):
        if {"--version", "-print-effective-triple"} & set(words):
            return _really(tuple(words), ())
        name = re.sub(r"-\d+$", "", Path(words[0]).name) if route.name == "tools" else route.name
        return self._spoil(name, _really(tuple(words), tuple(files)) if self._runs else None, files)

    def _in_library(self, sound, invocation):
        return self._spoil(invocation.program, _in_library(sound, invocation), invocation.files)

    def _spoil(self, program, real, files):
        self.used.add(program)
        if self._programs and program not in self._programs:
            return real
        broken = self._fault(real, "".join(text for _, text in files))
        self.spoilt += broken != real
        return broken
