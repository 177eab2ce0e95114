"""`verify` and `link` on attachments: where faults are reported, and what long graphs cost."""

import sys

import pytest

import iroracle
from iroracle.attachments import tag_checks
from iroracle.attachments.examples import CALL, LOAD, function, named
from iroracle.attachments.type_graph import Step

SHORT, LONG = 3_000, 100_000
LENGTHS = [SHORT, pytest.param(LONG, marks=[pytest.mark.slow, pytest.mark.no_cover])]


def errors(result):
    return [(each.rule, each.line) for each in result.diagnostics if each.severity == "error"]


def test_a_shared_fault_is_reported_at_its_first_instruction():
    loads = [f"%v{n} = load i32, i32* %p, !range !0" for n in range(3)]
    text = function("%b = load i8, i8* null, !range !0", *loads, after="!0 = !{i8 0, i8 2}\n")
    assert errors(iroracle.verify(text)) == [("attachments.range.type", 3)]


@pytest.mark.parametrize(
    "body",
    [
        "%a = add i32 1, 2 %v = load i32, i32* %p, !nonnull !{}",
        "%v =\nload\ni32\n,\ni32* %p\n,\n!nonnull\n!{}",
        "br label %b\nb:\nload i32, i32* %p, !nonnull !{}",
        "%v = load i32, i32* %p, !\\6Eonnull !{}",
        "%v = load i32, i32* getelementptr (i32, i32* null, i32 1), !nonnull !{}",
    ],
)
def test_an_attachment_is_found_however_it_is_laid_out(body):
    ((rule, _),) = errors(iroracle.verify(function(body)))
    assert rule == "attachments.nonnull.instruction"


def test_strings_comments_and_variables_have_no_attachments_to_check():
    text = '@s = global [9 x i8] c"!range !0", !range !0\n' + function(f"{LOAD} ; , !range !0")
    assert iroracle.verify(text + "!0 = !{}\n").diagnostics == ()


def test_an_instruction_keeps_the_last_attachment_of_a_kind():
    assert (
        iroracle.verify(function(f"{LOAD}, !range !{{}}, !range !{{i32 0, i32 1}}")).outcome == "ok"
    )


@pytest.mark.parametrize(
    ("on_call", "on_callee", "outcome"),
    [
        ("", "memory(argmem: read)", "ok"),
        ("", "memory(none)", "error"),
        ("memory(read)", "memory(write)", "error"),
        ("memory(inaccessiblemem: read)", "memory(read, inaccessiblemem: none)", "error"),
        ('["other"()]', "memory(none)", "ok"),
    ],
)
def test_mmra_needs_a_call_that_may_access_memory(on_call, on_callee, outcome):
    """As opt 19 and 22 answer."""
    text = function(f"{CALL} {on_call}, !mmra !{{}}").replace("@g()\n", f"@g() {on_callee}\n", 1)
    assert iroracle.verify(text).outcome == outcome


@pytest.mark.parametrize(
    ("first", "outcome"),
    [('!"unknown", !{}', "undefined"), ('!"unknown", !""', "undefined"), ('!"unknown"', "error")],
)
def test_a_faulty_unknown_does_not_shield_the_next_profile_of_a_function(first, outcome):
    """opt 22 crashes on the null, unless it has stopped before."""
    nodes = f'!0 = !{{{first}}}\n!1 = !{{!"unknown", null}}\n'
    text = f"define void @f() !prof !0 !prof !1 {{ ret void }}\n{nodes}"
    assert iroracle.verify(text, llvm=22).outcome == outcome


def test_what_llvm_overlooks_is_a_note_and_an_error_only_when_strict():
    text = function(f"{LOAD}, !nontemporal !{{i32 0}}")
    built, strict = iroracle.verify(text), iroracle.verify(text, strict=True)
    assert (built.outcome, built.deviations) == ("ok", ("nontemporal-node-is-not-checked",))
    assert errors(strict) == [("attachments.nontemporal.operand", 2)]


def test_link_shows_named_metadata_after_the_flags():
    flag = '!llvm.module.flags = !{!9}\n!9 = !{i32 1, !"k", i32 1}\n'
    inputs = [named("llvm.ident", '!"a"') + flag, named("llvm.ident", '!"a"', '!"b"')]
    result = iroracle.link(inputs)
    assert result.as_json()["named_metadata"] == {"llvm.ident": ['!{!"a"}', '!{!"b"}']}
    assert result.ir.startswith(iroracle.link([flag]).ir)
    assert result.ir.endswith('\n!llvm.ident = !{!1, !2}\n\n!1 = !{!"a"}\n!2 = !{!"b"}\n')
    assert len(iroracle.link(inputs, llvm=21).named_metadata["llvm.ident"]) == 3


def test_link_names_the_input_with_the_bad_entry():
    result = iroracle.link([named("llvm.ident", '!"a"'), named("llvm.ident", '!"b"', "i32 1")])
    (said,) = result.diagnostics
    assert (said.file, said.line, result.named_metadata, result.ir) == ("m1.ll", 3, {}, "")


def chain(length, link, first):
    """Node `!n` refers to `!n-1`."""
    nodes = (f"!{n} = !{{{link.format(n - 1)}}}\n" for n in range(1, length + 1))
    return f"!0 = !{{{first}}}\n" + "".join(nodes)


def tagged(tags, nodes):
    stores = [f"store i32 0, i32* %p, !tbaa !{n + 2 * LONG}" for n in range(len(tags))]
    listed = "".join(f"!{n + 2 * LONG} = !{{{each}}}\n" for n, each in enumerate(tags))
    return function(*stores, after=nodes + listed)


OLD, NEW = '!"t", !{}, i64 0', '!{0}, i64 4, !"t", !{0}, i64 0, i64 4'


@pytest.mark.parametrize("length", LENGTHS)
@pytest.mark.parametrize(
    ("link", "first", "size", "outcome"),
    [
        (OLD, '!"root"', "", "ok"),
        (NEW, '!"root"', ", i64 4", "ok"),
        (OLD, OLD.format(SHORT), "", "error"),
    ],
)
def test_many_tags_share_a_long_chain(length, link, first, size, outcome, monkeypatch):
    tags = [f"!{length - n}, !{n + 1}, i64 0{size}" for n in range(length // 25)]
    steps, to = [], Step.to
    monkeypatch.setattr(Step, "to", lambda *args: steps.append(None) or to(*args))
    assert length > sys.getrecursionlimit()
    assert iroracle.verify(tagged(tags, chain(length, link, first))).outcome == outcome
    assert len(steps) < length + 2 * len(tags) * tag_checks.LONG_PATH


def test_a_long_cycle_of_struct_types_is_not_walked_for_every_tag(monkeypatch):
    monkeypatch.setattr(tag_checks, "_MOST_STEPS_NEAR_CYCLES", 10_000)
    length, scalar = SHORT, '!{!"int", !{!"root"}}'
    tags = [f"!{n}, {scalar}, i64 0" for n in range(500)]
    result = iroracle.verify(tagged(tags, chain(length, OLD, OLD.format(length))))
    assert {rule for rule, _ in errors(result)} == {"attachments.tbaa.acyclic"}
    assert len(errors(result)) < 5


@pytest.mark.parametrize("length", LENGTHS)
def test_a_long_chain_of_scopes_is_refused_at_its_head(length):
    text = function(f"{LOAD}, !noalias !{{!{length}}}", after=chain(length, '!"s", !{}', '!"d"'))
    assert errors(iroracle.verify(text)) == [("attachments.alias.scope.domain", 2)]
