"""Takes a module's flags through the verifier's points. One flag's first fault hides its others."""

from iroracle.flags import points
from iroracle.flags.model import MERGE_TARGET_ID, REQUIRE, Flag, FlagModule
from iroracle.flags.specialised import entries
from iroracle.run import Run
from iroracle_grammar.values import Metadata


def verify_flags(run: Run, module: FlagModule, *, finished: bool = True) -> bool:
    """Report every fault; true if there is none.

    A module that is not `finished` has yet to be linked, which may meet its requirements.
    """
    reported, flags = len(run.reports), module.flags or ()
    has_rules = run.covers(points.flag_with_key, points.all_flags)
    has_last_rules = run.covers(points.finished_flag)
    seen: dict[Metadata, Flag] = {}
    requirements: list[Flag] = []
    keys_with_rules: list[str | None] = []
    for flag in flags:
        if is_key_checked := has_rules(flag.key):
            keys_with_rules.append(flag.key)
        if not (flag.node in run.verified_nodes or is_well_formed(run, flag)):
            continue
        if flag.behavior == REQUIRE:
            requirements.append(flag)
            is_key_checked = is_key_checked and bool(run.ask(points.require_with_key, flag))
        elif flag.key not in seen or run.check(flag, points.repeated_key, flag, seen):
            seen[flag.key] = flag
        else:
            continue
        if is_key_checked:
            run.check(flag, points.flag_with_key(flag.key), flag, module)
        if finished and has_last_rules(flag.behavior):
            run.check(flag, points.finished_flag(flag.behavior), flag)

    if keys_with_rules:
        run.check(module, points.all_flags(*keys_with_rules), flags)
    for flag in requirements if finished else ():
        run.check(flag, points.require_in_module, entries(flag.value, run.release), seen)
    return len(run.reports) == reported


def is_valid(run: Run, module: FlagModule) -> bool:
    """Verify without reporting."""
    reported = len(run.reports)
    valid = verify_flags(run, module)
    del run.reports[reported:]
    return valid


def is_well_formed(run: Run, flag: Flag) -> bool:
    """The checks that need only the flag itself, whatever its key."""
    departures, release = run.departures, run.release
    has_shape = run.check(flag, points.flag_shape, flag, release)
    if not (has_shape and run.check(flag, points.flag_value(flag.behavior), flag, release)):
        return False
    # An upgrade can give a Min flag a string, and the same node as written is a target ID.
    if run.departures == departures and flag.behavior != MERGE_TARGET_ID:
        run.verified_nodes.add(flag.node)
    return True
