"""`target-id`, and its rules against clang, lld and the offload bundler."""

import shlex
import subprocess
from pathlib import Path

import pytest

import llvm
from command_line import as_json
from iroracle import InputError
from iroracle.catalogue import DEVIATIONS
from iroracle.dialect import RELEASES, Dialect
from iroracle.target_id import amdgpu
from iroracle.target_id.processors import PROCESSORS
from iroracle_conformance.areas import target_id
from iroracle_conformance.documented import read_case
from iroracle_conformance.recording import run_case
from iroracle_conformance.stated import oracle_disagrees
from iroracle_conformance.subject import examine
from iroracle_conformance.suite import all_cases
from iroracle_toolchains.discovery import find_toolchain
from products import answer, invoke

OURS = [each for each in DEVIATIONS.values() if each.reproducer.command == "target-id"]
CASES = {case.id: case for case in all_cases() if case.command == "target-id"}
TOOLS = ("llvm-link", "opt", "clang", "ld.lld", "llvm-readobj", "clang-offload-bundler")
MALFORMED = "compatible/gfx90a,gfx90a:xnack"


@pytest.mark.parametrize(
    ("question", "id"),
    [
        ("parse fiji", "gfx803"),
        (
            "parse amdgcn-amd-amdhsa--gfx90a:xnack+:sramecc-",
            "amdgcn-amd-amdhsa--gfx90a:sramecc-:xnack+",
        ),
        ("parse hip-amdgcn-amd-amdhsa-gfx9-4-generic", "amdgcn-amd-amdhsa--gfx9-4-generic"),
        ("merge gfx90a gfx90a:xnack- gfx90a:sramecc+", "gfx90a:sramecc+:xnack-"),
        ("compatible fiji gfx803", None),
        ("compatible gfx9-generic gfx906:xnack+", None),
        ("bundle gfx90a:xnack+ gfx90a:xnack- gfx908", None),
    ],
)
def test_answers(question, id):
    assert answer("target-id", *question.split(), status=0)["id"] == id
    assert invoke("target-id", *question.split()).stdout == f"{id or 'compatible'}\n"


@pytest.mark.parametrize(
    ("question", "cause"),
    [
        ("parse gfx1100:xnack+", "gfx1100 does not support 'xnack'"),
        ("parse gfx90a:xnack", "needs + or -"),
        ("parse gfx90a: --strict", "a colon is not followed"),
        ("parse gfx950 --llvm 19", "came in LLVM 20"),
        ("parse gfx940", "was dropped after LLVM 20"),
        ("parse x86_64-pc-linux-gnu-gfx90a", "not an AMDGPU triple"),
        ("merge gfx90a gfx908", "the processors differ"),
        ("merge amdgcn-amd-amdhsa--gfx908 amdgcn-amd-amdpal--gfx908", "the triples differ"),
        ("compatible gfx90a:xnack+ gfx90a", "the code needs xnack+"),
        ("compatible fiji tahiti", "deviation bundler-drops-unknown-processor"),
    ],
)
def test_refusals(question, cause):
    done = invoke("target-id", *question.split())
    assert (done.exit_code, done.stdout, cause in done.stderr) == (1, "", True)


@pytest.mark.parametrize("deviation", OURS, ids=lambda each: each.id)
def test_a_reproducer_shows_its_deviation_in_just_its_releases(deviation):
    question = amdgpu.Question.read(deviation.reproducer.inputs[0])
    for release in RELEASES:
        shown = amdgpu.answer(question, Dialect(release=release)).deviations
        assert (deviation in shown) == (release in deviation.releases), release


@pytest.mark.parametrize("release", llvm.RELEASES)
def test_the_processors_are_those_of_llc(release):
    llc = llvm.toolchain(release).command_line("llc")[0]
    listing = subprocess.run([llc, "-march=amdgcn", "-mcpu=help"], input=b"", capture_output=True)
    real = {
        line.split()[0].decode() for line in listing.stderr.splitlines() if b"Select the" in line
    }
    ours = {name for name, each in PROCESSORS.items() if release in each.releases}
    # LLVM 11 had these two as names of gfx601.
    assert real - {"generic", "generic-hsa"} == ours | {"hainan", "oland"}


def toolchain(folder, **bodies):
    folder.mkdir(exist_ok=True)
    for name in TOOLS:
        real = llvm.program(f"{name}-22")
        if name in bodies:
            llvm.script(folder / name, f"REAL={shlex.quote(real)}\n{bodies[name]}")
        else:
            (folder / name).symlink_to(real)
    return str(folder)


