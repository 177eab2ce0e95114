"""Joins the named metadata of a link's inputs. Like llvm-link, it verifies only the result."""

from collections.abc import Sequence
from functools import partial

from iroracle.attachments import points
from iroracle.attachments.named_checks import check_named
from iroracle.attachments.prediction import MetadataFacts, predict
from iroracle.attachments.tag_checks import TagChecks
from iroracle.dialect import Dialect
from iroracle.named_lists import NamedLists
from iroracle.prediction import Prediction
from iroracle.run import Run
from iroracle_grammar.values import Node


def predict_link(inputs: Sequence[NamedLists], dialect: Dialect) -> Prediction[MetadataFacts]:
    return predict(partial(_link, inputs), dialect)


def _link(inputs: Sequence[NamedLists], run: Run, facts: MetadataFacts) -> None:
    for name in dict.fromkeys(name for each in inputs for name in each.lists):
        lists = [[entry.node for entry in each.lists.get(name, ())] for each in inputs]
        joined: Sequence[Node] = run.rewrite(points.joining(name), (), lists)
        facts.named[name] = tuple(joined)
    check_named(run, inputs, TagChecks(run))
