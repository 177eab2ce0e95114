"""The oracle against results recorded from llvm-link and opt of every release."""

import json
import re
from pathlib import Path

import pytest

import iroracle


def rows(name):
    return list(map(json.loads, (Path(__file__).parent / "data" / name).read_text().splitlines()))


ROWS = rows("measured-flags.jsonl")


def releases(span):
    first, _, last = span.partition("-")
    return range(int(first), int(last or first) + 1)


def answer(row, release):
    if row["op"] == "link":
        return iroracle.link(row["modules"], llvm=release)
    return iroracle.verify(row["modules"][0], llvm=release)


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row["id"])
def test_agrees_with_every_release(row):
    for span, observed in row["observed"].items():
        for release in releases(span):
            if row["id"].endswith("-opaque") and release < 15:
                continue  # `ptr` is a syntax error there, which the oracle does not model.
            result = answer(row, release)
            if observed["outcome"] == "crash":
                assert result.outcome == "undefined", release
            elif not (row.get("asserts") and result.outcome == "undefined"):
                assert_same(result, observed, release)


def assert_same(result, observed, release):
    printed = [each for each in result.diagnostics if each.severity != "note"]
    assert result.outcome == observed["outcome"], release
    assert list(result.flags) == observed["flags"], release
    assert sum(each.severity == "warning" for each in printed) == observed["warnings"], release
    first_line = printed[0].message.splitlines()[0] if printed else ""
    worded = re.sub(r"^(error|warning): ", "", observed["stderr"]).replace("0xADDR", "0x0")
    assert first_line == worded, release


@pytest.mark.parametrize("row", rows("measured-layouts.jsonl"), ids=lambda row: row["layout"])
def test_a_data_layout_is_judged_as_llvm_as_judges_it(row):
    for span, observed in row["observed"].items():
        for release in {releases(span)[0], releases(span)[-1]}:
            result = iroracle.verify(f'target datalayout = "{row["layout"]}"', llvm=release)
            said = [each.message for each in result.diagnostics[:1]]
            ending = "crash" if result.outcome == "undefined" else result.outcome
            assert ": ".join([ending, *said]) == observed, release
