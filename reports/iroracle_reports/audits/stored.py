"""An audit is stored as the object that `audit --json` prints."""

import json
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import fastjsonschema

from iroracle import InputError
from iroracle_builds.auditing.findings import FORMAT, Audit

FILE_NAME = "audit.json"


def audit_file(path: Path) -> Path | None:
    """None if this file or folder is not an audit's."""
    if path.is_dir():
        return path / FILE_NAME if (path / FILE_NAME).is_file() else None
    if not path.is_file():
        return None
    with path.open("rb") as file:
        first = file.readline()
    # A run's results start with a header on a line of its own.
    is_results = b'"header"' in first and b'"pragmas"' not in first
    return path if not is_results and b'"pragmas"' in path.read_bytes() else None


def read_audit(path: Path) -> Audit:
    if not (file := audit_file(path)):
        path.stat()
        raise InputError(str(path), None, "not an audit; `iroracle audit --out` stores one")
    try:
        stored = json.loads(file.read_bytes())
        _validator()(stored, name_prefix="the audit")
    except json.JSONDecodeError as error:
        raise InputError(str(file), error.lineno, f"not whole JSON: {error.msg}") from None
    except (ValueError, RecursionError) as error:
        raise InputError(str(file), None, str(error)) from None
    if stored["format"] > FORMAT:
        raise InputError(str(file), None, f"format {stored['format']} needs a newer iroracle")
    return Audit.from_json(stored)


@cache
def _validator() -> Any:
    return fastjsonschema.compile(json.loads((files(__package__) / "schema.json").read_bytes()))
