"""`!callees`, the functions that an indirect call may reach."""

from iroracle.attachments import points
from iroracle.attachments.examples import CALL, attached
from iroracle.attachments.points import Site
from iroracle.rule import Complaint, Rules, deviation
from iroracle.sources import langref
from iroracle_grammar.operations import CALLS
from iroracle_grammar.values import Constant

rule = Rules(langref("callees-metadata"))


@rule("attachments.callees.instruction", on=points.on_site("callees"))
def callees_are_on_call(site: Site) -> Complaint | None:
    """`!callees` is only for a call."""
    return None if site.shape.opcode in CALLS else Complaint("callees metadata is only for calls")


@rule("attachments.callees.functions", on=points.on_site("callees"))
def callees_are_functions(site: Site) -> Complaint | None:
    """`!callees` lists functions. One that a pass has deleted leaves a null."""
    if all(e is None or (isinstance(e, Constant) and e.is_function) for e in site.operands):
        return None
    return Complaint("callees metadata must be a list of functions")


@deviation(
    "callees-are-not-checked",
    of=(callees_are_functions, callees_are_on_call),
    kind="missed-check",
    reproducer=attached(CALL, "callees", "i32 1"),
)
def any_callees(*_: object) -> None:
    """The verifier accepts any node for `!callees`, on any instruction."""
