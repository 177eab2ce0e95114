"""Files that lld refuses, alone or together, before it looks at any flag."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from iroracle.flags.bitcode import producer_release
from iroracle_builds.explaining.findings import Finding, Row, minority_first
from iroracle_builds.explaining.remedies import listed
from iroracle_builds.linking.files import LinkFile
from iroracle_builds.linking.other_lines import directives_in
from iroracle_builds.linking.versions import Obstacle

_COMMAND_LINE = "the command line"
_RUNTIMES = ("MT_StaticRelease", "MTd_StaticDebug", "MD_DynamicRelease", "MDd_DynamicDebug")


def refusal(rule: str, message: str, groups: Mapping[str, Iterable[str]], fix: str) -> Finding:
    """`groups` gives the files under each label."""
    rows = (
        Row(None, None, label or None, tuple(sorted(set(files)))) for label, files in groups.items()
    )
    return Finding(
        kind="incompatible",
        severity="error",
        effect="fails",
        rule=f"link.{rule}",
        message=message,
        rows=minority_first(row for row in rows if row.inputs),
        fix=fix,
    )


def odd_ones(
    groups: Mapping[str, Sequence[str]], usual: str | None = None
) -> tuple[str, list[str]]:
    """The label of the largest group, unless one is given, and the files of the others."""
    usual = usual or max(groups, key=lambda label: len(groups[label]))
    return usual, [file for label, files in groups.items() if label != usual for file in files]


def mixed_machines(files: Sequence[LinkFile], wanted: str | None) -> Iterator[Finding]:
    by_machine: dict[str, list[str]] = {}
    for each in files:
        if each.machine:
            by_machine.setdefault(each.machine, []).append(each.name)
    if len(by_machine.keys() | {wanted} - {None}) > 1:
        usual, odd = odd_ones(by_machine, wanted)
        fix = f"Rebuild {listed(odd)} for {usual}: check --target, -m32 and -m64."
        message = f"the link is for {usual}, and some inputs are not"
        yield replace(refusal("machine", message, by_machine, fix), blamed=tuple(sorted(odd)))


def unreadable_bitcode(
    linked: Sequence[LinkFile], others: Sequence[LinkFile], linker: str
) -> Iterator[Finding]:
    """`others` are the members that lld looks at without pulling them in."""
    in_link, blocked = set(linked), [each for each in (*linked, *others) if each.obstacle]
    if not blocked:
        return
    by_producer: dict[str, list[str]] = {}
    causes: set[str] = set()
    for each in blocked:
        by_producer.setdefault(each.producer, []).append(each.name)
        cause, is_in_header = each.obstacle or Obstacle(None)
        if cause and (is_in_header or each in in_link):
            causes.add(cause)
    needed = max(producer_release(each) or 0 for each in by_producer)
    files = listed(each.name for each in blocked)
    fix = (
        f"Link with lld {needed} or later, or rebuild {files} with a compiler based on the LLVM of"
    )
    found = refusal(
        "bitcode-version",
        f"{linker} {'cannot' if causes else 'may be unable to'} read bitcode from"
        f" {listed(by_producer)}" + f": {min(causes, default='')}" * bool(causes),
        by_producer,
        f"{fix} {linker}, or without LTO.",
    )
    note = "lld reads the symbols of every member, even of one that it does not pull in."
    yield replace(
        found,
        effect="fails" if causes else "may-fail",
        blamed=tuple(sorted(each.name for each in blocked)),
        notes=(note,) * any(each not in in_link for each in blocked),
    )


def without_target(files: Sequence[LinkFile]) -> Iterator[Finding]:
    if bare := [each.name for each in files if each.kind == "bitcode" and not each.triple]:
        fix = f"Give {listed(bare)} a target triple and a data layout."
        yield refusal("no-target", "some bitcode does not state its target", {"": bare}, fix)


def shared_in_static_link(files: Sequence[LinkFile]) -> Iterator[Finding]:
    if shared := [each.name for each in files if each.kind == "shared"]:
        fix = f"Name the static archive instead of {listed(shared)}, or put -Bdynamic before it."
        yield refusal("static", "a shared library is named in a static link", {"": shared}, fix)


def gcc_objects(linked: Sequence[LinkFile]) -> Iterator[Finding]:
    if slim := [each.name for each in linked if b"__gnu_lto_slim" in each.symbols.defined]:
        message = "GCC's LTO objects hold no code that lld can use, so their symbols are undefined"
        fix = f"Rebuild {listed(slim)} with clang, or with gcc -ffat-lto-objects."
        yield replace(refusal("gcc-lto", message, {"": slim}, fix), effect="may-fail")


def mismatched_directives(linked: Sequence[LinkFile], given: Sequence[str]) -> Iterator[Finding]:
    """`#pragma detect_mismatch` writes /failifmismatch:KEY=VALUE."""
    by_key: dict[str, dict[str, list[str]]] = {}
    stated = [(_COMMAND_LINE, each) for each in given]
    for file in linked:
        options = directives_in(file.symbols.directives)
        stated += [(file.name, value) for name, value in options if name == "failifmismatch"]
    for name, pair in stated:
        key, _, value = pair.partition("=")
        by_key.setdefault(key, {}).setdefault(value, []).append(name)
    for key, by_value in by_key.items():
        if len(by_value) > 1:
            usual, odd = odd_ones(by_value)
            is_runtime = usual in _RUNTIMES
            how = f"with /{usual.partition('_')[0]}" if is_runtime else f"so that {key} is {usual}"
            message = "/failifmismatch finds different values"
            found = refusal("failifmismatch", message, by_value, f"Rebuild {listed(odd)} {how}.")
            yield replace(found, key=key, notes=("Set by #pragma detect_mismatch.",))
