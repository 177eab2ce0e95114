"""What stock passes do to the attribute, of which they know nothing."""

from iroracle.implements import points, rules
from iroracle.implements.analysis import Analysis
from iroracle.implements.model import Entity
from iroracle.rule import AnyDeviation, hazard, verifying
from iroracle.run import Run

_LOCAL = """; iroracle: pass=O2
declare i32 @spec(i32)
declare void @effect(i32)
define internal i32 @impl(i32 %x) noinline "implements"="spec" {
  call void @effect(i32 %x)
  ret i32 %x
}
define i32 @user(i32 %x) {
  %first = call i32 @impl(i32 %x)
  %second = call i32 @spec(i32 %first)
  ret i32 %second
}
"""


@hazard(
    "optimizing-changes-local-signature",
    of=rules.signatures_match,
    on=points.optimizing,
    reproducer=verifying(_LOCAL),
)
def local_signature_changes(function: Entity, specification: Entity | None) -> bool:
    """Hazard: -O2 gives a local function `fastcc` and removes what it does not need of its
    signature, but leaves the attribute. Listing it in `@llvm.compiler.used` prevents that."""
    return any(each and each.symbol.is_local for each in (function, specification))


def explaining(optimized: Analysis) -> list[AnyDeviation]:
    """The hazards that leave an implementation with another signature than its specification's."""
    run, left = Run(optimized.run.dialect), optimized.units[0].entities
    for each in optimized.stated:
        run.answers(points.optimizing, each, left.get(each.implements or ""))
    return run.met
