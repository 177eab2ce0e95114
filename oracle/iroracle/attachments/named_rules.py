"""Named metadata that lists strings or tags, and what linking makes of it."""

from collections.abc import Sequence

from iroracle.attachments import points
from iroracle.attachments.examples import named
from iroracle.dialect import since
from iroracle.rule import Complaint, Rules, deviation, verifying
from iroracle.sources import implementation, langref
from iroracle_grammar.values import Node

rule = Rules(implementation("IR/Verifier.cpp"))
_LINKER = implementation("Linker/IRMover.cpp")
ERRNO = "llvm.errno.tbaa"
ERRNO_SINCE = 22


def _unless_one_string(entry: Node, name: str) -> Complaint | None:
    match entry.operands:
        case [str()]:
            return None
        case [_]:
            what = f"{name} metadata entry operand(the operand should be a string)"
            return Complaint(f"invalid value for {what}")
    return Complaint(f"incorrect number of operands in {name} metadata")


@rule("attachments.named.ident", on=points.on_entry("llvm.ident"), error="llvm.ident metadata")
def ident_is_one_string(entry: Node, name: str) -> Complaint | None:
    """Each entry of `!llvm.ident` holds one string."""
    return _unless_one_string(entry, name)


@rule(
    "attachments.named.commandline",
    on=points.on_entry("llvm.commandline"),
    error="llvm.commandline metadata",
)
def command_line_is_one_string(entry: Node, name: str) -> Complaint | None:
    """Each entry of `!llvm.commandline` holds one string."""
    return _unless_one_string(entry, name)


@rule(
    "attachments.named.errno",
    on=points.on_list(ERRNO),
    source=langref("llvm-errno-tbaa-named-metadata"),
    releases=since(ERRNO_SINCE),
    error="errno.tbaa must have",
)
def errno_has_tag(entries: Sequence[Node]) -> Complaint | None:
    """`!llvm.errno.tbaa` has one or more entries. Each follows the rules of a `!tbaa` tag."""
    return None if entries else Complaint("llvm.errno.tbaa must have at least one operand")


@rule(
    "attachments.named.linker-options",
    on=points.on_entry("llvm.linker.options"),
    source=langref("automatic-linker-flags-named-metadata"),
)
def options_are_strings(entry: Node, name: str) -> Complaint | None:
    """Each entry of `!llvm.linker.options` is a list of strings."""
    if all(isinstance(each, str) for each in entry.operands):
        return None
    return Complaint(f"an entry of {name} must be a list of strings")


@deviation(
    "linker-options-are-not-checked",
    of=options_are_strings,
    kind="missed-check",
    reproducer=verifying(named("llvm.linker.options", '!"-lz", i32 1')),
)
def any_options(*_: object) -> None:
    """The verifier accepts an integer in `!llvm.linker.options`, on which `llc` dies."""


@rule(
    "attachments.named.dependent-libraries",
    on=points.on_entry("llvm.dependent-libraries"),
    source=langref("dependent-libs-named-metadata"),
)
def library_is_one_string(entry: Node, name: str) -> Complaint | None:
    """Each entry of `!llvm.dependent-libraries` holds one string."""
    return _unless_one_string(entry, name)


@deviation(
    "dependent-libraries-are-not-checked",
    of=library_is_one_string,
    kind="missed-check",
    reproducer=verifying(named("llvm.dependent-libraries", "")),
)
def any_libraries(*_: object) -> None:
    """The verifier accepts any entry in `!llvm.dependent-libraries`. `llc` dies on an empty one."""


@rule("attachments.named.append", on=points.joining, source=_LINKER)
def entries_are_appended(so_far: Sequence[Node], inputs: Sequence[Sequence[Node]]) -> list[Node]:
    """The linked module has the entries of all its inputs, in their order."""
    return [*so_far, *(entry for each in inputs for entry in each)]


@rule("attachments.named.unique", on=points.joining, source=_LINKER, releases=since(22))
def repeats_are_dropped(so_far: Sequence[Node], _inputs: Sequence[Sequence[Node]]) -> list[Node]:
    """Of equal entries the linker keeps only the first, even if they are from one input."""
    return list(dict.fromkeys(so_far))
