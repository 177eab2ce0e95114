"""A finding on disk: its inputs, a command, a lit test and a documented case."""

import hashlib
import re
import shlex
import shutil
from pathlib import Path
from typing import NotRequired, TypedDict

from iroracle import Source
from iroracle_conformance.documented import as_toml
from iroracle_conformance.files import write_whole
from iroracle_conformance.pasting import portable
from iroracle_conformance.results import Behavior, File
from iroracle_fuzz.area import Evidence, Signature
from iroracle_grammar.strings import to_bytes

_IN_FOLDER = re.compile(r"""\A\(cd (?:[^ '"]|'[^']*'|"'")+ && (.*)\)\Z""", re.DOTALL)


class FindingRecord(TypedDict):
    type: str
    id: str
    area: str
    kind: str
    toolchain: str
    cause: str
    known: str | None
    summary: str
    inputs: list[File]
    files: list[str]
    command: str
    """It runs from any folder, on the machine that has the finding's folder."""
    portable_command: NotRequired[str]
    """It runs anywhere that has the programs on PATH. Older findings lack it."""
    lit_test: str
    case: str
    behaviors: dict[str, Behavior]


def save(folder: Path, area: str, signature: Signature, evidence: Evidence) -> FindingRecord:
    kind, toolchain, cause, known = signature
    home = _home(folder, area, signature, evidence)
    tests = {"lit.test": evidence.lit_test, "case.toml": as_toml(evidence.case)}
    _write(home, _replay(evidence) | tests)
    readable = (each for each in evidence.files if not each.name.endswith(".bc"))
    return {
        "type": "finding",
        "id": home.name,
        "area": area,
        "kind": kind,
        "toolchain": toolchain,
        "cause": cause,
        "known": known,
        "summary": evidence.summary,
        "inputs": [{"name": name, "text": text} for name, text in readable],
        "files": [str(home / name) for name, _ in evidence.files],
        "command": f"(cd {shlex.quote(str(home))} && {'; '.join(evidence.commands)})",
        "portable_command": portable(evidence.files, evidence.commands),
        "lit_test": str(home / "lit.test"),
        "case": str(home / "case.toml"),
        "behaviors": evidence.behaviors,
    }


def portable_command(finding: FindingRecord) -> str:
    if "portable_command" in finding:
        return finding["portable_command"]
    files = [Source(each["name"], each["text"]) for each in finding["inputs"]]
    return portable(files, [_IN_FOLDER.sub(r"\1", finding["command"])])


def save_unconfirmed(folder: Path, area: str, signature: Signature, evidence: Evidence) -> str:
    """A fault that comes and goes may never be met again. It gets no test, since none fails."""
    home = _home(folder, area, signature, evidence)
    _write(home, _replay(evidence))
    return str(home)


def _home(folder: Path, area: str, signature: Signature, evidence: Evidence) -> Path:
    """Its name comes from its content, so signatures that shrink to one case share a folder."""
    kind, toolchain, _, known = signature
    content = repr((kind, toolchain, known, list(evidence.files), list(evidence.commands)))
    label = re.sub(r"[^a-z0-9]+", "-", (known or area).lower())
    digest = hashlib.sha256(to_bytes(content)).hexdigest()[:8]
    return (folder / f"{kind}-{label}-{digest}").absolute()


def _replay(evidence: Evidence) -> dict[str, str]:
    lines = ["#!/bin/sh", 'cd "$(dirname "$0")" || exit', *evidence.commands, ""]
    return {**dict(evidence.files), "run.sh": "\n".join(lines)}


def _write(home: Path, files: dict[str, str]) -> None:
    if home.exists():
        return
    partial = home.with_name(f".{home.name}.partial")
    partial.mkdir(parents=True, exist_ok=True)
    try:
        for name, text in files.items():
            write_whole(partial / name, to_bytes(text))
        (partial / "run.sh").chmod(0o755)
        partial.rename(home)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
