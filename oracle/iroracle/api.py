"""The functions of the public API, which take text."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from iroracle.areas import link_findings, named_findings, names_for_link, verify_findings
from iroracle.arguments import count_or_none, dialect_of, list_of_modules, name_and_text, switch
from iroracle.dialect import DEFAULT_RELEASE, Dialect
from iroracle.flags.model import FlagModule
from iroracle.flags.prediction import predict
from iroracle.named_lists import NamedLists
from iroracle.result import Result
from iroracle_grammar.module import Module

if TYPE_CHECKING:
    from iroracle.checking import Applied
    from iroracle.extending.model import Extension
    from iroracle.loops.plan import Plan
    from iroracle.regions.tree import RegionTree


class Source(NamedTuple):
    """A module's text, and the name that diagnostics give it."""

    name: str
    text: str


def link(
    modules: Iterable[str | Source],
    *,
    llvm: int = DEFAULT_RELEASE,
    proposals: Iterable[str] = (),
    strict: bool = False,
    extensions: Iterable[Extension] = (),
) -> Result:
    """Predict the flags and named metadata that `llvm-link` gives for these modules, in order.

    A module given as plain text is named by its position: `m0.ll`, `m1.ll` and so on.
    Raises InputError for text that cannot be read, ValueError for an unknown release or proposal,
    and TypeError for any other wrong argument.
    """
    return link_in(list_of_modules(modules), dialect_of(llvm, proposals, strict, extensions))


def link_in(modules: Iterable[str | Source], dialect: Dialect) -> Result:
    read = [_read(each, position, dialect) for position, each in enumerate(modules)]
    flags = predict("link", [FlagModule.read(each, dialect) for each in read], dialect)
    named = [NamedLists.read(each, names_for_link()) for each in read]
    return Result(flags, *link_findings(read, dialect), *named_findings(named, dialect))


def verify(
    module: str | Source,
    *,
    llvm: int = DEFAULT_RELEASE,
    proposals: Iterable[str] = (),
    strict: bool = False,
    extensions: Iterable[Extension] = (),
) -> Result:
    """Check a module against every rule that iroracle covers, after the upgrades on load."""
    return verify_in(module, dialect_of(llvm, proposals, strict, extensions))


def verify_in(module: str | Source, dialect: Dialect) -> Result:
    read = _read(module, 0, dialect)
    flags = predict("verify", [FlagModule.read(read, dialect)], dialect)
    return Result(flags, *verify_findings(read, dialect))


def plan_loops(
    module: str | Source,
    *,
    llvm: int = DEFAULT_RELEASE,
    proposals: Iterable[str] = (),
    strict: bool = False,
    only_when_forced: bool = False,
) -> Plan:
    """Find each loop nest, and what its metadata asks of the passes."""
    # Imported late, so that `link` and `verify` start quickly.
    from iroracle.loops import nests, plan, prediction

    dialect = dialect_of(llvm, proposals, strict)
    if switch("only_when_forced", only_when_forced) and "interchange" not in dialect.proposals:
        raise ValueError("only_when_forced needs the proposal 'interchange': pass it in proposals")
    loops = nests.LoopModule.read(_read(module, 0, dialect))
    return plan.Plan.of(prediction.predict(loops, dialect, only_when_forced=only_when_forced))


def type_pointers(module: str | Source) -> Applied:
    """Recover the pointee types of opaque pointers, and give IR that LLVM 14 reads."""
    from iroracle.transforms.typed_pointers.result import recover

    return recover(_read(module, 0, Dialect()))


def find_regions(
    module: str | Source, *, llvm: int = DEFAULT_RELEASE, strict: bool = False
) -> RegionTree:
    """Find the annotated regions of each function, and what is wrong with them."""
    from iroracle.regions import PROPOSAL, analysis, tree

    dialect = dialect_of(llvm, [PROPOSAL], strict)
    return tree.RegionTree.of(analysis.analyse(_read(module, 0, dialect), dialect))


def apply_regions(
    module: str | Source, *, llvm: int = DEFAULT_RELEASE, strip: bool = False
) -> Applied:
    """Convert regions of the intrinsic form to the token form, or remove every marker."""
    from iroracle.regions import PROPOSAL, analysis
    from iroracle.transforms import regions

    dialect = dialect_of(llvm, [PROPOSAL], False)
    found = analysis.analyse(_read(module, 0, dialect), dialect)
    return regions.stripped(found) if switch("strip", strip) else regions.to_token_form(found)


def apply_implements(
    module: str | Source, *, llvm: int = DEFAULT_RELEASE, limit: int | None = None
) -> Applied:
    """Redirect the uses of each specification, or of the first `limit`, to its implementation."""
    from iroracle.implements import PROPOSAL
    from iroracle.transforms.implements import resolve

    limit = count_or_none("limit", limit)
    dialect = dialect_of(llvm, [PROPOSAL], False)
    return resolve(_read(module, 0, dialect), dialect, limit)


def read_modules(modules: Iterable[str | Source], dialect: Dialect) -> list[FlagModule]:
    return [
        FlagModule.read(_read(each, position, dialect), dialect)
        for position, each in enumerate(modules)
    ]


def _read(module: str | Source, position: int, dialect: Dialect) -> Module:
    name, text = name_and_text(module, f"m{position}.ll")
    return Module(text, name=name, release=dialect.release)
