"""Every area reads a module alike, and takes its rules from wherever they are declared."""

import subprocess
import sys

import pytest

import iroracle
import llvm
from iroracle_toolchains.toolchain import Invocation

EVERY_PROPOSAL = ["element-types", "implements", "regions"]


def said(text, **options):
    return [each.rule for each in iroracle.verify(text, **options).diagnostics]


def opt(text):
    return llvm.toolchain(22).run(Invocation("opt", [("a.ll", text)]))


@pytest.mark.parametrize(
    ("aliases", "written", "meant"),
    [
        ("%T = type i32", "%T", "i32"),
        ("%U = type <2 x i8>  %T = type [2 x %U]", "{ %T }", "{ [2 x <2 x i8>] }"),
        ("%S = type { i8 }  %T = type [1 x %S]", "%T", "[1 x %S]"),
        ("%T = type i16", "ptr byval(%T)", "ptr byval(i16)"),
        ('%T = type target("spirv.Event")', "%T", 'target("spirv.Event")'),
    ],
)
def test_an_alias_is_the_type_that_it_stands_for(aliases, written, meant):
    specification = f"{aliases}\ndeclare void @spec({written})\n"
    implementation = f'define void @impl({meant} %x) "implements"="spec" {{ ret void }}\n'
    assert f"declare void @spec({meant})" in opt(specification).stdout
    assert said(specification + implementation, proposals=EVERY_PROPOSAL) == []
    modules = [specification, f"{aliases}\n{implementation}"]
    assert iroracle.link(modules, proposals=EVERY_PROPOSAL).diagnostics == ()
    other = specification + implementation.replace(meant, "i7")
    assert set(said(other, proposals=EVERY_PROPOSAL)) == {"implements.signature"}


@pytest.mark.parametrize(
    "text",
    [
        "declare void @f(%T)",
        "%S = type { %T }",
        "define void @f() { %a = alloca %T  ret void }",
        "define void @f(ptr %p) { call void %p(%T none)  ret void }",
        'define void @f() { call void @f() [ "kcfi"(%I 1), "kcfi"(%I 1) ]  ret void }',
    ],
)
def test_the_rules_of_tokens_and_bundles_see_through_aliases(text):
    text = f"%T = type token\n%I = type i32\n{text}"
    (error,) = iroracle.verify(text, proposals=["regions"]).diagnostics
    assert error.message in opt(text).stderr


def test_a_flag_may_have_the_type_of_an_alias():
    text = '%T = type i32\n!llvm.module.flags = !{!0}\n!0 = !{%T 7, !"k", %T 2}\n'
    assert '!{i32 7, !"k", i32 2}' in opt(text).stdout
    assert iroracle.link([text]).flags == ('!{i32 7, !"k", i32 2}',)


def test_what_one_proposal_allows_the_others_read():
    text = """declare token @llvm.directive.scope.entry()
    declare void @llvm.directive.scope.exit(token)
    declare void @llvm.acme(token, opaque("x"))
    declare void @spec(opaque("x"), ptr elementtype(i8))
    define void @impl(target("x") %x, ptr elementtype(i8) %p) "implements"="spec" {
      %t = call token @llvm.directive.scope.entry() [ "DIR.A"(opaque("x") %x) ]
      call void @llvm.directive.scope.exit(token %t)
      ret void
    }"""
    assert said(text, proposals=EVERY_PROPOSAL) == []
    other = text.replace('@spec(opaque("x")', '@spec(opaque("y")')
    assert said(other, proposals=EVERY_PROPOSAL) == ["implements.signature"]


NEW_FILE = """
from iroracle.AREA import points
from iroracle.dialect import until
from iroracle.rule import Complaint, deviation, rule, verifying

@rule("AREA.new", on=points.POINT, source="")
def new(*_):
    "Always."
    return Complaint("new")

@deviation("AREA-lacks-it", of=new, kind="by-design", releases=until(19), reproducer=verifying(""))
def lacks_it(*_):
    "Never."
"""
USER = """
import importlib, sys, iroracle
for area in ("implements", "regions", "types"):
    importlib.import_module(f"iroracle.{area}").__path__.append(f"{sys.argv[1]}/{area}")
text = 'declare void @f(target("a")) "implements"="g"'
text += ' define void @h() { call void @h() ["b"()] ret void }'
for release in (19, 22):
    result = iroracle.verify(text, llvm=release, proposals=["implements", "regions"])
    print(*sorted(each.rule for each in result.diagnostics if each.severity == "error"))
    print(*sorted(result.deviations))
"""


def test_a_rule_and_a_deviation_in_a_new_file_take_effect(tmp_path):
    points = {"implements": "stating", "regions": 'on_bundle("b")', "types": "on_target_type"}
    for area, point in points.items():
        (tmp_path / area).mkdir()
        (tmp_path / area / "new.py").write_text(
            NEW_FILE.replace("AREA", area).replace("POINT", point)
        )
    done = subprocess.run([sys.executable, "-c", USER, tmp_path], capture_output=True, text=True)
    assert done.stdout.splitlines() == [
        "",
        "implements-lacks-it regions-lacks-it types-lacks-it",
        "implements.new regions.new types.new",
        "",
    ], done.stderr
