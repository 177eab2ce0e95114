import os
import signal
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

import llvm
from iroracle.flags.examples import module
from iroracle_toolchains.discovery import find_toolchain, release_of
from iroracle_toolchains.programs import execute
from iroracle_toolchains.toolchain import Invocation, Limits, ToolchainError
from iroracle_toolchains.worker import Worker, WorkerDied
from processes import eventually, is_running

NOTHING = Invocation("llvm-link", [("a.ll", "")])


def scripted(folder, text, limits=None):
    llvm.script(folder / "llvm-link", text)
    return find_toolchain(str(folder), limits)


def test_every_way_of_naming_a_toolchain(tmp_path, monkeypatch):
    prefix = llvm.wrapped(tmp_path / "llvm-22")
    for name in (prefix, f"{prefix}/bin", f"{prefix}/bin/llvm-link"):
        assert release_of(find_toolchain(name)) == 22
    monkeypatch.setenv("LLVM_ROOT", str(tmp_path))
    monkeypatch.setenv("PATH", "")
    assert find_toolchain("22").location == f"{prefix}/bin/llvm-link"


def test_the_default_is_on_path_else_embedded(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    assert find_toolchain().name == "llvmlite"
    for name in ("llvm-link-12", "llvm-link-30", "llvm-link"):
        llvm.script(tmp_path / name, "echo LLVM version 25.0.0git")
        assert find_toolchain().location == str(tmp_path / name)
    assert find_toolchain("25").location == str(tmp_path / "llvm-link")


@pytest.mark.parametrize("name", ["99", "no/such/folder", ""])
def test_no_such_toolchain(name):
    with pytest.raises(ToolchainError, match=r"^no "):
        find_toolchain(name)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("echo Acme 1.0", "does not say its LLVM version; give --llvm"),
        ("echo LLVM version 9.0.1", "the rules start at LLVM 11"),
        ("echo no libLLVM >&2; exit 127", "--version could not start:\nno libLLVM"),
    ],
)
def test_odd_versions(tmp_path, text, cause):
    with pytest.raises(ToolchainError, match=cause):
        release_of(scripted(tmp_path, text))


@pytest.mark.parametrize(
    ("text", "ending"),
    [
        ("exit 0", "ok"),
        ("exit 1", "error"),
        ("kill -SEGV $$", "crash"),
        ("exit 139", "crash"),
        ("echo Stack dump: >&2; exit 1", "crash"),
    ],
)
def test_endings(tmp_path, text, ending):
    assert scripted(tmp_path, text).run(NOTHING).ending == ending


def test_a_hang_is_ended_with_all_that_it_started(tmp_path):
    output = scripted(tmp_path, "sleep 600 & echo $!; wait", Limits(seconds=1)).run(NOTHING)
    assert output.ending == "timeout"
    assert eventually(lambda: not is_running(int(output.stdout)))


def test_memory_is_capped(tmp_path):
    greedy = f"exec {sys.executable} -c 'bytearray(400 << 20)'"
    assert "MemoryError" in scripted(tmp_path, greedy, Limits(memory_mib=200)).run(NOTHING).stderr
    assert scripted(tmp_path, greedy, Limits(memory_mib=0)).run(NOTHING).ending == "ok"


def test_nothing_outlives_us_even_after_kill_9(tmp_path):
    noted = tmp_path / "pid"
    llvm.script(tmp_path / "llvm-link", f"echo $$ > {noted}; exec sleep 600")
    words = [sys.executable, "-m", "iroracle_cli", "toolchains", "--toolchain", tmp_path]
    with subprocess.Popen(words) as ours:
        assert eventually(lambda: noted.exists() and noted.read_text())
        os.kill(ours.pid, signal.SIGKILL)
    assert eventually(lambda: not is_running(int(noted.read_text())))


def test_llvmlite_survives_a_crash_and_stays_out_of_our_process():
    flags = ['1, !"k", i32 1', '5, !"k", null', '9, !"k", i32 1', "oops", '1, !"k", i32 2']
    with closing(Worker("llvmlite_backend", "", Limits())) as worker:
        outputs = worker.run([Invocation("opt", [("a.ll", module(flag))]) for flag in flags])
    assert [each.ending for each in outputs] == ["ok", "crash", "error", "error", "ok"]
    assert "i32 2" in outputs[-1].stdout
    assert "libllvmlite" not in Path("/proc/self/maps").read_text()


def test_a_worker_that_cannot_start_says_why():
    with pytest.raises(WorkerDied, match="No module named"):
        Worker("no_such_backend", "", Limits())


def test_what_a_program_leaves_in_its_temporary_folder_is_removed():
    done = execute(["mktemp", "-d"], (), Limits())
    assert done.ending == "ok"
    assert not Path(done.stdout.strip()).exists()
