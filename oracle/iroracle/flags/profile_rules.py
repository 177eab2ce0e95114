"""What the verifier asks of `CG Profile`, the call graph of a profile-guided build."""

from iroracle.flags import points
from iroracle.flags.examples import module
from iroracle.flags.model import Flag, FlagModule, Operands
from iroracle.flags.specialised import entries
from iroracle.flags.verifier_rules import VERIFIER
from iroracle.point import Point
from iroracle.rule import Complaint, Crashes, Erratic, driver, quirk, rule, verifying
from iroracle.run import Run
from iroracle_grammar.values import Constant, Int, Metadata, Node

profile = points.flag_with_key("CG Profile")
each_entry: Point[[Metadata, Operands], Complaint] = Point("flags")
each_end: Point[[Metadata], Complaint] = Point("flags")
each_count: Point[[Metadata], Complaint] = Point("flags")


@driver(on=profile)
def check_entries(run: Run, flag: Flag, _module: FlagModule) -> None:
    is_list = isinstance(flag.value, Node)
    for entry in entries(flag.value, run.release) if is_list else [flag.value]:
        fields = entries(entry, run.release)
        if run.check(flag, each_entry, entry, fields):
            for end in fields[:2]:
                run.check(flag, each_end, end)
            run.check(flag, each_count, fields[-1])


@rule(
    "flags.verify.cg-profile-entry",
    on=each_entry,
    source=VERIFIER,
    error="expected a MDNode triple",
)
def profile_entry_is_triple(entry: Metadata, fields: Operands) -> Complaint | None:
    """`CG Profile` is a list, and each entry of it is a node of three operands."""
    return None if len(fields) == 3 else Complaint("expected a MDNode triple", (entry,))


@quirk(
    "cg-profile-crashes-verifier",
    of=profile_entry_is_triple,
    on=profile,
    kind="crash-on-invalid",
    symptom_of="null-crashes-verifier",
    reproducer=verifying(module('1, !"CG Profile", null')),
)
def profile_is_not_list(flag: Flag, _module: FlagModule) -> None:
    """The verifier takes the value of `CG Profile` for a node without looking."""
    if not isinstance(flag.value, Node):
        raise (Crashes if flag.value is None else Erratic)("the value of CG Profile is not a node")


@rule(
    "flags.verify.cg-profile-function",
    on=each_end,
    source=VERIFIER,
    error="expected a Function or null",
)
def profile_end_is_function(end: Metadata) -> Complaint | None:
    """The caller and the callee of a `CG Profile` entry are each a function or null."""
    if end is None or (isinstance(end, Constant) and end.is_function):
        return None
    return Complaint("expected a Function or null", (end,))


@rule(
    "flags.verify.cg-profile-count",
    on=each_count,
    source=VERIFIER,
    error="expected an integer constant",
)
def profile_count_is_integer(count: Metadata) -> Complaint | None:
    """The count of a `CG Profile` entry is a constant of an integer type."""
    if isinstance(count, Int) or (isinstance(count, Constant) and count.type[1:].isdigit()):
        return None
    return Complaint("expected an integer constant", (count,))
