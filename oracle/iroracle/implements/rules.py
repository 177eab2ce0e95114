"""The rules of `"implements"="name"`, from the RFC of March 2021 and its review."""

import re
from collections.abc import Container, Mapping, Sequence

from iroracle.implements import PROPOSAL, points, signatures
from iroracle.implements.linking import Linked
from iroracle.implements.model import Entity, shown
from iroracle.implements.points import Use
from iroracle.rule import Complaint, Rules
from iroracle.sources import langref, review
from iroracle_grammar.statements import Statement
from iroracle_grammar.strings import quote

REVIEW = review("D98516")
LINKAGE = langref("linkage-types")
proposed = Rules(source=REVIEW, proposal=PROPOSAL)
_KEEP_IT = "make it external or weak, or list it in @llvm.compiler.used"
_FOR_INTRINSICS = re.compile(r"(?<![-\w$.%@!])(?:immarg|elementtype|speculatable)(?![-\w$.:])")


@proposed("implements.name", on=points.on_attribute)
def one_name(function: Entity, given: Sequence[str | None]) -> Complaint | None:
    """The attribute's value is the name of one function, without its `@`."""
    names = list(dict.fromkeys(given))
    if not all(names):
        return Complaint(f'"implements" on {function} needs a name, as in "implements"="sin"')
    if len(names) > 1:
        both = " and ".join(quote((name or "")[:80]) for name in names[:2])
        return Complaint(f"{function} implements both {both}, but LLVM keeps only one")
    name = names[0] or ""
    if name.startswith("@") and name[1:] in function.unit.entities:
        return Complaint(f'"implements" on {function} takes a name without the @')
    return None


@proposed("implements.functions", on=points.comparing)
def between_functions(function: Entity, specification: Entity | None) -> Complaint | None:
    """A specification is a function or an intrinsic, and its implementation is a function."""
    if function.name.startswith("llvm."):
        return Complaint(f"{function} is an intrinsic, so it cannot be an implementation")
    if specification and (kind := specification.symbol.kind) != "function":
        article = "a" if kind == "variable" else "an"
        return Complaint(f"{function} implements {specification}, {article} {kind} and no function")
    return None


@proposed("implements.no-body", on=points.on_global, source=langref("intrinsic-functions"))
def no_body(function: Entity) -> Complaint | None:
    """An intrinsic cannot be given a body, so the attribute is the way to implement one."""
    symbol = function.symbol
    has_body = symbol.kind == "function" and symbol.is_definition
    is_intrinsic = function.name.startswith("llvm.")
    return Complaint("llvm intrinsics cannot be defined!") if has_body and is_intrinsic else None


@proposed("implements.signature", on=points.comparing)
def signatures_match(function: Entity, specification: Entity | None) -> Complaint | None:
    """An implementation has the type and calling convention of its specification, and takes its
    arguments in the same way."""
    name, ours = function.implements or "", signatures.describe(function)
    if specification and specification.symbol.kind == "function":
        difference = next(signatures.differences(function, specification), None)
    else:
        theirs = signatures.of_intrinsic(name) or ours
        difference = f"its type is {ours[:200]}, not {theirs}" if ours != theirs else None
    subject = f"the signature of {function} does not match that of {shown(name)}"
    return Complaint(f"{subject}: {difference}") if difference else None


@proposed("implements.not-self", on=points.stating)
def not_itself(function: Entity) -> Complaint | None:
    """No function implements itself."""
    is_own = function.implements == function.name
    return Complaint(f"{function} implements itself") if is_own else None


@proposed("implements.no-cycle", on=points.on_chain)
def no_cycle(chain: Sequence[Entity]) -> Complaint | None:
    """An implementation may have an implementation in turn, but the chain never comes round."""
    cycle = chain[chain.index(chain[-1]) : -1]
    # A function that implements itself has a rule of its own.
    if len(cycle) < 2:
        return None
    names = [*map(str, cycle[:8]), *["..."] * (len(cycle) > 8), str(cycle[0])]
    return Complaint(f"a cycle: {' implements '.join(names)}", place=cycle[0].place)


@proposed("implements.unique", on=points.on_implementation)
def unique(function: Entity, first: Entity) -> Complaint | None:
    """A name has at most one implementation, in a module and in all that are linked together.
    Declarations and copies of one function count once."""
    if function is first:
        return None
    return Complaint(
        f"{shown(function.implements or '')} has more than one implementation: {function},"
        f" and {first} in {first.place.file}"
    )


