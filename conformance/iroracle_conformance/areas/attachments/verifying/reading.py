"""The metadata that a result holds, predicted or printed, as lines that can be compared."""

from collections.abc import Iterable, Mapping, Sequence

from iroracle.attachments.prediction import MetadataFacts
from iroracle.attachments.verifier import Survey
from iroracle_grammar.module import Module
from iroracle_grammar.printer import inline
from iroracle_grammar.values import Node

Lines = tuple[str, ...]


def predicted(facts: MetadataFacts) -> Lines:
    return _lines(facts.attached, facts.named)


def printed(text: str, release: int, *, is_link: bool) -> Lines:
    """A link leaves out functions that are not needed, so only its named metadata is read."""
    survey = Survey(Module(text, name="the output", release=release))
    found = (each for holder in survey.holders for each in holder if not is_link)
    named = {name: [e.node for e in each] for name, each in survey.named.lists.items()}
    return _lines([(each.kind, survey.values[each.node]) for each in found], named)


def _lines(attached: Iterable[tuple[str, Node]], named: Mapping[str, Sequence[Node]]) -> Lines:
    lists = (f"!{name} = !{{{', '.join(map(inline, named[name]))}}}" for name in sorted(named))
    return (*(f"!{kind} {inline(node)}" for kind, node in attached), *lists)
