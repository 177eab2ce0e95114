"""Reads a results file back, and refuses one that is not what its schema says."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from sys import intern
from typing import Any

import fastjsonschema

from iroracle import InputError
from iroracle_conformance.results import FORMAT, CaseRecord

FILE_NAME = "results.jsonl"
_TYPES = ("header", "case", "finding", "progress", "footer")


@dataclass(frozen=True)
class Results:
    path: Path
    header: dict[str, Any]
    records: list[Any]
    footer: dict[str, Any] | None
    """None if the run was cut off, or lines are missing."""

    @property
    def stale(self) -> list[dict[str, str]]:
        """The waivers that waived nothing."""
        return list((self.footer or {}).get("stale", ()))

    def of_type(self, type: str) -> list[Any]:
        return [record for record in self.records if record["type"] == type]

    def cases_of(self, toolchain: str) -> list[CaseRecord]:
        return [each for each in self.of_type("case") if each["toolchain"] == toolchain]


def schema() -> str:
    return (files(__package__) / "results.schema.json").read_text("utf-8")


def results_files(path: Path) -> list[Path]:
    """The file itself, or those below a folder."""
    found = sorted(path.rglob(FILE_NAME)) if path.is_dir() else [path]
    if not found:
        raise InputError(str(path), None, f"there is no {FILE_NAME} in this folder")
    return found


def read_results(path: Path) -> Results:
    records: list[Any] = []
    for number, record in _lines(path):
        if fault := _fault(record, records):
            raise InputError(str(path), number, fault)
        records.append(record)
    if not records:
        raise InputError(str(path), 1, "incomplete, or not iroracle results: there is no header")
    footer = records.pop() if records[-1]["type"] == "footer" else None
    cases = sum(each["type"] == "case" for each in records)
    is_whole = footer and sum(footer.get("counts", {}).values()) <= cases
    return Results(path, records[0], records[1:], footer if is_whole else None)


def _lines(path: Path) -> Iterator[tuple[int, Any]]:
    with path.open("rb") as lines:
        for number, text in enumerate(lines, 1):
            try:
                yield number, json.loads(text.decode("utf-8-sig"), object_hook=_shared)
            except UnicodeDecodeError:
                raise InputError(str(path), number, "not iroracle results: not UTF-8") from None
            except (ValueError, RecursionError):
                # A run that is killed can leave half of its last line.
                if text.endswith(b"\n") and text.strip():
                    raise InputError(str(path), number, "not a line of JSON") from None


def _shared(table: dict[str, Any]) -> dict[str, Any]:
    """Each toolchain repeats the same inputs, and mostly the same answers."""
    return {intern(k): intern(v) if type(v) is str else v for k, v in table.items()}


def _fault(record: Any, earlier: list[Any]) -> str | None:
    type = record.get("type") if isinstance(record, dict) else None
    if not earlier and type != "header":
        return "not iroracle results: there is no header"
    if earlier and (type == "header" or earlier[-1]["type"] == "footer"):
        return "this line is not of the same run; give each run's file on its own"
    if not isinstance(type, str):
        return "a record without a type"
    if type == "header" and isinstance(record.get("format"), int) and record["format"] > FORMAT:
        return f"format {record['format']} needs a newer iroracle"
    try:
        if type in _TYPES:
            _validator(type)(record, name_prefix=f"the {type}")
    except fastjsonschema.JsonSchemaValueException as error:
        return str(error.message)
    if type == "case" and all(t["name"] != record["toolchain"] for t in earlier[0]["toolchains"]):
        return f"the header has no toolchain '{record['toolchain']}'"
    return None


@cache
def _validator(type: str) -> Callable[..., object]:
    definitions = json.loads(schema())["definitions"]
    validate: Callable[..., object] = fastjsonschema.compile(
        {**definitions[type], "definitions": definitions}
    )
    return validate
