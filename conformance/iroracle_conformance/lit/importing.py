"""Turns lit tests of llvm-link and the verifier into documented cases, and tries the oracle."""

import re
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Literal, NamedTuple

from iroracle import InputError, Result, Source
from iroracle.api import read_modules
from iroracle.catalogue import RULES
from iroracle.dialect import PROPOSALS, Dialect
from iroracle.flags.model import FLAG_LIST
from iroracle.flags.prediction import predict
from iroracle.rule import rules_in
from iroracle_conformance.case import Case, Expectation, LitChecks
from iroracle_conformance.documented import as_toml
from iroracle_conformance.files import write_whole
from iroracle_conformance.lit.checks import Mismatch, answer, mismatch
from iroracle_conformance.lit.run_lines import Gap, Question, Shell, keyword_lines, run_lines
from iroracle_conformance.suite import cores
from iroracle_grammar.module import Module
from iroracle_grammar.strings import from_bytes, to_bytes
from iroracle_toolchains.file_check import FileCheck, FileCheckError

_SUFFIXES = (".ll", ".test")
_NOT_TESTS = ("Inputs", "Output")
_OUR_WORDS = re.compile(r'module[. ]flag|target (triple|datalayout)|!\{ ?i32 \d, !"')
# These areas' messages are the parser's own, such as "expected type", and fit any other test too.
_SUBJECTS = {"types": r"target\(|elementtype", "regions": r'\btoken\b|\[\s*"'}
_BY_POSITION = re.compile(r"!\d|-NEXT")
_SUBSTITUTION = re.compile(r"\[\[([^][]*)\]\]")
_LINE_OFFSET = re.compile(r"#? *@LINE((?: *[+-] *\d+)?) *")
_STRAY_BYTE = re.compile("[\udc80-\udcff]")


class Imported(NamedTuple):
    test: str
    """Its path below the folder."""
    line: int | None
    verdict: Literal["PASS", "FAIL", "UNSUPPORTED"]
    reason: str = ""
    case: Case | None = None


def import_folder(folder: Path, dialect: Dialect, check: FileCheck) -> list[Imported]:
    """`folder` may also be one test."""
    root, paths = (folder, _find_tests(folder)) if folder.is_dir() else (folder.parent, [folder])
    with ThreadPoolExecutor(cores()) as pool:
        tests = pool.map(
            lambda p: import_test(p, p.relative_to(root).as_posix(), dialect, check), paths
        )
        return [each for test in tests for each in test]


def write_cases(entries: list[Imported], out: Path) -> list[str | None]:
    """Gives the file of each entry that has a case."""
    numbers: Counter[str] = Counter()

    def write(test: str, case: Case) -> str:
        stem = test.rpartition(".")[0] or test
        numbers[stem] += 1
        path = out / f"{stem}-{numbers[stem]}.toml"
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, to_bytes(as_toml(case)))
        return str(path)

    return [write(each.test, each.case) if each.case else None for each in entries]


def _find_tests(folder: Path) -> list[Path]:
    return [
        path
        for path in sorted(folder.rglob("*"))
        if path.suffix.lower() in _SUFFIXES
        and path.is_file()
        and set(path.relative_to(folder).parts).isdisjoint(_NOT_TESTS)
    ]


def import_test(path: Path, name: str, dialect: Dialect, check: FileCheck) -> list[Imported]:
    """One entry for each question that the test asks, or that we cannot follow."""
    text = from_bytes(path.read_bytes())
    if not any(run_lines(text)):
        why = "it is UTF-16, not UTF-8" if "R\0U\0N" in text else "it has no RUN line"
        return [Imported(name, None, "UNSUPPORTED", why)]
    if any(keyword_lines(text, "XFAIL:")):
        return [Imported(name, None, "UNSUPPORTED", "it is marked XFAIL")]
    found = Shell(path).follow(text)
    if not found:
        return [Imported(name, None, "UNSUPPORTED", "it runs neither llvm-link nor the verifier")]
    return [
        Imported(name, each.line, "UNSUPPORTED", each.reason)
        if isinstance(each, Gap)
        else _judged(_case(each, name, dialect), name, each.line, dialect, check)
        for each in found
    ]


def _case(question: Question, test: str, dialect: Dialect) -> Case:
    call = question.stream.call
    return Case(
        id=f"{test}:{question.line}",
        title=f"{test}, line {question.line}",
        source=test,
        command=call.command,
        inputs=tuple(_plainly_named(call.inputs)),
        releases=range(dialect.release, dialect.release + 1),
        expect=Expectation(outcome="ok" if call.succeeds else "error"),
        lit=LitChecks(
            proposals=tuple(sorted(dialect.proposals)),
            paths=tuple(each.name for each in call.inputs),
            reads=question.stream.reads,
            is_sorted=question.stream.is_sorted,
            options=question.options,
            checks=_directives(question),
        ),
    )


def _plainly_named(inputs: list[Source]) -> Iterator[Source]:
    for position, (path, text) in enumerate(inputs):
        stem = re.sub(r"[^-\w]", "", PurePosixPath(path).stem, flags=re.ASCII)[:60]
        yield Source(f"m{position}-{stem}.ll", text)


