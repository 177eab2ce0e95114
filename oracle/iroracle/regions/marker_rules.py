"""The rules for one marker: its arguments, its name and its place."""

from collections.abc import Sequence

from iroracle.regions import points
from iroracle.regions.body import Site
from iroracle.regions.clauses import string_in
from iroracle.regions.model import Clause, Region
from iroracle.regions.vocabulary import NON_POD, Role, is_qualifier, proposed
from iroracle.rule import Complaint
from iroracle_grammar.calls import argument_flaw
from iroracle_grammar.operations import Operand
from iroracle_grammar.strings import quote

_SIGNATURES = {
    "entry": "token ()",
    "exit": "void (token)",
    "directive": "void (metadata)",
    "qual": "void (metadata)",
    "opnd": "void (metadata, VALUE)",
    "opndlist": "void (metadata, VALUE, ...)",
}


@proposed("regions.marker.signature", on=points.on_marker)
def signature(site: Site) -> Complaint | None:
    """An entry takes nothing and returns a token, which is all that an exit takes. A directive and
    a `dir.qual` take a name; `opnd` takes one value more, and `opndlist` at least one."""
    call, role = site.instruction.unchecked_operation, site.role or "unknown"
    if role == "unknown":
        return Complaint(f"{call.callee} is not one of the markers")
    returns = call.signature.members[0].typed
    kinds = [each.type.kind for each in call.arguments]
    shape = [each if each in ("token", "metadata", "void") else "VALUE" for each in kinds]
    if role == "opndlist" and len(shape) > 1 and not {"void", "token"} & set(shape):
        shape[1:] = ["VALUE", "..."]
    is_whole = not argument_flaw(call)
    if is_whole and f"{returns} ({', '.join(shape)})" == _SIGNATURES[role]:
        return None
    given = f"{returns} ({', '.join(map(str, call.arguments))})"[:200]
    return Complaint(f"{call.callee} is called as {given}, but it is {_SIGNATURES[role]}")


@proposed("regions.marker.name", on=points.naming)
def has_name(argument: Operand, site: Site) -> Complaint | None:
    """A directive or qualifier is named by a metadata string that is not empty, or by a node that
    holds just that."""
    if string_in(argument, site.body.module):
        return None
    return Complaint(f'{str(argument.value)[:80]} is not a name, such as !"DIR.OMP.SIMD"')


@proposed("regions.qualifier.follows", on=points.qualifying)
def follows_directive(name: str, just_begun: Region | None) -> Complaint | None:
    """A qualifier follows the directive that begins its region, in the same block. Between them
    are only other qualifiers, and instructions that neither touch memory nor call."""
    if just_begun:
        return None
    return Complaint(f"the qualifier {quote(name[:80])} does not follow the start of a region")


@proposed("regions.qualifier.kind", on=points.on_clause)
def is_of_its_kind(clause: Clause, role: Role) -> Complaint | None:
    """A name that starts with `QUAL.` is no directive, and one with `DIR.` is no qualifier."""
    name = clause.name
    if role == "directive" and is_qualifier(name):
        return Complaint(f"{quote(name[:80])} is a qualifier, but is given as a directive")
    if role != "directive" and name.startswith("DIR."):
        return Complaint(f"{quote(name[:80])} is a directive, but is given as a qualifier")
    return None


@proposed("regions.qualifier.non-pod", on=points.on_non_pod)
def non_pod(following: Sequence[Operand]) -> Complaint | None:
    """In a list, `QUAL.OPND.NONPOD` is followed by three values: a variable, and pointers to its
    constructor and destructor."""
    values = [each for each in following if each.type.kind != "metadata"]
    if len(values) < 3:
        return Complaint(f"{NON_POD} needs a variable, its constructor and its destructor")
    for what, operand in zip(("constructor", "destructor"), values[1:], strict=True):
        if operand.type.kind != "pointer":
            variable = str(values[0].value)[:80]
            return Complaint(f"the {what} of {variable} is no pointer: {operand}"[:300])
    return None


@proposed("regions.qualifier.list", on=points.on_clause("opndlist"))
def list_has_operands(clause: Clause, _role: Role) -> Complaint | None:
    """Any other name in a list starts another clause. Each clause of a list has an operand."""
    if clause.items:
        return None
    return Complaint(f"{quote(clause.name[:80])} has no operands in this list")


@proposed("regions.marker.removable", on=points.stripping)
def removable(site: Site) -> Complaint | None:
    """Markers are stripped only if nothing but markers uses their tokens."""
    for mention in () if site.role else site.instruction.mentions("%"):
        definition = site.body.definitions.get(mention.name)
        if definition and definition.role:
            token = mention.name[:80]
            return Complaint(f"this uses the token %{token}, so its entry cannot be removed")
    return None
