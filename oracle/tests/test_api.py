import io
from pathlib import Path

import pytest

import iroracle
from iroracle import Diagnostic, InputError, Source
from iroracle.catalogue import DEVIATIONS, RULES
from iroracle.dialect import RELEASES
from iroracle.flags.examples import module


def test_a_conflict_names_both_files():
    sources = [Source(f"{n}.ll", "\n" * n + module(f'1, !"k", i32 {n // 3}')) for n in (1, 2, 3)]
    result = iroracle.link(sources, llvm=19)
    message = "linking module flags 'k': IDs have conflicting values in '3.ll' and 'llvm-link'"
    error, note = result.diagnostics
    assert (result.outcome, result.flags, result.ir) == ("error", (), "")
    assert error == Diagnostic("error", "flags.merge.error", message, "3.ll", 5)
    assert (note.severity, note.file, note.line) == ("note", "1.ll", 3)


def test_the_verifier_shows_what_it_objects_to():
    result = iroracle.verify(module('1, !"k", !{}', '!{}, !"k"', '7, !"j", !"s"'))
    assert [(each.message.splitlines()[1], each.line) for each in result.diagnostics] == [
        ('!2 = !{!1, !"k"}', 3),
        ('!"s"', 4),
    ]


def test_ir_has_the_targets_and_flags():
    text = 'target datalayout = "E"\ntarget triple = "bpfeb"\n\n'
    text += '!llvm.module.flags = !{!0}\n\n!0 = !{i32 1, !"k", !1}\n!1 = !{}\n'
    assert iroracle.link(["", text]).ir == text


def test_unspecified_says_why():
    texts = [module('7, !"k", i32 1'), module('7, !"k", i32 -1')]
    result = iroracle.link(texts, strict=True)
    assert result.outcome == "unspecified"
    assert "whether Max is signed" in result.diagnostics[0].message
    assert iroracle.link(texts).diagnostics == ()


def test_strictly_a_global_is_the_same_in_every_module_unless_it_is_local():
    def outcome(linkage):
        text = module('1, !"k", ptr @v', before=f"@v = {linkage} global i8 0")
        return iroracle.link([text, text], strict=True).outcome

    assert (outcome("weak"), outcome("internal")) == ("ok", "error")


def test_named_structs_of_two_modules_differ():
    text = module('1, !"k", %t { i8 1 }', before="%t = type { i8 }")
    assert iroracle.link([text, text]).outcome == "error"


@pytest.mark.parametrize("deviation", DEVIATIONS.values(), ids=lambda each: each.id)
def test_a_reproducer_shows_its_deviation_in_just_its_releases(deviation):
    command, inputs = deviation.reproducer
    if command == "target-id":
        pytest.skip("not in the Python API; test_amdgpu_ids.py does the same for these")
    if deviation.is_hazard or command in ("hints", "apply"):
        pytest.skip("only real passes show it, and the tests of its area's verdicts run those")
    for release in RELEASES:
        options = {"llvm": release, "proposals": deviation.proposal or ()}
        ask = iroracle.plan_loops if command == "loops" else getattr(iroracle, command)
        given = inputs if command == "link" else inputs[0]
        built = ask(given, **options)
        assert (deviation.id in built.deviations) == (release in deviation.releases), release
        assert any(deviation.id in each.message for each in built.diagnostics) == (
            release in deviation.releases
        )
        assert ask(given, strict=True, **options).outcome in ("ok", "error")


def test_every_rule_has_a_summary_and_a_public_source():
    for rule in RULES.values():
        assert rule.summary.endswith((".", ".)")), rule.id
        assert rule.source.startswith("https://"), rule.id


def test_bad_arguments():
    with pytest.raises(ValueError, match="unknown release 10"):
        iroracle.verify("", llvm=10)
    with pytest.raises(ValueError, match="unknown proposal 'x'"):
        iroracle.verify("", proposals=["x"])
    with pytest.raises(TypeError, match="a list"):
        iroracle.link("")
    with pytest.raises(InputError, match=r"m0\.ll:2: malformed data layout"):
        iroracle.type_pointers('\ntarget datalayout = "e-z"')
    with pytest.raises(InputError, match="pass the IR itself"):
        iroracle.link(["build/a.ll", "build/b.ll"])


FUNCTIONS = [getattr(iroracle, name) for name in iroracle.__all__ if name.islower()]


@pytest.mark.parametrize("function", FUNCTIONS, ids=lambda each: each.__name__)
@pytest.mark.parametrize(
    "module",
    [Path("a.ll"), b"", None, 1, io.StringIO(""), Source("a.ll", b""), Source("\n", "a"), [""]],
)
def test_a_wrong_module_is_told_what_to_pass(function, module):
    with pytest.raises(TypeError, match=r"pass .* as a str"):
        function([module] if function is iroracle.link else module)


@pytest.mark.parametrize("modules", [Path("a.ll"), None, io.StringIO(""), Source("a", ""), {}])
def test_link_wants_a_list(modules):
    with pytest.raises(TypeError, match="a list of modules, each its IR as a str"):
        iroracle.link(modules)


@pytest.mark.parametrize(
    ("function", "options", "advice"),
    [
        (iroracle.verify, {"llvm": "19"}, "its number alone, such as 22"),
        (iroracle.verify, {"proposals": None}, "a list of names from target-id"),
        (iroracle.verify, {"proposals": [["regions"]]}, "a list of names from target-id"),
        (iroracle.find_regions, {"strict": "no"}, "strict=True or strict=False"),
        (iroracle.plan_loops, {"only_when_forced": "no"}, "only_when_forced=True or"),
        (iroracle.apply_regions, {"strip": "no"}, "strip=True or"),
        (iroracle.apply_implements, {"limit": "1"}, "limit as an int"),
        (iroracle.apply_implements, {"limit": -1}, "pass 0 or more"),
    ],
)
def test_a_wrong_option_is_told_what_to_pass(function, options, advice):
    with pytest.raises((TypeError, ValueError), match=advice):
        function("", **options)


def test_a_plain_pair_serves_as_a_source():
    assert iroracle.verify((Path("a.ll"), module("1"))).diagnostics[0].file == "a.ll"


def test_a_refused_input_may_hold_a_cycle():
    text = module('7, !"k", !9', after="!9 = !{!9}")
    (error, *_) = iroracle.link([text], strict=True).diagnostics
    assert error.message.endswith("distinct !{^0}")
