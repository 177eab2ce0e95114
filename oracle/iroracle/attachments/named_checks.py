"""Takes named metadata through its points: that of one module, or of the inputs of a link."""

from collections.abc import Sequence
from typing import NamedTuple

from iroracle.attachments import points
from iroracle.attachments.joining import NAMED_METADATA
from iroracle.attachments.named_rules import ERRNO
from iroracle.attachments.tag_checks import TagChecks
from iroracle.named_lists import NamedLists
from iroracle.run import Run
from iroracle_grammar.values import Node


class _Line(NamedTuple):
    file: str
    line: int | None


def check_named(run: Run, modules: Sequence[NamedLists], tags: TagChecks) -> None:
    for name in NAMED_METADATA:
        holders = [each for each in modules if name in each.lists]
        places: dict[Node, _Line] = {}
        for holder in holders:
            for node, line in holder.lists[name]:
                places.setdefault(node, _Line(holder.file, line))
        if holders:
            run.check(_Line(holders[0].file, None), points.on_list(name), list(places))
        for node, place in places.items():
            run.check(place, points.on_entry(name), node, name)
            if name == ERRNO and run.has_rules(points.on_list(name)):
                tags.check(place, node)
