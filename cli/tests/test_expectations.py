import tomllib
from pathlib import Path
from xml.etree import ElementTree

import pytest

import llvm
from command_line import as_json, iroracle
from faults import FAULTS
from iroracle import InputError
from iroracle_conformance.expectations import Expectations
from runs import case

FILE = Path("fork.toml")
LOWER, HIGHER = (f"flags/pair/max+max/{each}" for each in ("lower", "higher"))


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(toolchain, *more, glob="pair/max+max/*er"):
    return (
        "conformance",
        "--toolchain",
        toolchain,
        "--filter",
        glob,
        "--expectations",
        FILE,
        *more,
    )


def entries():
    return {each["case"]: each for each in tomllib.loads(FILE.read_text()).get("waive", ())}


def test_a_fork_is_waived_for_just_what_it_did(tmp_path):
    fork = llvm.wrapped(tmp_path / "fork", **FAULTS["max is min"].bodies)
    as_json(*run(fork, "--update-expectations", "--reason", "Our Max is Min"), status=1)
    assert {id: each["reason"] for id, each in entries().items()} == dict.fromkeys(
        (LOWER, HIGHER), "Our Max is Min"
    )
    answer = as_json(*run(fork, "--strict", "--junit", "junit.xml"))
    assert (answer["waived"], answer["counts"]["XFAIL"], answer["stale"]) == (2, 2, [])
    assert "Our Max is Min" in ElementTree.parse("junit.xml").find(".//skipped").get("message")
    assert "has 2 waived cases" in Path(answer["report"]).read_text()

    worse = llvm.wrapped(tmp_path / "worse", link='"$REAL" "$@" | sed "s/i32 [57]}/i32 1}/"')
    answer = as_json(*run(worse), status=1)
    assert {each["why"] for each in answer["stale"]} == {"it now fails in another way"}


def test_stale_entries_are_reported_and_dropped_and_the_rest_stays():
    kept = '# Ours.\n[[waive]]\ncase = "flags/pair/max+max/*"  # all\nreason = "Å"\n\n'
    stale = "".join(f'[[waive]]\ncase = "{id}"\nreason = "b"\n' for id in (LOWER, "flags/gone"))
    FILE.write_text(kept + stale, "utf-8-sig", newline="\r\n")
    done = iroracle(*run("llvmlite"))
    assert done.returncode == 0
    assert f"stale waiver for {LOWER}: it needs no waiver" in done.stdout
    assert "stale waiver for flags/gone: there is no such case" in done.stdout
    assert "The waiver for <code>flags/gone" in Path("iroracle-out/report.html").read_text()
    iroracle(*run("llvmlite", "--update-expectations"))
    assert FILE.read_text("utf-8-sig").rstrip() == kept.rstrip()


@pytest.mark.parametrize(
    "original",
    [
        "# Å\nformat = 1\n",
        "# Å\r\nformat = 1\r\n",
        '\ufeff[[waive]]\r\ncase = "b"\r\nreason = """\r\nÅ\r\n"""  # ours\r\n',
        "# Å\r\nformat = 1",
    ],
)
def test_an_update_keeps_the_line_ends_and_the_byte_order_mark(original):
    FILE.write_bytes(original.encode())
    Expectations(FILE, known={"b"}, left_out={"b"}).rewrite([case("FAIL")], "why", strict=False)
    text = FILE.read_bytes().decode()
    assert text.startswith(original)
    assert text.count("\r\n") == (text.count("\n") if "\r" in original else 0)
    assert tomllib.loads(text.lstrip("\ufeff"))["waive"][-1]["reason"] == "why"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[[waive]]\ncase = "a"', "entry 1: 'reason' is missing"),
        ('[[waive]]\ncase = "a"\nreason = " "', "must say why"),
        ('[[waive]]\ncase = "a"\nreason = "b"\nverdict = "PASS"', "must be one of FAIL"),
        ('[waive]\ncase = "a"', r"starts with \[\[waive"),
        ("[[waive]]\ncase = a", "line 2"),
        ("format = 2", "newer"),
    ],
)
def test_a_bad_file_is_refused(text, cause):
    FILE.write_text(text)
    with pytest.raises(InputError, match=cause):
        Expectations(FILE, known=set(), left_out=set())


def test_a_missing_file_is_an_error():
    done = iroracle(*run("llvmlite"))
    assert (done.returncode, "fork.toml: No such file" in done.stderr) == (2, True)
