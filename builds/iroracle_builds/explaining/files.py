"""Reads a build's files and has the oracle diagnose them. A bad input costs only itself."""

from collections.abc import Mapping, Sequence

from iroracle import Diagnostic, InputError
from iroracle.areas import link_needs_code
from iroracle.dialect import Dialect
from iroracle_builds.explaining.diagnosis import diagnose
from iroracle_builds.explaining.explanation import Explanation
from iroracle_builds.explaining.inputs import Input, InputParser
from iroracle_builds.reading.origin import Skipped
from iroracle_builds.reading.reader import Reader


def explain(
    words: Sequence[str],
    dialect: Dialect,
    *,
    required: Sequence[str] = (),
    behaviors: Mapping[str, int] | None = None,
    deep: bool | None = None,
) -> Explanation:
    whole_for = dialect.release if link_needs_code(dialect) else None
    reader = Reader(words, deep=deep, whole_for=whole_for)
    parser = InputParser(dialect)
    inputs: list[Input] = []
    skipped: list[Skipped] = []
    remarks: list[Diagnostic] = []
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
    keys = {flag.key for each in inputs for flag in each.module.flags or ()} if behaviors else set()
    for key in behaviors or ():
        change = "gave another behaviour to" if key in keys else "did nothing: no input has"
        remarks.append(_remark(f"--what-if {change} '{key}'"))
    diagnoses = diagnose(inputs, dialect, required=required, behaviors=behaviors)
    return Explanation(dialect=dialect, diagnoses=diagnoses, skipped=skipped, remarks=remarks)


def _remark(message: str, file: str | None = None) -> Diagnostic:
    return Diagnostic("note", "explain.input", message, file, None)
