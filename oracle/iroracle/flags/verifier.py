"""Takes a module's flags through the verifier's points. One flag's first fault hides its others."""

from iroracle.flags import points
from iroracle.flags.model import MERGE_TARGET_ID, REQUIRE, Flag, FlagModule
from iroracle.flags.specialised import entries
from iroracle.run import Run
from iroracle_grammar.values import Metadata

_POINTS_BY_KEY = points.flag_with_key, points.listed_flag, points.flags_together, points.all_flags


def verify_flags(run: Run, module: FlagModule, *, finished: bool = True) -> bool:
    """Report every fault; true if there is none.

    A module that is not `finished` has yet to be linked, which may meet its requirements.
    """
    reported, flags = len(run.reports), module.flags or ()
    has_rules = run.covers(*_POINTS_BY_KEY)
    has_last_rules = run.covers(points.finished_flag)
    seen: dict[Metadata, Flag] = {}
    requirements: list[Flag] = []
    keys_with_rules: list[str | None] = []
    for flag in flags:
        if is_key_checked := has_rules(flag.key):
            keys_with_rules.append(flag.key)
        is_sound = flag.node in run.verified_nodes or is_well_formed(run, flag)
        if is_sound and flag.behavior == REQUIRE:
            requirements.append(flag)
            is_key_checked = is_key_checked and bool(run.ask(points.require_with_key, flag))
        elif is_sound and flag.key in seen and not run.check(flag, points.repeated_key, flag, seen):
            is_sound = False
        elif is_sound:
            seen[flag.key] = flag
        if is_sound and is_key_checked:
            run.check(flag, points.flag_with_key(flag.key), flag, module)
        if is_sound and finished and has_last_rules(flag.behavior):
            run.check(flag, points.finished_flag(flag.behavior), flag)
        if is_key_checked and len(flag.node.operands) == 3:
            run.check(flag, points.listed_flag(flag.key), flag)

    if keys_with_rules:
        if not run.check(module, points.flags_together(*keys_with_rules), flags):
            return False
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
