"""`!fpmath`, the accuracy that is enough for a floating-point result."""

from iroracle.attachments import points
from iroracle.attachments.points import Site
from iroracle.rule import Complaint, Rules
from iroracle.sources import langref
from iroracle_grammar.floats import FLOAT_TYPES, is_positive_float
from iroracle_grammar.values import Constant

rule = Rules(langref("fpmath-metadata"))


@rule("attachments.fpmath.instruction", on=points.placing("fpmath"), error="fpmath requires")
def fpmath_is_on_float(site: Site) -> Complaint | None:
    """`!fpmath` is only for a floating-point result, or a vector of them."""
    if site.shape.type.element.kind in FLOAT_TYPES and site.shape.opcode != "store":
        return None
    return Complaint("fpmath requires a floating point result!")


@rule(
    "attachments.fpmath.accuracy",
    on=points.placing("fpmath"),
    error="fpmath takes one|fpmath accuracy",
)
def accuracy_is_positive_float(site: Site) -> Complaint | None:
    """The node of `!fpmath` holds one `float`, which is finite and above zero."""
    if len(site.operands) != 1:
        return Complaint("fpmath takes one operand!")
    (value,) = site.operands
    # Unlike `undef` or an expression, a literal has a digit or a sign first, or is `f0x...`.
    is_literal = isinstance(value, Constant) and value.text[:2].lstrip("f")[0] in "+-0123456789"
    if not (isinstance(value, Constant) and is_literal and value.type in FLOAT_TYPES):
        return Complaint("invalid fpmath accuracy!")
    if value.type != "float":
        return Complaint("fpmath accuracy must have float type")
    if not is_positive_float(value.type, value.text):
        return Complaint("fpmath accuracy not a positive number!")
    return None
