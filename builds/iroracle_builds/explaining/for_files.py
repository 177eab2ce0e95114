"""Explains a list of files as llvm-link would merge them. A bad input costs only itself."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from iroracle import Diagnostic, InputError
from iroracle.areas import link_needs_code
from iroracle_builds.explaining.diagnosis import Question, diagnose
from iroracle_builds.explaining.explanation import Explanation
from iroracle_builds.explaining.inputs import Input, InputParser, with_behaviors
from iroracle_builds.explaining.remedies import listed
from iroracle_builds.reading.library import Library
from iroracle_builds.reading.origin import Skipped
from iroracle_builds.reading.reader import Reader
from iroracle_builds.reading.unpack import Blob


class Read(NamedTuple):
    inputs: list[Input]
    skipped: list[Skipped]
    remarks: list[Diagnostic]


def explain_files(words: Sequence[str], question: Question) -> Explanation:
    inputs, skipped, remarks = read_inputs(words, question)
    programs = several_programs([each.name for each in inputs if each.origin.defines_main])
    remarks += [Diagnostic("warning", "explain.input", each, None, None) for each in programs]
    diagnoses = diagnose(inputs, question.dialect, required=question.required)
    return Explanation(
        dialect=question.dialect, diagnoses=diagnoses, skipped=skipped, remarks=remarks
    )


def several_programs(with_main: Sequence[str]) -> list[str]:
    if len(with_main) < 2:
        return []
    return [
        f"the folder holds several programs and is not one link, since {listed(with_main)} each"
        " define main; give the link command of one of them"
    ]


def read_inputs(
    words: Sequence[str],
    question: Question,
    *,
    blobs: Iterable[Blob] = (),
    library: Library | None = None,
) -> Read:
    dialect, required, behaviors, deep = question
    whole_for = dialect.release if link_needs_code(dialect) else None
    reader = Reader(words, blobs=blobs, library=library, deep=deep, whole_for=whole_for)
    parser = InputParser(dialect)
    inputs, skipped, remarks = Read([], [], [])
    for found in reader:
        if isinstance(found, Skipped):
            skipped.append(found)
        elif not found.content:
            # llvm-link takes it for a module, but in a build it is a compile that went wrong.
            skipped.append(Skipped(found.origin.name, "empty", is_fault=True))
        else:
            try:
                text = found.text("link", dialect.release)
                inputs.append(parser.parse(found.origin, text, found.code))
            except InputError as error:
                line = f"line {error.line}: " if error.line else ""
                skipped.append(Skipped(error.file, line + error.cause, is_fault=True))
            if found.remark:
                remarks.append(_remark(found.remark, found.origin.name))
    if not reader.is_deep and deep is None:
        remarks.append(_remark("only the flags were read; --deep finds damage in the code too"))
    if required and skipped:
        remarks.append(_remark("--require says nothing of the inputs that were skipped"))
    if behaviors:
        keys = {flag.key for each in inputs for flag in each.module.flags or ()}
        for key in behaviors:
            change = "gave another behaviour to" if key in keys else "did nothing: no input has"
            remarks.append(_remark(f"--what-if {change} '{key}'"))
        inputs = [with_behaviors(each, behaviors) for each in inputs]
    return Read(inputs, skipped, remarks)


def _remark(message: str, file: str | None = None) -> Diagnostic:
    return Diagnostic("note", "explain.input", message, file, None)
