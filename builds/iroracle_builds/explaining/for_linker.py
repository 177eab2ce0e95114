"""Explains a link as lld would do it."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from iroracle.dialect import RELEASES
from iroracle.flags.prediction import predict
from iroracle.result import Result
from iroracle_builds.explaining import abis, by_input, incompatible, lto, lto_flags, targets
from iroracle_builds.explaining.diagnosis import Diagnosis, Question, about_code, by_severity
from iroracle_builds.explaining.explanation import Explanation
from iroracle_builds.explaining.findings import Finding
from iroracle_builds.explaining.for_files import Read, read_inputs, several_programs
from iroracle_builds.explaining.inputs import check_code
from iroracle_builds.explaining.links import Link
from iroracle_builds.explaining.remedies import listed
from iroracle_builds.explaining.requirements import unmet_by_inputs
from iroracle_builds.explaining.survey import Survey
from iroracle_builds.explaining.traps import traps
from iroracle_builds.explaining.verdict import RealLink, Verdict
from iroracle_builds.linking import machines
from iroracle_builds.linking.driver import Linker, LinkerCall
from iroracle_builds.linking.files import LinkFile
from iroracle_builds.linking.line import Line
from iroracle_builds.linking.link import Gathered, gather, read_line, with_folders_expanded
from iroracle_builds.reading.library import Library
from iroracle_builds.reading.origin import Origin, Reason, Skipped
from iroracle_builds.reading.unpack import Blob

_FIRST_TO_READ_EVERY_MEMBER = 15


class _Judged(NamedTuple):
    read: Read
    plan: lto.Plan
    result: Result
    findings: list[Finding]


def explain_link(call: LinkerCall, folder: Path, question: Question) -> Explanation:
    """If the linker has no program, its arguments are just what the user listed."""
    linker, release = call.linker, call.linker.release or question.dialect.release
    dialect = replace(question.dialect, release=min(max(release, RELEASES[0]), RELEASES[-1]))
    question = question._replace(dialect=dialect)
    line = read_line(call.arguments, linker.flavor, folder)
    line.requests = [each for each in line.requests if each.name not in call.compiled]
    has_folder = False
    if not linker.program:
        requests = list(with_folders_expanded(line.requests))
        has_folder, line.requests = requests != line.requests, requests
        line.roots.append(("main", "the C runtime"))
    with closing(Library()) as library:
        gathered = gather(line, linker.flavor, release, folder, library)
        linked, reasons, seen = gathered.resolution
        judged = _judge(linked, line, linker, question, library)
        findings = [*_of_files(gathered, line, linker, release), *judged.findings]
        is_blind = any(not each.symbols.is_complete for each in seen) or bool(line.unmodelled)
        if is_blind and len(linked) < len(seen):
            everything = _judge(seen, line, linker, question._replace(deep=False), library)
            findings += _if_pulled_in(everything.findings, findings)
    if any(each.rule == "link.machine" for each in findings):
        findings = [each for each in findings if not (each.rule or "").startswith("flags.link.")]
    programs = several_programs(
        [e.name for e in linked if has_folder and b"main" in e.symbols.defined]
    )
    doubts = [*_doubts(line, linker), *programs]
    skipped = [*call.missing, *gathered.skipped]
    unread = [*gathered.unread, *judged.read.skipped]
    unseen = [*doubts, *_unseen(call, line, unread)]
    in_link = set(linked)
    real = RealLink(
        verdict=_verdict(findings, skipped, is_doubtful=bool(doubts), is_partial=bool(unseen)),
        linker=linker.flavor,
        release=release,
        program=linker.program,
        members=reasons,
        left_out=[each.name for each in seen if each.kind == "bitcode" and each not in in_link],
        merged=[each.name for each in judged.plan.merged],
        thin=[each.name for each in judged.plan.thin],
        unseen=unseen,
        assumptions=list(_assumptions(linker, line, seen, release)),
    )
    findings = by_severity(_with_reasons(each, reasons) for each in findings)
    return Explanation(
        dialect=dialect,
        diagnoses=[Diagnosis(Link(None, judged.read.inputs), judged.result, findings)],
        skipped=[*skipped, *unread],
        remarks=judged.read.remarks,
        real_link=real,
    )


def _of_files(gathered: Gathered, line: Line, linker: Linker, release: int) -> Iterator[Finding]:
    linked, _, seen = gathered.resolution
    reads_all = linker.flavor == "ld.lld" and release >= _FIRST_TO_READ_EVERY_MEMBER
    in_link = set(linked)
    others = [each for each in seen if reads_all and each not in in_link]
    # ld64.lld only warns, and leaves the file out.
    if linker.flavor != "ld64.lld":
        wanted = machines.of_emulation(line.emulation or "wasm32" * (linker.flavor == "wasm-ld"))
        yield from incompatible.mixed_machines([*linked, *others], wanted)
    yield from incompatible.unreadable_bitcode(linked, others, f"lld {release}")
    yield from incompatible.without_target([*linked, *others])
    yield from incompatible.shared_in_static_link(gathered.static_shared)
    yield from incompatible.gcc_objects(linked)


def _judge(
    files: Sequence[LinkFile], line: Line, linker: Linker, question: Question, library: Library
) -> _Judged:
    blobs = (Blob(Origin(e.name, e.is_member, file=e.name), e.load()) for e in files if e.load)
    read = read_inputs((), question, blobs=blobs, library=library)
    # Device code that a host module carries is for another link.
    inputs = [each for each in read.inputs if not each.origin.bundle]
    dialect, is_fatal = question.dialect, line.has_fatal_warnings
    plan, survey = lto.plan(inputs, line.lto_mode), Survey(inputs, dialect)
    of_code = check_code(plan.merged, dialect)
    flags = predict("link", [each.module for each in plan.merged], dialect)
    circles = (
        lto.import_circles(plan.thin, {each.name: each for each in files}) if line.imports else []
    )
    invalid = by_input.invalid_inputs(Survey(plan.thin, dialect), link_fails=True)
    found = [
        *lto.mixed_modes(inputs, line.lto_mode),
        *lto.mixed_splitting(inputs, plan.merged),
        *incompatible.mismatched_directives(files, line.directives),
        *lto_flags.merge_findings(
            Survey(plan.merged, dialect), Result(flags), has_fatal_warnings=is_fatal
        ),
        *(replace(each, effect="fails") for each in invalid),
        *lto_flags.import_findings(circles, dialect, has_fatal_warnings=is_fatal),
        *traps(survey),
    ]
    if linker.flavor == "ld.lld":
        found += [
            *abis.mixed_abis(files, *plan, dialect.release),
            *abis.other_formats(*plan),
            *abis.mixed_signing(survey),
        ]
    found = _without_echoes(found)
    found += lto_flags.whole_link_findings(survey, {e.key for e in found} | _keys_behind(found))
    found += targets.different_targets(survey)
    found += [
        replace(e, effect="fails") if e.severity == "error" else e for e in about_code(of_code)
    ]
    found += [each for text in question.required for each in unmet_by_inputs(text, survey)]
    return _Judged(read._replace(inputs=inputs), plan, Result(flags, *of_code), found)


def _keys_behind(findings: Sequence[Finding]) -> set[str | None]:
    """The flags that say the same as a refusal which is certain."""
    keys = {
        "link.split-lto-unit": "EnableSplitLTOUnit",
        "link.unified-lto": "UnifiedLTO",
        "link.abi": "target-abi",
        "link.pointer-authentication": abis.SIGNING_VERSION,
    }
    return {keys[each.rule] for each in findings if each.rule in keys and each.effect == "fails"}


def _without_echoes(findings: list[Finding]) -> list[Finding]:
    echoes = _keys_behind(findings)
    return [each for each in findings if each.key not in echoes]


def _if_pulled_in(possible: Sequence[Finding], certain: Sequence[Finding]) -> list[Finding]:
    known = {(each.rule, each.key) for each in certain if each.effect}
    return [
        replace(each, effect="may-fail", conditions=(*each.conditions, "archive-member"))
        for each in possible
        if each.effect and (each.rule, each.key) not in known
    ]


def _with_reasons(finding: Finding, reasons: Mapping[str, Reason]) -> Finding:
    is_tied = len({len(row.inputs) for row in finding.rows}) == 1 and not finding.blamed
    suspects = (
        [name for row in finding.rows for name in row.inputs] if is_tied else finding.culprits
    )
    files = dict.fromkeys(name.removesuffix("(module 2)") for name in suspects)
    return replace(finding, pulled_in={name: reasons[name] for name in files if name in reasons})


def _verdict(
    findings: Sequence[Finding], skipped: Sequence[Skipped], *, is_doubtful: bool, is_partial: bool
) -> Verdict:
    effects = {each.effect for each in findings}
    if not is_doubtful and ("fails" in effects or any(each.is_fault for each in skipped)):
        return "fails"
    return "may-fail" if is_partial or effects - {None} else "links"


def _doubts(line: Line, linker: Linker) -> Iterator[str]:
    """What could make a link fail that we would pass, or pass one that we would fail."""
    if linker.other:
        yield f"the linker is {linker.other}, and this is what {linker.flavor} would do"
    if line.unmodelled and linker.flavor == "ld.lld":
        yield f"these options are not modelled: {' '.join(line.unmodelled)}"
    if line.emulation and line.emulation.endswith(("pe", "pep")):
        yield "this is a MinGW link, which is read as if it were for ELF"


def _unseen(call: LinkerCall, line: Line, skipped: Sequence[Skipped]) -> Iterator[str]:
    if line.unchecked:
        yield f"these options check code that is yet to be generated: {' '.join(line.unchecked)}"
    for source in call.compiled.values():
        yield f"the command compiles {source}; compile it first with -c, and link the object"
    yield from (f"{each.input} could not be read" for each in skipped if each.is_fault)


def _assumptions(
    linker: Linker, line: Line, files: Sequence[LinkFile], release: int
) -> Iterator[str]:
    if not linker.program:
        yield "no start files or system libraries are linked, and something calls main"
    if release not in RELEASES:
        yield f"lld {release} treats flags as the nearest release that iroracle knows does"
    if linker.flavor != "ld.lld":
        yield f"{linker.flavor} picks archive members as ld.lld does"
        yield "frameworks, universal files and the libraries that objects ask for hold no bitcode"
        if line.unmodelled:
            yield f"these options can only pull in more members: {' '.join(line.unmodelled)}"
    if unread := [
        each.name for each in files if not each.symbols.is_complete and each.kind != "damaged"
    ]:
        yield f"the symbols of {listed(unread)} were not all read, so any member may be pulled in"
    if triples := [each.triple for each in files if each.triple and not each.machine]:
        yield f"the machine and ABI of {listed(triples)} fit the link"
