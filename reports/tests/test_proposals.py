"""What the report tells a proposal's reviewers."""

import re

import pytest

import llvm
from iroracle.dialect import PROPOSALS, Dialect
from iroracle.flags.examples import module
from iroracle_fuzz.lawful import search
from iroracle_reports.overview import Overview
from iroracle_reports.proposals import notes, proposals
from iroracle_toolchains.toolchain import Invocation
from runs import case, written

TARGET_ID = module('8, !"target-id", !"amdgcn-amd-amdhsa--gfx908"')
SWAP = """define void @f(i1 %c) {
  br label %l
l:
  br i1 %c, label %l, label %e, !llvm.loop !0
e:
  ret void
}
!0 = distinct !{!0, !{!"llvm.loop.interchange.enable", i1 true}}
"""
NO_EXIT = """declare token @llvm.directive.scope.entry()
define void @f() {
  %t = call token @llvm.directive.scope.entry() [ "DIR.X"() ]
  ret void
}
"""


def test_each_proposal_has_its_notes():
    assert set(notes()) == set(PROPOSALS)


@pytest.mark.parametrize(
    ("release", "text", "ending", "words"),
    [
        (14, TARGET_ID, "error", "invalid behavior operand"),
        (22, TARGET_ID, "error", "invalid value for 'min'"),
        (22, SWAP, "ok", "interchange.enable"),
        (22, 'declare void @f(opaque("a"))', "error", "expected type"),
        (22, "declare void @f(ptr elementtype(i32))", "error", "only be applied to intrinsics"),
        (22, NO_EXIT, "ok", "DIR.X"),
        (22, 'declare void @f() "implements"="g"', "ok", '"implements"="g"'),
    ],
)
def test_stock_llvm_does_what_the_notes_say(release, text, ending, words):
    output = llvm.toolchain(release).run(Invocation("opt", (("a.ll", text),)))
    assert output.ending == ending
    assert words in output.stdout + output.stderr


@pytest.mark.no_cover
@pytest.mark.parametrize("strict", [False, True])
def test_the_notes_name_the_laws_that_break(strict, monkeypatch):
    every = search.subjects
    monkeypatch.setattr(
        search, "subjects", lambda d: [each for each in every(d) if each.name == "MergeTargetID"]
    )
    entries = search.check_dialect(Dialect(proposals=frozenset(["target-id"]), strict=strict))
    named = set(re.findall(r"^`([-\w]+)`:", "\n".join(notes()["target-id"]["laws"]), re.MULTILINE))
    assert entries
    assert {each.law for each in entries if each.counterexample} == (set() if strict else named)


def test_only_a_toolchain_that_is_bound_by_a_rule_confirms_it(tmp_path):
    rules = ["regions.exit.present", "regions.bundle.once"]
    results = written(tmp_path / "r", case(rules=rules))

    def confirmed():
        return {c.rule["id"] for p in proposals(Overview([results])) for c in p.rules if c.runs}

    assert confirmed() == {"regions.bundle.once"}
    results.header["toolchains"][0]["proposals"] = ["regions"]
    assert confirmed() == set(rules)
    results.records.append(case("FAIL", rules=rules))
    assert confirmed() == set()