@proposed("implements.survives", on=points.keeping, source=langref("function-attributes"))
def survives(function: Entity, kept: Container[Entity]) -> str | None:
    """llvm-link and opt leave the attribute on each function that they keep."""
    return function.implements if function in kept else None


@proposed(
    "implements.dropped", on=points.linking, source=LINKAGE, warning=r"will drop the implementation"
)
def not_dropped(function: Entity, linked: Linked, _is_link: bool) -> Complaint | None:
    """The attribute is not a use. Linking and globaldce drop an unused implementation that is
    local, linkonce, available_externally or only declared."""
    if function in linked.kept:
        return None
    symbol = function.symbol
    what = symbol.linkage if symbol.is_definition else "only declared"
    advice = _KEEP_IT if symbol.is_definition else "put the attribute on its definition"
    return Complaint(
        f"linking or globaldce will drop the implementation {function}, since it is {what} and"
        f" nothing uses it; {advice}"
    )


@proposed(
    "implements.lost",
    on=points.linking_attribute,
    source=LINKAGE,
    warning=r"linking will drop the attribute",
)
def not_lost(function: Entity, linked: Linked) -> Complaint | None:
    """Of the declarations and definitions of a function, the linker takes one, with just its own
    attributes."""
    chosen = linked.holder_of(function)
    if not chosen or chosen.implements == function.implements:
        return None
    return Complaint(
        f'linking will drop the attribute "implements" of {function}: it takes the {function} of'
        f" {chosen.place.file}, which does not say the same"
    )


@proposed("implements.renamed", on=points.linking, source=LINKAGE, warning=r"but not the string in")
def not_renamed(function: Entity, linked: Linked, is_link: bool) -> Complaint | None:
    """The linker renames a local function whose name is taken. The attribute is a string, so it
    then names another function."""
    name = function.implements or ""
    local = function.unit.entities.get(name) or next(reversed(linked.renamed.get(name, [])), None)
    if not local or not local.symbol.is_local or local is function:
        return None
    tail = f'but not the string in "implements" of {function}'
    if not is_link:
        return Complaint(
            f"{local} is {local.symbol.linkage}: if another module has that name, the linker will"
            f" rename it, {tail}"
        )
    rival = linked.holders.get(name)
    if not rival or rival is local:
        return None
    return Complaint(
        f"the linker will rename or drop the {local} of {local.place.file}, {tail}, which then"
        f" names the one of {rival.place.file}"
    )


@proposed("implements.apply.redirect", on=points.redirecting)
def redirect(name: str, implementations: Mapping[str, Entity]) -> Entity | None:
    """Each use of a specification, as a callee or as an address, becomes a use of its
    implementation. If that has an implementation too, the use goes on to it."""
    return implementations.get(name)


@proposed("implements.apply.own-use", on=points.sparing)
def own_use_stays(use: Use, function: Entity) -> bool | None:
    """An implementation's own use of its specification stays, so that it can fall back on it."""
    return use.user is function or None


@proposed("implements.apply.identity", on=points.sparing)
def identity_stays(use: Use, function: Entity) -> bool | None:
    """A use that means that very function stays: in `blockaddress`, in `@llvm.used` and
    `@llvm.compiler.used`, and in an alias or ifunc if the implementation is defined elsewhere."""
    symbol, context = function.symbol, use.context
    is_elsewhere = not symbol.is_definition or symbol.linkage == "available_externally"
    return context in ("block", "used") or (context in ("alias", "ifunc") and is_elsewhere) or None


@proposed("implements.apply.limit", on=points.limiting)
def first_few(
    functions: Sequence[Entity], useful: Container[Entity], limit: int
) -> Sequence[Entity] | None:
    """With a limit of N, only N specifications are replaced: those of the first implementations
    in the module that have a use to take."""
    return [each for each in functions if each in useful][:limit]


@proposed("implements.apply.stays-valid", on=points.changing)
def stays_valid(name: str, statement: Statement) -> Complaint | None:
    """A module is refused if redirecting would leave it invalid: a call has an attribute that only
    its intrinsic allows, or a `uselistorder` counts the uses."""
    masked, refusal = statement.module.index.masked, f"the uses of {shown(name)} cannot change"
    if masked.startswith("uselistorder", statement.start):
        return Complaint(f"{refusal}: this uselistorder counts them")
    for each in (statement, *statement.groups) if name.startswith("llvm.") else ():
        if word := _FOR_INTRINSICS.search(masked, *each.span):
            return Complaint(f"{refusal}: this call has {word[0]}, which only an intrinsic allows")
    return None