def _directives(question: Question) -> str:
    if not question.options:
        return ""
    prefixes = question.options[0].partition("=")[2].split(",")
    pattern = re.compile(rf"(?<![-\w])(?:{'|'.join(map(re.escape, prefixes))})[-\w]*(\{{\w+\}})?:")
    lines = [
        _with_line_numbers(each.rstrip("\r"), number)
        for number, each in enumerate(question.checks.split("\n"), 1)
        if pattern.search(each)
    ]
    # Without any, FileCheck has to say so.
    return "\n".join(lines) + "\n"


def _with_line_numbers(directive: str, number: int) -> str:
    """A case keeps only the directives, so `@LINE` has to become the number that it stood for."""

    def replaced(block: re.Match[str]) -> str:
        if plain := _LINE_OFFSET.fullmatch(block[1]):
            return str(number + int(plain[1].replace(" ", "") or 0))
        return f"[[{block[1].replace('@LINE', str(number))}]]"

    return directive if "{LITERAL}" in directive else _SUBSTITUTION.sub(replaced, directive)


def _judged(case: Case, test: str, line: int, dialect: Dialect, check: FileCheck) -> Imported:
    try:
        result = answer(case, dialect)
        rules = _rules(case, result, dialect)
        wrong = mismatch(case, result, check) if rules else None
    except InputError as error:
        if any(error.file == each.file for each in dialect.extensions):
            raise
        return Imported(
            test, line, "UNSUPPORTED", f"an input is not IR that we read: {error.cause}"
        )
    except FileCheckError as error:
        return Imported(test, line, "UNSUPPORTED", str(error))
    if why := _beyond_us(case, rules, wrong, dialect):
        return Imported(test, line, "UNSUPPORTED", why)
    if not wrong:
        return Imported(test, line, "PASS", "", replace(case, rules=rules))
    helps = (name for name in PROPOSALS if _passes_with(name, case, dialect, check))
    hint = "".join(f"; it passes --with {name}" for name in helps)
    return Imported(test, line, "FAIL", wrong.why + hint, replace(case, rules=rules))


def _passes_with(proposal: str, case: Case, dialect: Dialect, check: FileCheck) -> bool:
    return not mismatch(case, answer(case, dialect.adding(proposal)), check)


def _rules(case: Case, result: Result, dialect: Dialect) -> tuple[str, ...]:
    """Those that the case meets. They only file it; the expected result is the test's own."""
    modules = read_modules(case.inputs, dialect)
    met = {rule.id for rule in predict(case.command, modules, dialect).run.rules}
    met.update(each.rule for each in result.diagnostics if each.severity != "note")
    if not met and any(each.flags is not None for each in modules):
        met.add("flags.merge.union" if case.command == "link" else "flags.verify.behavior-range")
    # Targets that merge in silence meet no rule with anything to say, but are checked all the same.
    if not met and len(modules) > 1:
        met.update("flags.link.triple" for each in modules if each.triple.text)
        met.update("flags.link.data-layout" for each in modules if each.data_layout.text)
    # The first gives the case its area.
    return tuple(sorted(met, key=lambda id: (not rules_in(dialect)[id].proposal, id)))


def _beyond_us(case: Case, rules: tuple[str, ...], wrong: Mismatch | None, dialect: Dialect) -> str:
    """A test that fails on something other than flags says nothing against the oracle."""
    assert case.lit
    assert case.expect
    if not rules:
        return "its inputs have no module flags or targets to merge, and meet none of our rules"
    if any(_STRAY_BYTE.search(each) for each in (case.lit.checks, *dict(case.inputs).values())):
        return "it is not UTF-8, which a case file must be"
    modules = [Module(text, name=name, release=dialect.release) for name, text in case.inputs]
    has_metadata = any(set(each.metadata_names) - {FLAG_LIST} for each in modules)
    kinds = ("define", "declare", "global", "type", "source", "other")
    has_code = any(each.index.entities(kind) for each in modules for kind in kinds)
    if not wrong or not (has_code or has_metadata or _is_about_header(wrong)):
        return ""
    if wrong.directive is None:
        is_ours = case.expect.outcome == "ok" or _is_ours(case.lit.checks, case)
        return "" if is_ours else "it expects an error that is not about a rule of ours"
    if not _is_ours(wrong.directive, case):
        return f"it checks more than flags: `{wrong.directive}`"
    has_nodes = has_metadata or any(each.has_attachment("dbg") for each in modules)
    if has_nodes and "stdout" in case.lit.reads and _BY_POSITION.search(wrong.directive):
        return f"other metadata decides the numbers and order of nodes: `{wrong.directive}`"
    return ""


def _is_about_header(wrong: Mismatch) -> bool:
    """What the tools print around the flags and the diagnostics."""
    return bool(
        re.search(r"ModuleID|source_filename|is broken|does not verify", wrong.directive or "")
    )


def _is_ours(checks: str, case: Case) -> bool:
    inputs = "".join(text for _, text in case.inputs)
    absent = {area for area, subject in _SUBJECTS.items() if not re.search(subject, inputs)}
    patterns = filter(None, (r.recognised_by for r in RULES.values() if r.area not in absent))
    return bool(_OUR_WORDS.search(checks)) or any(re.search(p, checks, re.I) for p in patterns)
