from contextlib import closing
from typing import Any

import click

from iroracle_cli import options
from iroracle_cli.output import say, say_json, table
from iroracle_toolchains.discovery import find_toolchain, installed, routes_of
from iroracle_toolchains.toolchain import Toolchain, ToolchainError


@click.command("toolchains")
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@click.option("--toolchain", "names", metavar="NAME", multiple=True, help="List this one instead.")
@options.route
@options.llvm("With PATH, hold it to this release, whatever its version says.")
@options.as_json
def command(
    paths: tuple[str, ...],
    names: tuple[str, ...],
    route: str | None,
    llvm: int | None,
    as_json: bool,
) -> None:
    """List the LLVM toolchains on this machine, by the name that --toolchain takes.

    With PATH, say what is found there, its routes, and how much of each area can be checked.
    """
    default = find_toolchain().location
    named = [find_toolchain(each, route=route) for each in (*paths, *names)]
    found = [
        _describe(each, default, llvm) if each.name in paths else _list(each, default)
        for each in named or installed()
    ]
    if as_json:
        say_json({"toolchains": found})
        return
    rows = [
        (each["name"], each["version"], each["location"], "default" if each["default"] else "")
        for each in found
    ]
    say(table([("NAME", "VERSION", "LOCATION", ""), *rows]))
    for each in (each for each in found if "areas" in each):
        say(f"\n{each['name']} is held to the rules of LLVM {each['release']}.")
        say(table((f"  {what}", how) for what, how in each["operations"].items()))
        say(f"--route can be: {', '.join(each['routes'])}")
        say("Cases that can be checked:")
        say(
            table(
                (f"  {a}", f"{n['checkable']:,} of {n['cases']:,}")
                for a, n in each["areas"].items()
            )
        )
        for note in each["notes"]:
            say(f"note: {note}")


def _list(toolchain: Toolchain, default: str) -> dict[str, Any]:
    with closing(toolchain):
        try:
            version = toolchain.version or "unknown"
        except ToolchainError as error:
            say(f"warning: {error}", err=True)
            version = "broken"
    return {
        "name": toolchain.name,
        "version": version,
        "location": toolchain.location,
        "default": toolchain.location == default,
    }


def _describe(toolchain: Toolchain, default: str, release: int | None) -> dict[str, Any]:
    from iroracle_conformance.subject import examine  # Heavy, and the plain list needs none of it.
    from iroracle_conformance.suite import all_cases, checkable

    with closing(toolchain):
        subject = examine(toolchain, release)
        counts = checkable(all_cases(), subject)
        return {
            **_list(toolchain, default),
            **subject.record(),
            "routes": routes_of(toolchain.name),
            "operations": toolchain.operations(),
            "areas": {
                area: {"checkable": n, "cases": total} for area, (n, total) in counts.items()
            },
        }
