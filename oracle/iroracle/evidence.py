"""How we know that a rule or a deviation holds after LLVM 22, of which there are only snapshots."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import Literal

from iroracle.dialect import since
from iroracle.rule import AnyDeviation, AnyRule, Rule

Evidence = Literal["measured", "read", "assumed"]
"""Seen on a build; read in the release's source; or carried over from the release before."""
SNAPSHOT_RELEASES = since(23)


def evidence_for(declared: AnyRule | AnyDeviation) -> dict[int, Evidence]:
    """For each release after 22. Nothing is assumed of a proposal, which no release has."""
    rule = declared if isinstance(declared, Rule) else declared.rules[0]
    releases = [each for each in SNAPSHOT_RELEASES if each in declared.releases]
    found: dict[int, Evidence] = {} if declared.proposal else dict.fromkeys(releases, "assumed")
    found |= {each: "measured" for each in releases if declared.id in measured_on(each)}
    return found | dict.fromkeys((each for each in releases if each in rule.only_read), "read")


@cache
def measured_on(release: int) -> frozenset[str]:
    """The ids of the rules and deviations that a build of this release has shown."""
    table = tomllib.loads(files(__package__).joinpath("evidence.toml").read_text("utf-8"))
    lists = (ids for releases, ids in table.items() if str(release) in releases.split("-"))
    return frozenset(id for ids in lists for id in ids.split())
