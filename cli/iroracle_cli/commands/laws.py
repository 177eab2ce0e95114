import sys
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import TYPE_CHECKING

import click

from iroracle.dialect import Dialect
from iroracle.extending.model import Extension
from iroracle_cli import options
from iroracle_cli.output import Failure, say, say_json, table

if TYPE_CHECKING:
    from iroracle_fuzz.lawful import Entry


@click.command("laws")
@options.extended_dialect
@click.option(
    "--behavior", "names", metavar="NAME", multiple=True, help="Only this behaviour or pair."
)
@options.as_json
@click.option(
    "--all", "everything", is_flag=True, help="Show the counterexamples that fail nothing too."
)
def command(
    llvm: int,
    proposals: tuple[str, ...],
    extensions: tuple[Extension, ...],
    strict: bool,
    names: tuple[str, ...],
    as_json: bool,
    everything: bool,
) -> None:
    """Check that each merge behaviour, and each pair, is safe for a linker. It needs no LLVM.

    The result must not depend on the order or grouping of the modules, or on a second copy of one,
    and valid inputs must give a valid output. A law that is given up by design, or that a known
    deviation of the release breaks, is shown and does not fail the command.
    """
    from iroracle_fuzz.lawful import check_dialect  # Heavy, and --help imports this file.

    entries = check_dialect(
        Dialect(release=llvm, proposals=frozenset(proposals), strict=strict, extensions=extensions),
        names,
    )
    if missing := {each.lower() for each in names} - {each.behavior.lower() for each in entries}:
        raise Failure(f"no behaviour or pair '{min(missing)}'; `iroracle laws` lists them")
    broken = [each for each in entries if each.status == "broken"]
    if as_json:
        say_json({"laws": [each.as_json() for each in entries]})
    else:
        say(table(_rows(entries)))
        others = [each for each in entries if each.counterexample and each not in broken]
        for each in (*others, *broken) if everything else broken:
            say("\n".join(_counterexample(each)))
        hint = "" if everything or not others else "; --all shows those"
        say(f"\n{len(broken)} broken, and {len(others)} by design or by a known deviation{hint}")
    sys.exit(bool(broken))


def _rows(entries: Sequence["Entry"]) -> Iterator[list[str]]:
    words = {"by-design": "by design", "deviation": "known deviation", "broken": "BROKEN"}
    yield ["", *dict.fromkeys(each.law for each in entries)]
    for name, own in groupby(entries, lambda each: each.behavior):
        yield [name, *(words.get(each.status, f"holds on {each.checked:,}") for each in own)]


def _counterexample(entry: "Entry") -> Iterator[str]:
    from iroracle_fuzz.areas.flags.laws import LAWS

    why = f" (deviation {entry.deviation})" if entry.deviation else ""
    why = " (by design)" if entry.status == "by-design" else why
    yield f"\n{entry.behavior}, {entry.law}{why}: {LAWS[entry.law].breach}"
    for position, text in enumerate(entry.counterexample or ()):
        yield from (f"  {line}" for line in (f"; m{position}.ll", *text.splitlines()) if line)
    for link in entry.links:
        saved = f" -o {link.output}" if link.output else ""
        result = " ".join(link.flags) or "no flags"
        result = result if link.outcome == "ok" else f"error ({', '.join(link.errors)})"
        yield f"  ; llvm-link -S {' '.join(link.inputs)}{saved}  =>  {result}"
