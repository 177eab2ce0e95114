"""Crosses each site with each kind. A case has one function for each pair of values."""

from collections.abc import Iterator
from dataclasses import replace

from iroracle.attachments.merging.model import POISONING
from iroracle.catalogue import RULES
from iroracle_conformance.areas.attachments.merging.planning import COMMAND
from iroracle_conformance.areas.attachments.merging.sites import OPERATIONS, Site, functions, sites
from iroracle_conformance.areas.attachments.merging.vocabulary import VALUES, module
from iroracle_conformance.case import Case, generated

_NOUNDEF = ", !noundef !{}"
_VECTOR_RANGES_SINCE = 17


def rule_of(kind: str) -> str:
    return "attachments.claim." + kind.replace(".", "-").replace("_", "-")


def cases() -> Iterator[Case]:
    for site in sites():
        for kind in OPERATIONS[site.operation].kinds:
            name = f"{site.name}.{site.operation}.{kind}"
            pairs = _pairs(site, kind).items()
            text = "".join(functions(site, f"{name}.{how}", kind, *pair) for how, pair in pairs)
            id = f"attachments/site/{site.name}/{site.operation}/{kind}"
            rules = f"attachments.merge.{site.relation}", rule_of(kind)
            case = generated(id, COMMAND, [module(site.passes, text)], *rules)
            releases = RULES[rule_of(kind)].releases
            if kind == "range" and "%a = load <" in site.body:
                releases = range(_VECTOR_RANGES_SINCE, releases.stop)
            yield replace(case, releases=releases)


def _pairs(site: Site, kind: str) -> dict[str, tuple[str, str]]:
    weak, strong, other = (each and f", !{kind} {each}" for each in VALUES[kind])
    most = strong or weak
    pairs = {"first": (most, "")}
    # What a call of a function without a result can claim, the inliner copies to each access.
    fits_call = kind in ("alias.scope", "noalias", "tbaa")
    if site.slots == 2 and (site.relation != "inlined" or fits_call):
        pairs |= {"second": ("", most), "equal": (most, most)}
        pairs |= {"weaker": (weak, strong), "stronger": (strong, weak)} if strong else {}
        pairs |= {"disjoint": (strong, other)} if other else {}
    if kind in POISONING and site.operation in ("load", "word"):
        pairs |= {"noundef": (most + _NOUNDEF, "")}
        pairs |= {"noundef-second": (most, _NOUNDEF)} if "second" in pairs else {}
    return pairs
