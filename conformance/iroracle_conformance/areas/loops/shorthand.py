"""The table `nest` of a documented case, as IR."""

from typing import Any

from iroracle.loops.examples import BODIES, HEADERS, LONGEST, Level, nest
from iroracle_conformance.tables import read_choice, read_field, read_strings, refuse_unknown


def read_nest(table: dict[str, Any]) -> str:
    refuse_unknown(table, {"passes", "body", *HEADERS})
    passes = read_strings(table, "passes")
    body = read_choice(table, "body", *BODIES) if "body" in table else "plain"
    depth = max(1, len(table.keys() & set(HEADERS)))
    levels = [_level(read_field(table, header, dict)) for header in HEADERS[:depth]]
    return nest(None if passes is None else ",".join(passes), *levels, body=body)


def _level(table: dict[str, Any]) -> Level:
    refuse_unknown(table, {"hints", "trips"})
    trips = read_field(table, "trips", int) if "trips" in table else None
    if trips is not None and not 1 <= trips <= LONGEST:
        raise ValueError(f"'trips' is from 1 to {LONGEST}")
    return Level(read_strings(table, "hints") or (), trips)
