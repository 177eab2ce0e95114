from hypothesis import given
from hypothesis import strategies as st

from iroracle_grammar.data_layout import parse_data_layout
from iroracle_grammar.errors import InputError
from iroracle_grammar.graph import Draft, build
from iroracle_grammar.metadata_syntax import parse_definition
from iroracle_grammar.module import Module
from iroracle_grammar.printer import Numbering, inline
from iroracle_grammar.strings import from_bytes, printable, quote, unescape
from iroracle_grammar.target_id import parse_target_id
from iroracle_grammar.triple import parse_triple
from iroracle_grammar.values import Int, node

strings = st.binary(max_size=8).map(from_bytes)
integers = st.builds(Int.of, st.integers(), st.sampled_from([1, 7, 8, 32, 64, 128, 20_000]))
leaves = st.none() | strings | integers
trees = st.recursive(leaves, lambda inner: st.lists(inner, max_size=4).map(node), max_leaves=15)


@st.composite
def graphs(draw):
    """Any sharing and any cycle. A distinct string in each node keeps LLVM from merging two."""
    drafts = [Draft([str(n)], draw(st.booleans())) for n in range(draw(st.integers(1, 6)))]
    for draft in drafts:
        draft.operands += draw(st.lists(leaves | st.sampled_from(drafts), max_size=3))
        draft.distinct |= draft in draft.operands
    return build(drafts)


def reread(roots):
    text = Numbering(roots).named_metadata("x")
    return text, [entry.node for entry in Module(text, name="a", release=22).named_metadata("x")]


@given(st.lists(st.lists(trees, max_size=3).map(node), max_size=3))
def test_uniqued_nodes_come_back_as_themselves(roots):
    assert reread(roots)[1] == roots


@given(graphs())
def test_graphs_come_back_with_their_shape(roots):
    text, again = reread(roots)
    assert Numbering(again).named_metadata("x") == text
    assert list(map(inline, again)) == list(map(inline, roots))


@given(graphs(), st.data())
def test_damaged_text_is_read_or_refused(roots, data):
    text = reread(roots)[0]
    at = data.draw(st.integers(0, len(text)))
    damaged = text[:at] + data.draw(st.text('!{}(),"; 0x=\n', max_size=2)) + text[at + 1 :]
    try:
        entries = Module(damaged, name="a", release=22).named_metadata("x")
    except InputError as error:
        entries = [error]
    assert all(1 <= each.line <= damaged.count("\n") + 1 for each in entries or ())


@given(strings)
def test_strings(text):
    assert unescape(quote(text)[1:-1]) == text
    assert printable(text).replace("\n", "").replace("\t", "").isprintable()


@given(st.text("ab:+-\n", max_size=12))
def test_target_ids(text):
    assert str(parse_target_id(text)) == text


def test_a_feature_is_split_at_its_last_sign():
    parsed = parse_target_id("a--b:sram-ecc-:x++:y:")
    assert parsed == ("a--b", (("sram-ecc", "-"), ("x+", "+"), ("y", ""), ("", "")))


@given(st.text("ab-", max_size=10))
def test_triples(text):
    assert list(parse_triple(text)) == [*text.split("-", 3), "", "", ""][:4]


SPECIFICATIONS = ["e", "m:o", "p270:32:32", "p:64:64", "i64:64", "n8:16", "ni:1:2", "Fn32", "S128"]


@given(st.lists(st.sampled_from(SPECIFICATIONS)))
def test_data_layouts(parts):
    assert list(map(str, parse_data_layout("-".join(parts)))) == parts


ELEMENTS = ["!1", '!""', '!"a, \\22}"', "i1 0", "i32 -7", "i64 007", "i128 1", "null"]


@given(st.sampled_from(["!0 = ", "!0 = distinct "]), st.lists(st.sampled_from(ELEMENTS)))
def test_a_simple_list_reads_as_the_parser_reads_it(head, elements):
    """A leading space keeps it from the short cut."""
    text = f"{head}!{{{', '.join(elements)}}}"
    assert parse_definition(text) == parse_definition(f" {text}")
