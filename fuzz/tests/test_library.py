import os
import shutil
import signal
from contextlib import closing

import pytest

import llvm
from iroracle.flags.debug_info import linker_aborts
from iroracle.flags.examples import module
from iroracle_conformance.subject import examine
from iroracle_fuzz.plan import Entrant
from iroracle_toolchains.discovery import find_toolchain
from iroracle_toolchains.toolchain import Invocation, Limits


def link(*flags):
    return Invocation("llvm-link", [(f"m{n}.ll", module(flag)) for n, flag in enumerate(flags)])


WARNS = link('2, !"k", i32 1', '2, !"k", i32 2')
FAILS = link('1, !"k", i32 1', '1, !"k", i32 2')
CRASHES = link('2, !"k", i32 1', '2, !"k", null')


def runner_for(toolchain):
    return closing(Entrant.of(examine(toolchain), Limits()).runner(Limits()))


@pytest.mark.parametrize("release", [14, 15, 19, 22])
def test_the_library_prints_what_the_program_prints(release):
    with runner_for(llvm.toolchain(release)) as runner:
        assert "libLLVM" in runner.library.path
        assert runner.run([WARNS, FAILS], programs=False) == runner.run(
            [WARNS, FAILS], programs=True
        )


@pytest.mark.parametrize("release", [14, 22, "llvmlite"])
def test_an_input_that_its_upgrade_breaks_aborts_the_link_but_not_the_verifier(release):
    toolchain = find_toolchain(release) if release == "llvmlite" else llvm.toolchain(release)
    files = [("a.ll", *linker_aborts.reproducer.inputs)]
    batch = [Invocation("llvm-link", files), Invocation("opt", files)]
    with runner_for(toolchain) as runner:
        for programs in (False, True):
            assert [each.ending for each in runner.run(batch, programs=programs)] == [
                "crash",
                "error",
            ]


def test_the_library_runs_passes_as_opt_does():
    twice = """define i32 @f(ptr %p) {
      %a = load i32, ptr %p, !range !{i32 0, i32 4}
      %b = load i32, ptr %p, !range !{i32 2, i32 9}
      %sum = add i32 %a, %b
      ret i32 %sum
    }"""
    given = [(twice, "-passes=gvn"), (twice, "-O2"), (twice, "-passes=none"), ("junk", "-O2")]
    batch = [Invocation("opt", [("a.ll", text)], (option,)) for text, option in given]
    with runner_for(llvm.toolchain(22)) as runner:
        assert not any(map(runner.library.lacks, batch))
        ours, theirs = (runner.run(batch, programs=programs) for programs in (False, True))
    assert [each.ending for each in ours] == ["ok", "ok", "error", "error"]
    assert [each[:2] for each in ours] == [each[:2] for each in theirs]
    assert ours[0].stdout.count("load i32") == 1


def test_a_crash_costs_only_its_case():
    batch = [WARNS] * 150 + [CRASHES] + [FAILS] * 150 + [CRASHES, CRASHES, WARNS]
    with runner_for(llvm.toolchain(22)) as runner:
        endings = [each.ending for each in runner.run(batch, programs=False)]
    assert endings == ["ok"] * 150 + ["crash"] + ["error"] * 150 + ["crash", "crash", "ok"]


def test_a_worker_that_is_killed_is_replaced():
    with runner_for(llvm.toolchain(22)) as runner:
        before = runner.run([WARNS], programs=False)
        ((worker,),) = runner.library._idle.values()
        os.kill(worker._child._process.pid, signal.SIGKILL)
        assert runner.run([WARNS], programs=False) == before


def test_one_wrapped_program_rules_the_library_out(tmp_path):
    name = llvm.wrapped(tmp_path)
    shutil.copy(llvm.toolchain(22).location, tmp_path / "bin/llvm-link")
    with runner_for(find_toolchain(name)) as runner:
        assert runner.library is None
