"""An audit as SARIF 2.1.0, for code review and editors."""

import json
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import quote

from iroracle_builds.auditing.findings import STATUSES, Audit, Pragma
from iroracle_grammar.strings import printable, to_bytes
from iroracle_reports.audits.text import listed, message

_SCHEMA = (
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)
_ROOT = "SRCROOT"


def sarif(audit: Audit) -> str:
    rules = [{"id": id, "shortDescription": {"text": text}} for id, text in STATUSES.items()]
    failures = [
        {"level": "error", "message": _message(each.message), "locations": [_location(each.file)]}
        for each in audit.failures
    ]
    notes = [{"level": "note", "message": _message(each)} for each in audit.notes]
    run = {
        "tool": {"driver": {"name": "iroracle", "version": version("iroracle"), "rules": rules}},
        "originalUriBaseIds": {_ROOT: {"uri": Path.cwd().as_uri().removesuffix("/") + "/"}},
        "invocations": [
            {"executionSuccessful": not failures, "toolExecutionNotifications": failures + notes}
        ],
        "results": list(map(_result, audit.pragmas)),
    }
    return json.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _result(pragma: Pragma) -> dict[str, Any]:
    by_fate = pragma.copies_by_fate
    copies = [
        f"In {listed(places)}: {fate}" for fate, places in by_fate.items() if len(by_fate) > 1
    ]
    level = "note" if pragma.status in ("removed", "unknown") else "warning"
    region = {"startLine": max(pragma.line, 1), "startColumn": pragma.column}
    return {
        "ruleId": pragma.status,
        "kind": "pass" if pragma.is_honoured else "fail",
        "level": "none" if pragma.is_honoured else level,
        "message": _message("\n".join([message(pragma), *copies])),
        "locations": [_location(pragma.file, region=region)],
    }


def _message(text: str) -> dict[str, str]:
    # Brackets would start a link.
    return {"text": printable(text).replace("[", r"\[").replace("]", r"\]")}


def _location(file: str, **more: object) -> dict[str, Any]:
    is_absolute = Path(file).is_absolute()
    relative = {"uri": quote(to_bytes(file)), "uriBaseId": _ROOT}
    artifact = {"uri": Path(file).as_uri()} if is_absolute else relative
    return {"physicalLocation": {"artifactLocation": artifact, **more}}
