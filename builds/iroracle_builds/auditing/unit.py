"""Audits one compile command."""

import re
from collections.abc import Hashable, Iterator
from dataclasses import dataclass, field
from functools import cache, partial
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory

from iroracle import InputError
from iroracle_builds.auditing.compiler import CompileError, Compiler, Job, Stages
from iroracle_builds.auditing.database import Compile, absolute, shown
from iroracle_builds.auditing.findings import Copy, Failure, Fate, Place, Pragma
from iroracle_builds.auditing.macros import Macros
from iroracle_builds.auditing.pragmas import Site, Written, find_sites
from iroracle_grammar.strings import from_bytes

_LTO_NOTE = (
    "With -flto the loop passes run at link time, so the commands that have it were audited"
    " without it. Inlining across files may change what happens."
)
_MOST_LINES = 6
_WIDEST_LINE = 200


@dataclass
class Unit:
    """A pragma's key is the same in every compile, and in every use of its macro."""

    pragmas: list[tuple[Hashable, Pragma]] = field(default_factory=list)
    """Each has the fate of one copy. It has no `copies` if that copy is dead code."""
    unused: dict[Hashable, Place] = field(default_factory=dict)
    failures: list[Failure] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    compilers: list[str] = field(default_factory=list)


def audit_unit(compiler: Compiler, command: Compile) -> Unit:
    unit = Unit()
    try:
        jobs = compiler.jobs(command)
        if not jobs and not command.file:
            raise CompileError("this command compiles no C, C++ or related source file")
    except (CompileError, InputError) as error:
        return Unit(failures=[Failure(shown(command.file or command.words[0]), str(error))])
    for job in jobs:
        unit.compilers.append(job.version)
        unit.notes += [_LTO_NOTE] * job.had_lto
        try:
            with TemporaryDirectory(prefix="iroracle-") as scratch:
                _audit_job(Stages(compiler, job, Path(scratch)), unit, is_alone=not command.file)
        except (CompileError, InputError) as error:
            unit.failures.append(Failure(_name(job), str(error)))
    return unit


def _name(job: Job) -> str:
    return shown(absolute(job.source, job.folder))


def _audit_job(stages: Stages, unit: Unit, *, is_alone: bool) -> None:
    job, preprocessed = stages.job, stages.preprocessed()
    sites = find_sites(preprocessed, job.folder)
    if not sites:
        if is_alone:
            stages.before_passes()  # A command that does not compile is still an error.
        return
    # Imported late, so that a project without pragmas does not pay for the oracle.
    from iroracle_builds.auditing.hinted import FrontEnd
    from iroracle_builds.auditing.tracing import NO_CODE, Tracer
    from iroracle_grammar.module import Module

    read = partial(Module, name=f"clang's IR for {_name(job)}", release=job.release)
    front = FrontEnd(read(stages.before_passes()), sites, job)
    tracer, sources = Tracer(stages, front, read), _Sources(sites, Macros(preprocessed))
    for site in sites:
        for written in site.pragmas:
            key, blank = sources.entry(site, written, NO_CODE)
            unit.unused[key] = blank.place
    for loop in front.loops:
        for written in loop.site.pragmas:
            fates = list(tracer.copies(loop, written))
            unit.pragmas += [] if fates else [sources.entry(loop.site, written, NO_CODE)]
            for symbol, fate in fates:
                copy = Copy(front.source_name(symbol), symbol, _name(job), loop.place.line, *fate)
                unit.pragmas.append(sources.entry(loop.site, written, fate, copy))


class _Sources:
    """Finds pragmas in the files as the user wrote them."""

    def __init__(self, sites: list[Site], macros: Macros) -> None:
        self._macros = macros
        self._lines = cache(_read_lines)
        self._identity = cache(self._identify)
        runs = groupby(sites, key=lambda each: each.line_end)
        self._neighbours = {site: run for run in (list(r) for _, r in runs) for site in run}

    def entry(
        self, site: Site, written: Written, fate: Fate, *copies: Copy
    ) -> tuple[Hashable, Pragma]:
        key, macro = self._identity(site)
        lines = self._lines(site.file)[written.line - 1 : written.line - 1 + _MOST_LINES]
        column = _indent(lines[0]) + 1 if lines else 1
        source = tuple(each[:_WIDEST_LINE] for each in _to_end_of_loop(lines, site, written))
        pragma = Pragma(
            shown(site.file), written.line, column, written.text, macro, source, *fate, copies
        )
        return (key, site.pragmas.index(written)), pragma

    def _identify(self, site: Site) -> tuple[Hashable, str | None]:
        neighbours = self._neighbours[site]
        line = "".join(self._lines(site.file)[site.loop_line - 1 : site.loop_line])
        names = re.findall(r"\w+", line) if site.pragmas[-1].line == site.loop_line else []
        loops = [each for name in names for each in self._macros.loops_of(name, site.offset)]
        position = neighbours.index(site)
        if len(loops) != len(neighbours):
            return (site.file, site.loop_line, position), None
        return loops[position], re.split(r"\W", loops[position][0])[0]


def _read_lines(file: str) -> list[str]:
    """A `#line` directive may name a file that is not there."""
    path = Path(file)
    lines = path.read_bytes().splitlines() if path.is_file() else []
    return [from_bytes(each).removeprefix("\ufeff") for each in lines]


def _to_end_of_loop(lines: list[str], site: Site, written: Written) -> Iterator[str]:
    """Judged by indentation, which is good enough to show a reader."""
    head = max(site.loop_line - written.line, 0)
    yield from lines[: head + 1]
    for line in lines[head + 1 :]:
        if _indent(line) <= _indent(lines[head]) and line.strip() != "{":
            return
        yield line


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