def test_the_real_tools_do_what_is_documented_or_known(tmp_path):
    subject = examine(find_toolchain(toolchain(tmp_path)))
    for id, case in CASES.items():
        if case.expect or "/deviation/" in id:
            record = run_case(case, subject)
            assert record["verdict"] in ("PASS", "XFAIL"), record
            if record["expected"]["outcome"] == "undefined":
                continue
            deviation = DEVIATIONS.get(id.rpartition("/")[2])
            assert not deviation or (deviation.id in record["deviations"]) == (
                22 in deviation.releases
            )


@pytest.mark.parametrize("setting", ["LD_BIND_NOW=", "LD_BIND_NOW=1"])
def test_what_the_loader_leaves_on_the_bundlers_stack_is_no_fix_and_no_failure(setting, tmp_path):
    bundler = {"clang-offload-bundler": f'{setting} exec "$REAL" "$@"'}
    subject = examine(find_toolchain(toolchain(tmp_path, **bundler)))
    assert run_case(CASES[f"target-id/{MALFORMED}"], subject)["verdict"] in ("PASS", "XFAIL")


def test_a_documented_case_must_ask_a_question(tmp_path):
    sound = Path(target_id.__file__).with_name("cases").joinpath("amdgpu/alias.toml").read_text()
    (tmp_path / "case.toml").write_text(sound.replace("parse fiji", "parse fiji tonga"))
    with pytest.raises(InputError, match="expected parse ID"):
        all_cases([tmp_path])


COLON = "deviation/amdgpu-id-trailing-colon"
NO_PART = 'echo "error: Can\'t find bundles" >&2; exit 1'


def on(words, body):
    return f'case "$* " in *"{words}"*) {body};; esac; exec "$REAL" "$@"'


def editing(old, new):
    return f'exec "$REAL" $(echo "$@" | sed \'s/{old}/{new}/\')'


@pytest.mark.parametrize(
    ("program", "body", "id", "verdict"),
    [
        ("clang", editing("xnack+", "xnack-"), "amdgpu/feature-order", "FAIL"),
        ("clang", "kill -SEGV $$", "amdgpu/alias", "CRASH"),
        ("clang", "exit 1", COLON, "FAIL"),
        ("clang", on("gfx908: ", "echo error: invalid target ID >&2; exit 1"), COLON, "XPASS"),
        ("ld.lld", editing(" 1.o", ""), "amdgpu/on-with-off", "FAIL"),
        ("clang-offload-bundler", "exit 0", "amdgpu/on-needs-on", "FAIL"),
        ("clang-offload-bundler", "kill -SEGV $$", "amdgpu/on-needs-on", "CRASH"),
        # The real one does each of these, by what is left on its stack.
        ("clang-offload-bundler", on("xnack --type", "kill -SEGV $$"), MALFORMED, "XFAIL"),
        ("clang-offload-bundler", on("xnack --type", "echo the code; exit"), MALFORMED, "XFAIL"),
        ("clang-offload-bundler", on("xnack --type", NO_PART), MALFORMED, "PASS"),
    ],
)
def test_a_changed_tool_is_noticed(program, body, id, verdict, tmp_path):
    subject = examine(find_toolchain(toolchain(tmp_path, **{program: body})))
    assert run_case(CASES[f"target-id/{id}"], subject)["verdict"] == verdict


@pytest.mark.slow
def test_fuzzing_finds_a_faulty_tool_and_saves_a_test_that_real_tools_pass(tmp_path):
    faulty = toolchain(tmp_path / "faulty", clang=editing(":[^ ]*", ""))
    words = [
        "--area",
        "target-id",
        "--toolchain",
        faulty,
        "--cases",
        1600,
        "--seed",
        1,
        "--jobs",
        1,
    ]
    findings = as_json("fuzz", *words, "--out", tmp_path / "out", status=1)["findings"]
    assert findings
    sound = toolchain(tmp_path / "sound")
    for finding in findings:
        home = Path(finding["files"][0]).parent
        assert ":" in (home / "question.txt").read_text()
        assert oracle_disagrees(read_case(home / "case.toml", "case"), Dialect()) is None
        assert llvm.lit_passes((home / "lit.test").read_text(), sound, home)
