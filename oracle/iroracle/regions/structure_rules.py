"""The rules that make a region have a single entry and a single exit."""

from iroracle.regions import points
from iroracle.regions.model import Exit, Region
from iroracle.regions.points import Paths
from iroracle.regions.vocabulary import proposed, stem
from iroracle.rule import Complaint, Unspecified
from iroracle_grammar.operations import Operand
from iroracle_grammar.strings import quote


@proposed("regions.exit.present", on=points.on_region)
def has_exit(region: Region) -> Complaint | None:
    """Each entry has an exit that control can reach."""
    return None if region.exits else Complaint(f"{region} has no exit")


@proposed("regions.exit.single", on=points.on_region)
def single_exit(region: Region) -> Complaint | None:
    """No entry has two exits, not even on different paths."""
    exits = region.exits
    if len(exits) < 2:
        return None
    lines = ", ".join(str(each.site.place.line) for each in exits[:8]) + ", ..." * (len(exits) > 8)
    message = f"{region} has {len(exits)} exits, on lines {lines}"
    return Complaint(message, place=exits[1].site.place)


@proposed("regions.exit.has-entry", on=points.ending)
def has_entry(ended: Operand | str, region: Region | None) -> Complaint | None:
    """An exit takes its token straight from an entry. An end directive ends an open region."""
    if region:
        return None
    if isinstance(ended, str):
        return Complaint(f"{quote(ended[:80])} ends a region, but none is open")
    token = str(ended.value)[:80]
    return Complaint(f"this exit takes {token}, which is not the token of an entry")


@proposed("regions.exit.name", on=points.on_exit)
def names_match(region: Region, exit_: Exit) -> Complaint | None:
    """An exit that has a name has that of its directive, with the word `END` added."""
    name = exit_.name
    if name is None or stem(name) == stem(region.directive.name):
        return None
    return Complaint(f"{quote(name[:80])} does not match {region}")


@proposed("regions.dominates", on=points.on_exit)
def entry_dominates(region: Region, exit_: Exit) -> Complaint | None:
    """The entry dominates the exit: every path to the exit passes the entry."""
    # For a token, LLVM's own rule says so.
    if region.form == "token" or region.entry.body.dominates(region.entry, exit_.site):
        return None
    return Complaint(f"this exit of {region} can be reached without passing its entry")


@proposed("regions.post-dominates", on=points.on_paths)
def exit_post_dominates(region: Region, paths: Paths) -> Complaint | None:
    """The exit post-dominates the entry: every path from the entry that returns, unwinds or joins
    the code after the region passes the exit."""
    if paths.leaves:
        return Complaint(
            f"{region} has a side exit: control can reach %{paths.leaves} without passing the exit"
            f" on line {region.exit.place.line}, so that does not post-dominate the entry"
        )
    if paths.dead_end:
        raise Unspecified("whether a region may hold a path that ends in `unreachable`", None)
    return None


@proposed("regions.alternates", on=points.on_paths)
def alternates(region: Region, paths: Paths) -> Complaint | None:
    """Entry and exit run in turn: a cycle that holds one of them holds the other."""
    if paths.enters_again:
        return Complaint(f"{region} is entered again from %{paths.enters_again} before its exit")
    if paths.comes_back:
        return Complaint(f"control comes back into {region} at %{paths.comes_back} after its exit")
    return None


@proposed("regions.nested", on=points.closing)
def nested(region: Region, innermost: Region) -> Complaint | None:
    """Regions nest and never overlap: one that begins inside another ends inside it."""
    if innermost is region:
        return None
    return Complaint(f"{region} ends while {innermost} is open, so they overlap and do not nest")
