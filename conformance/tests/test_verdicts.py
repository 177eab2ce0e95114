"""Real toolchains pass, and faulty ones do not."""

import subprocess
from contextlib import closing

import pytest

import llvm
from faults import FAULTS
from iroracle import Source
from iroracle.catalogue import DEVIATIONS
from iroracle_conformance.pasting import in_new_folder
from iroracle_conformance.recording import run_case
from iroracle_conformance.subject import examine
from iroracle_conformance.suite import all_cases, select
from iroracle_grammar.strings import printable, to_bytes
from iroracle_toolchains.discovery import find_toolchain
from iroracle_toolchains.toolchain import Limits

CASES = all_cases()
ONLY_THE_CASE = 'grep -qE "health|target-id|elementtype" "$2" && exec "$REAL" "$@"'


def judged(name, *globs, limits=None):
    with closing(find_toolchain(name, limits)) as toolchain:
        for check in select(CASES, [examine(toolchain)], globs=globs):
            yield run_case(*check)


def verdict_of(name, id, **options):
    (record,) = judged(name, id, **options)
    return record["verdict"]


@pytest.mark.parametrize("release", llvm.RELEASES)
def test_each_deviation_is_real_in_just_its_releases(release):
    for record in judged(llvm.toolchain(release).name, "flags/deviation/*"):
        deviation = DEVIATIONS[record["id"].rpartition("/")[2]]
        assert record["verdict"] in ("PASS", "XFAIL"), record
        assert (deviation.id in record["deviations"]) == (release in deviation.releases), record


@pytest.mark.parametrize("name", FAULTS)
def test_a_faulty_toolchain_fails_under_the_right_rule(name, tmp_path):
    fault = FAULTS[name]
    records = judged(llvm.wrapped(tmp_path, **fault.bodies), fault.rule)
    failure = next(record for record in records if record["verdict"] == "FAIL")
    assert fault.rule in failure["rules"]
    assert verdict_of("22", failure["id"]) in ("PASS", "XFAIL")


def test_rewording_is_recorded_and_fails_nothing(tmp_path):
    reword = (
        '"$REAL" "$@" 2>err; status=$?; echo Licensed to Acme >&2\n'
        "sed -E 's/IDs have conflicting/no agreement on/; s/identifiers must/keys/' err >&2\n"
        "exit $status"
    )
    ids = ("*/error-disagrees", "*/warning-disagrees", "*/key-twice")
    records = list(judged(llvm.wrapped(tmp_path, link=reword, opt=reword), *ids))
    assert [record["verdict"] for record in records] == ["PASS"] * 3
    assert all(len(record["reworded"]) == 2 for record in records)


def test_a_fixed_deviation_is_an_xpass_and_a_third_result_a_fail(tmp_path):
    id = "flags/deviation/min-ignores-flagless-module"
    for value, verdict in ((2, "XFAIL"), (0, "XPASS"), (1, "FAIL")):
        body = f'"$REAL" "$@" | sed \'s/i32 2}}/i32 {value}}}/\''
        assert verdict_of(llvm.wrapped(tmp_path, link=body), id) == verdict


def test_a_known_crash_may_be_fixed_but_not_swallowed(tmp_path):
    id = "flags/deviation/null-crashes-error-message"
    older = llvm.toolchain(19).location
    assert verdict_of(llvm.wrapped(tmp_path, link=f'exec {older} "$@"'), id) == "XPASS"
    assert verdict_of(llvm.wrapped(tmp_path, link='"$REAL" "$@" 2>&-; exit 0'), id) == "FAIL"


@pytest.mark.parametrize(
    ("body", "verdict"),
    [
        ("kill -ABRT $$", "CRASH"),
        ("sleep 600", "TIMEOUT"),
        ("exit 0", "FAIL"),
        ("exit 1", "FAIL"),
        ("echo garbage", "FAIL"),
        ('echo warning: something >&2; exec "$REAL" "$@"', "FAIL"),
    ],
)
def test_broken_tools(tmp_path, body, verdict):
    name = llvm.wrapped(tmp_path, link=f"{ONLY_THE_CASE}\n{body}")
    assert verdict_of(name, "flags/langref/max", limits=Limits(seconds=2)) == verdict


def test_refusing_to_parse_is_not_the_expected_error(tmp_path):
    name = llvm.wrapped(tmp_path, link=f'{ONLY_THE_CASE}\necho oops >> "$2"; exec "$REAL" "$@"')
    assert verdict_of(name, "flags/langref/error-disagrees") == "FAIL"


def test_a_missing_program_is_unsupported(tmp_path):
    name = llvm.wrapped(tmp_path)
    (tmp_path / "bin" / "opt").unlink()
    (record,) = judged(name, "flags/langref/key-twice")
    assert (record["verdict"], record["reason"]) == ("UNSUPPORTED", "the toolchain has no opt")


def test_the_probe_decides_whether_target_ids_are_checked(tmp_path):
    id = "target-id/d80750/tests/default+xnack-off"
    assert verdict_of(llvm.toolchain(22).name, id) == "UNSUPPORTED"
    lax = llvm.wrapped(tmp_path / "lax", link='exec "$REAL" -disable-verify "$@"')
    assert verdict_of(lax, id) == "UNSUPPORTED"
    assert verdict_of(llvm.with_proposal(tmp_path), id) == "PASS"
    assert verdict_of(llvm.with_proposal(tmp_path, "sed s/:xnack-//"), id) == "FAIL"


def test_llvmlite_never_passes_a_case_about_link_warnings():
    ids = ("flags/pair/warning+warning/*", "flags/triple/*", "flags/libdevice/*")
    assert {record["verdict"] for record in judged("llvmlite", *ids)} == {"UNSUPPORTED"}
    assert verdict_of("llvmlite", "flags/measured/old-debug-info") == "PASS"


@pytest.mark.parametrize("name", ["22", "llvmlite"])
def test_the_command_can_be_pasted(name):
    llvm.toolchain(22)
    (record,) = judged(name, "flags/equality/error/after-nul")
    pasted = subprocess.run(["sh", "-c", record["command"]], capture_output=True, text=True)
    assert pasted.returncode == 1
    assert pasted.stderr.strip() == record["actual"]["stderr"]


def test_a_command_writes_its_inputs_byte_for_byte_and_can_be_shown():
    text = "a\tb\r\n\\01 %s 'é' \x1b[2J\udcff$(x)\n"
    command = in_new_folder([Source("a.ll", text)], ["cat a.ll"])
    assert printable(command) == command
    assert subprocess.check_output(command, shell=True) == to_bytes(text)
