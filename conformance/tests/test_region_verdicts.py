"""The areas regions and implements on real toolchains, and on ones with a fault or the proposal."""

import re
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

import llvm
from iroracle import InputError
from iroracle.catalogue import DEVIATIONS
from iroracle.dialect import Dialect
from iroracle.regions.examples import DIE, program, region
from iroracle_conformance.areas import experiment_for
from iroracle_conformance.case import generated
from iroracle_conformance.lit.export import export
from iroracle_conformance.recording import run_case
from iroracle_conformance.subject import Subject, examine
from iroracle_conformance.suite import all_cases, select
from iroracle_toolchains.discovery import find_toolchain

CASES = [each for each in all_cases() if each.area in ("regions", "implements")]


def judged(name, *globs, probes=False):
    with closing(find_toolchain(name)) as toolchain:
        release = int(name) if name.isdecimal() else 22
        subject = examine(toolchain) if probes else Subject(toolchain, Dialect(release=release), ())
        return {c.case.id: run_case(*c) for c in select(CASES, [subject], globs=globs)}


@pytest.mark.parametrize("release", [14, 22])
def test_each_hazard_is_real_and_is_no_failure(release):
    globs = ("regions/deviation/*", "implements/deviation/*", "regions/guard/*")
    records = judged(llvm.toolchain(release).name, *globs)
    for id, record in records.items():
        if deviation := DEVIATIONS.get(id.rpartition("/")[2]):
            shows = release in deviation.releases
            assert (deviation.id in record["deviations"]) == shows, record
            assert record["verdict"] == ("XFAIL" if shows and not deviation.is_hazard else "PASS")
    harmed = {id.removeprefix("regions/guard/") for id, each in records.items() if each["reason"]}
    assert harmed.isdisjoint({"jump-threading/convergent", "jump-threading/noduplicate"})
    assert harmed >= {"simplifycfg-hoisting/noduplicate", "simplifycfg/both"}
    assert ("simplifycfg-hoisting/convergent" in harmed) == (release < 17)
    assert (
        "Here it is simplifycfg" in records["regions/deviation/pipeline-damages-regions"]["reason"]
    )


def before(edit):
    return (
        f"""for file; do [ -f "$file" ] && sed -i -E '{edit}' "$file"; done; exec "$REAL" "$@" """
    )


def after(edit):
    return f""""$REAL" "$@" >out || exit; sed -E '{edit}' out"""


@pytest.mark.parametrize(
    ("id", "fault", "reason"),
    [
        ("regions/langref/same-trace", {"opt": after(r"s/\(i32 7\)/(i32 8)/")}, "other operands"),
        ("regions/langref/same-trace", {"opt": after(r"s/ \[ .*\]//")}, "other bundles"),
        ("regions/link/scope", {"link": after(r"/call/s/@v\.[0-9]+/@v/g")}, "other operands"),
        ("regions/langref/noduplicate", {"opt": before("s/noduplicate//")}, "is duplicated"),
        ("regions/langref/phi", {"opt": before("/phi token/d")}, "expected an error"),
        ("regions/langref/phi", {"opt": before("s/phi token .*/alloca token/")}, "expected errors"),
        ("implements/rfc/linked-in", {"link": after('s/"implements"/"other"/')}, "it lacks"),
        ("implements/O2/used", {"opt": after('s/"spec.external"/"x"/')}, "it lacks"),
        ("implements/rfc/vec-add", {"opt": after("s/i64 200/i64 100/")}, "wrong functions"),
    ],
)
def test_a_faulty_toolchain_fails(id, fault, reason, tmp_path):
    record = judged(llvm.wrapped(tmp_path, **fault), id)[id]
    assert record["verdict"] == "FAIL"
    assert reason in record["reason"]


def test_damage_that_no_hazard_explains_fails(tmp_path):
    """The exit follows a call that does not return, so no execution misses it."""
    text = program(region(DIE), setting="pass=sroa")
    case = generated("regions/given", "regions", [text])
    faulty = llvm.wrapped(tmp_path, opt=after("/call void @llvm.directive.region.exit/d"))
    verdicts = [run_case(case, examine(find_toolchain(each))) for each in ("22", faulty)]
    assert [each["verdict"] for each in verdicts] == ["PASS", "FAIL"]
    assert "no hazard explains it" in verdicts[1]["reason"]


def test_a_resolver_is_found_and_held_to_the_rules(tmp_path):
    """This one replaces every call and checks nothing, as the proposal's patch does."""
    resolver = """case "$*" in *implements-attr-resolver*)
      sed -E 's/call (i32|void) @(spec|vec_add)\\(/call \\1 @\\2_X(/; s/spec_X/impl/
        s/_X/_impl/' "$3" | "$REAL" -S; exit;; esac; exec "$REAL" "$@" """
    ids = [f"implements/{each}" for each in ("rfc/vec-add", "rules/fallback", "rules/two-linked")]
    records = judged(llvm.wrapped(tmp_path, opt=resolver), *ids, "*/rules/itself", probes=True)
    assert [records[id]["verdict"] for id in ids] == ["PASS", "FAIL", "FAIL"]
    assert "implements.unique" in records["implements/rules/two-linked"]["rules"]
    assert records["implements/rules/itself"]["verdict"] == "FAIL"
    stock = judged("22", "implements/rules/itself", probes=True)
    assert "proposal is absent" in stock["implements/rules/itself"]["reason"]


def test_a_toolchain_that_verifies_regions_must_also_keep_them(tmp_path):
    """It knows of one fault only: a module with an entry and no call of an exit."""
    checks = """for file; do :; done
      grep -q 'call token' "$file" && ! grep -q 'exit(token %' "$file" &&
      echo a region has no end >&2 && exit 1
      exec "$REAL" "$@" """
    ids = ("structure/missing-exit", "structure/overlap", "guard/jump-threading/intrinsic-form")
    records = judged(llvm.wrapped(tmp_path, opt=checks), *ids, probes=True)
    assert [records[f"regions/{id}"]["verdict"] for id in ids] == ["PASS", "FAIL", "FAIL"]


def test_exported_cases_hold_under_real_lit(tmp_path):
    ids = {
        *("regions/langref/phi", "regions/thread/non-pod-converted", "regions/strip/scope"),
        *("implements/link/unused", "implements/rfc/vec-add", "regions/langref/convergent-call"),
        *("regions/langref/same-trace", "implements/rules/cycle"),
    }
    exported = export([each for each in CASES if each.id in ids], Dialect(), tmp_path)
    assert (len(exported.tests), exported.expected_failures) == (6, 1)
    programs = Path(llvm.toolchain(22).location).resolve().parent
    given = (f"-Dbin={programs}", f"-Dfilecheck={llvm.program('FileCheck-22')}")
    done = subprocess.run([*llvm.LIT, *given, tmp_path], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout
    assert re.search(r"Passed *: 5", done.stdout)


@pytest.mark.parametrize(
    ("area", "setting"),
    [("regions", "pass=x"), *(("implements", each) for each in ("pass=x", "limit=", "march=;"))],
)
def test_a_bad_setting_is_refused(area, setting):
    case = generated(f"{area}/given", "verify", [f"; iroracle: {setting}\n"])
    with pytest.raises(InputError, match=setting):
        experiment_for(case).predict(case, Dialect())
