"""A fork's deliberate differences, each waived with a reason. See docs/formats.md."""

import hashlib
import re
from collections.abc import Sequence, Set
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, TypedDict

import tomlkit
from tomlkit.exceptions import TOMLKitError

from iroracle import InputError
from iroracle_conformance.files import write_whole
from iroracle_conformance.results import CaseRecord, Verdict, fails
from iroracle_conformance.tables import check_format, read_choice, read_field, refuse_unknown
from iroracle_grammar.strings import printable, to_bytes

FORMAT = 1
_TABLE = "waive"
_OPTIONAL = ("toolchain", "result")
_WAIVABLE = (Verdict.FAIL, Verdict.CRASH, Verdict.TIMEOUT, Verdict.XFAIL)
_BYTE_ORDER_MARK = "\ufeff"
_BARE_LINE_FEED = re.compile(r"(?<!\r)\n")
_WARNING = re.compile(r"\bwarning: ", re.IGNORECASE)


class Stale(TypedDict):
    case: str
    reason: str
    why: str


@dataclass(eq=False)
class _Entry:
    case: str
    reason: str
    verdict: str | None
    toolchain: str | None
    result: str | None
    is_tried: bool = False
    is_used: bool = False
    is_changed: bool = False
    """A case of it still fails, but in another way."""

    @property
    def is_glob(self) -> bool:
        return "*" in self.case or "?" in self.case

    def names(self, id: str) -> bool:
        return id == self.case or (self.is_glob and fnmatchcase(id, self.case))


class Expectations:
    def __init__(
        self, path: Path, *, known: Set[str], left_out: Set[str], may_be_new: bool = False
    ) -> None:
        """`known` has the id of every case, and `left_out` of those that this run skips."""
        self._path = path
        self._known = known
        self._left_out = left_out
        try:
            is_new = may_be_new and not path.exists()
            self._text = f"format = {FORMAT}\n" if is_new else path.read_bytes().decode()
            self._document = tomlkit.parse(self._text.removeprefix(_BYTE_ORDER_MARK))
            self._entries = _entries(self._document.unwrap())
        except (ValueError, TOMLKitError) as error:
            raise InputError(str(path), None, str(error)) from None
        self._globs = [each for each in self._entries if each.is_glob]
        self._by_id: dict[str, list[_Entry]] = {}
        for each in self._entries:
            self._by_id.setdefault(each.case, []).append(each)

    def names(self, id: str) -> bool:
        return id in self._by_id or any(each.names(id) for each in self._globs)

    def waive(self, record: CaseRecord, *, strict: bool) -> CaseRecord:
        """The record as an XFAIL, if an entry expects just what it shows."""
        verdict = record["verdict"]
        if verdict == Verdict.UNSUPPORTED:
            return record
        waived = record
        for entry in self._entries_for(record):
            entry.is_tried = True
            is_as_stated = entry.result in (None, _digest(record)) and (
                verdict == entry.verdict if entry.verdict else verdict in _WAIVABLE
            )
            entry.is_used |= is_as_stated
            entry.is_changed |= not is_as_stated and fails(record, strict=strict)
            if is_as_stated and waived is record:
                waived = record.copy()
                waived["verdict"] = Verdict.XFAIL
                waived["waiver"] = {"verdict": verdict, "reason": entry.reason}
        return waived

    def stale(self) -> list[Stale]:
        return [
            {"case": each.case, "reason": each.reason, "why": why}
            for each in self._entries
            if (why := self._why_stale(each))
        ]

    def rewrite(self, records: Sequence[CaseRecord], reason: str | None, *, strict: bool) -> str:
        """Drop the stale entries and add one for each failure. Comments and reasons stay."""
        tables = self._document.setdefault(_TABLE, tomlkit.aot())
        failures = [each for each in records if fails(each, strict=strict)]
        stale = [n for n, each in enumerate(self._entries) if self._why_stale(each)]
        for position in reversed(stale):
            del tables[position]
        names_toolchain = len({each["toolchain"] for each in records}) > 1
        for record in failures:
            earlier = [e.reason for e in self._entries_for(record) if not e.is_glob]
            entry = {
                "case": printable(record["id"]),
                **({"toolchain": record["toolchain"]} if names_toolchain else {}),
                "verdict": str(record["verdict"]),
                "result": _digest(record),
                "reason": earlier[0] if earlier else reason or _unreviewed(record),
            }
            tables.append(entry)
        write_whole(self._path, to_bytes(_saved_like(self._text, tomlkit.dumps(self._document))))
        return f"{self._path}: entries added: {len(failures)}, removed: {len(stale)}"

    def _entries_for(self, record: CaseRecord) -> list[_Entry]:
        named = [*self._by_id.get(record["id"], ()), *self._globs]
        return [
            each
            for each in named
            if each.names(record["id"]) and each.toolchain in (None, record["toolchain"])
        ]

    def _why_stale(self, entry: _Entry) -> str | None:
        if entry.is_used:
            return None
        named = list(filter(entry.names, self._known)) if entry.is_glob else [entry.case]
        if not named or named[0] not in self._known:
            return "there is no such case"
        # A run of a part of the suite says nothing of the cases that it left out.
        if not entry.is_tried or not self._left_out.isdisjoint(named):
            return None
        return "it now fails in another way" if entry.is_changed else "it needs no waiver"


def _saved_like(original: str, text: str) -> str:
    """tomlkit keeps the end of each line that it read, but ends new lines with a bare line feed."""
    if "\r\n" in original and not _BARE_LINE_FEED.search(original):
        text = _BARE_LINE_FEED.sub("\r\n", text)
    return _BYTE_ORDER_MARK + text if original.startswith(_BYTE_ORDER_MARK) else text


def _entries(document: dict[str, Any]) -> list[_Entry]:
    check_format(document, FORMAT)
    refuse_unknown(document, {"format", _TABLE})
    tables = document.get(_TABLE, [])
    if not isinstance(tables, list) or not all(isinstance(each, dict) for each in tables):
        raise ValueError(f"each entry starts with [[{_TABLE}]]")
    entries = []
    for number, table in enumerate(tables, 1):
        try:
            entries.append(_entry(table))
        except ValueError as error:
            raise ValueError(f"entry {number}: {error}") from None
    return entries


def _entry(table: dict[str, Any]) -> _Entry:
    refuse_unknown(table, {"case", "reason", "verdict", *_OPTIONAL})
    case, reason = (read_field(table, key, str).strip() for key in ("case", "reason"))
    if not reason:
        raise ValueError("'reason' must say why the difference is deliberate")
    verdict = read_choice(table, "verdict", *map(str, _WAIVABLE)) if "verdict" in table else None
    toolchain, result = (read_field(table, key, str) if key in table else None for key in _OPTIONAL)
    return _Entry(case, reason, verdict, toolchain, result)


def _digest(record: CaseRecord) -> str:
    """Of what the tool did, apart from its wording."""
    actual = record["actual"]
    warnings = len(_WARNING.findall(actual["stderr"])) if actual["outcome"] == "ok" else 0
    content = f"{actual['outcome']}\n{warnings}\n{actual['ir']}"
    return hashlib.sha256(to_bytes(content)).hexdigest()[:12]


def _unreviewed(record: CaseRecord) -> str:
    return f"Not reviewed: {printable(record['reason'])}"
