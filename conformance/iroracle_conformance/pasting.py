"""Shell commands that write their own inputs, so that they can be pasted anywhere."""

import re
import shlex
from collections.abc import Sequence
from pathlib import PurePosixPath

from iroracle import Source
from iroracle_grammar.strings import printable, to_bytes

_UNSAFE = re.compile(rb"[^ -~\n]|\\")
_PROGRAM = re.compile(r"""(^|&& |; |\| )(/\S+|'/(?:[^']|'"'"')*')""")


def in_new_folder(files: Sequence[Source], commands: Sequence[str]) -> str:
    writes = (f"{_printf(text)} > {shlex.quote(name)}" for name, text in files)
    return "(" + " &&\n".join(['cd "$(mktemp -d)"', *writes, *commands]) + ")"


def portable(files: Sequence[Source], commands: Sequence[str]) -> str:
    """For another machine: its programs come from PATH. Each command runs, even if one fails."""
    lines = [_PROGRAM.sub(_by_name, each) for each in commands]
    return in_new_folder(files, lines if len(lines) == 1 else ["{\n" + "\n".join(lines) + "\n}"])


def _by_name(found: re.Match[str]) -> str:
    return found[1] + shlex.quote(PurePosixPath(shlex.split(found[2])[0]).name)


def _printf(text: str) -> str:
    """Control codes would not survive being shown and pasted, so they go as escapes."""
    if printable(text) == text and "\t" not in text:
        return f"printf %s {shlex.quote(text)}"
    escaped = _UNSAFE.sub(lambda found: b"\\0%03o" % found[0][0], to_bytes(text))
    return f"printf %b {shlex.quote(escaped.decode())}"
