"""The documented cases check the oracle, and every rule is needed by one of them."""

import dataclasses

import pytest

from iroracle import InputError
from iroracle.catalogue import RULES
from iroracle.dialect import RELEASES, Dialect
from iroracle_conformance.documented import as_toml, read_case
from iroracle_conformance.stated import oracle_disagrees
from iroracle_conformance.suite import all_cases, documented_cases
from rule_removal import without

CASES = documented_cases()


def dialect(case, release):
    proposals = {RULES[id].proposal for id in case.rules} - {None}
    return Dialect(release=release, proposals=frozenset(proposals))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.id)
def test_oracle_reads_the_documents_alike(case):
    for release in case.releases:
        assert oracle_disagrees(case, dialect(case, release)) is None, release


@pytest.mark.parametrize("rule", RULES.values(), ids=lambda rule: rule.id)
def test_removing_a_rule_breaks_a_case_that_names_it(rule):
    shown = [case for case in CASES if rule.id in case.rules]

    def is_any_broken():
        return any(oracle_disagrees(case, dialect(case, case.releases[-1])) for case in shown)

    with without(rule):
        assert is_any_broken()
    assert not is_any_broken()


def test_a_case_that_is_written_reads_back_the_same(tmp_path):
    for case in CASES:
        (file := tmp_path / "case.toml").write_text(as_toml(case))
        assert read_case(file, case.id.partition("/")[2]) == case


def test_a_wrong_expectation_is_noticed():
    case = next(each for each in CASES if each.id == "flags/langref/warning-disagrees")
    for change in (
        {"outcome": "error"},
        {"parts": (("flags", ()),)},
        {"warnings": ()},
        {"message": "nonsense"},
    ):
        wrong = dataclasses.replace(case, expect=dataclasses.replace(case.expect, **change))
        assert oracle_disagrees(wrong, Dialect())


def test_the_proposal_has_its_32_commands():
    tests = [case for case in CASES if case.id.startswith("target-id/d80750/tests/")]
    assert len(tests) == 32
    assert sum(case.expect.outcome == "ok" for case in tests) == 14


def test_ids_are_unique_and_rules_exist():
    cases = all_cases()
    assert len({case.id for case in cases}) == len(cases)
    assert {id for case in cases for id in case.rules} == set(RULES)


SOUND = """title = "t"
source = "s"
rules = ["flags.merge.max"]
command = "link"
[inputs]
"a.ll" = ""
[expect]
outcome = "ok"
"""


def read(tmp_path, text):
    (tmp_path / "case.toml").write_bytes(text.encode())
    return read_case(tmp_path / "case.toml", "case")


def test_a_file_from_windows_reads_the_same(tmp_path):
    assert read(tmp_path, "\ufeff" + SOUND.replace("\n", "\r\n")) == read(tmp_path, SOUND)


@pytest.mark.parametrize(
    ("text", "releases"), [("15", [15]), ("11-12", [11, 12]), ("21-", RELEASES[10:])]
)
def test_releases(tmp_path, text, releases):
    assert list(read(tmp_path, f'releases = "{text}"\n{SOUND}').releases) == list(releases)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("title = ", "Invalid value"),
        (SOUND.replace('title = "t"', ""), "'title' is missing"),
        (SOUND.replace('"t"', "1"), "'title' must be a string"),
        (SOUND.replace("title", "titel"), "unknown key 'titel'"),
        (SOUND.replace("merge.max", "merge.mux"), "no rule 'flags.merge.mux'"),
        (SOUND.replace('"flags.merge.max"', ""), "at least one rule"),
        (SOUND.replace('"link"', '"lnik"'), "'command' must be one of"),
        (SOUND.replace("a.ll", "../a.ll"), "a plain file name"),
        (SOUND.replace("a.ll", "-o"), "a plain file name"),
        (SOUND.replace('"a.ll" = ""', ""), "one or more"),
        (SOUND + "flags = [1]", "a list of strings"),
        ('releases = "new"\n' + SOUND, "'releases' is like"),
        ("format = 2\n" + SOUND, "needs a newer iroracle"),
        ('format = "1"\n' + SOUND, "a number without quotes"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        read(tmp_path, text)
    assert refusal.value.file.endswith("case.toml")
