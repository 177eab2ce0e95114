"""Takes a module through the points of loading text IR, in LLVM's order."""

from collections.abc import Hashable, Sequence
from operator import attrgetter

from iroracle.flags import points
from iroracle.flags.model import Flag, FlagModule
from iroracle.flags.points import Has, HasTriple
from iroracle.run import Refused, Run

_KEY = attrgetter("key")
_POINTS = (
    points.parsing,
    points.loading,
    points.upgrading_flag,
    points.adding_flags,
    points.upgrading_flags,
)


def load(run: Run, written: FlagModule) -> FlagModule:
    """Raises Refused or Crashes where the tool stops."""
    if not (keys := _keys_with_rules(run, written)):
        return written
    if not run.check(written, points.parsing(*keys), written):
        raise Refused
    run.check(written, points.loading(*keys), written)
    return _upgrade(run, written, keys)


def upgrade(run: Run, written: FlagModule) -> FlagModule:
    return _upgrade(run, written, _keys_with_rules(run, written))


def _keys_with_rules(run: Run, module: FlagModule) -> list[Hashable]:
    """Most modules have none, and are spared the rest. None stands for any module."""
    keys: list[Hashable] = [None, *map(_KEY, module.flags or ())]
    if module.triple.text:
        keys.append(HasTriple(module.triple.text))
    if module.data_layout.text:
        keys.append(Has.DATA_LAYOUT)
    if module.has_debug_info:
        keys.append(Has.DEBUG_INFO)
    return [*filter(run.covers(*_POINTS), keys)]


def _upgrade(run: Run, written: FlagModule, keys: list[Hashable]) -> FlagModule:
    if not written.flags:
        return written
    flags = _upgraded_flags(run, written, written.flags, keys)
    if tuple(flags) == written.flags:
        return written
    for position, old in enumerate(written.flags):
        if flags[position] is not old:
            point = points.after_upgrading_flag(old.behavior)
            flags[position] = run.rewrite(point, flags[position], old)
    return run.rewrite(points.after_upgrading, written._replace(flags=tuple(flags)), written, run)


def _upgraded_flags(
    run: Run, module: FlagModule, written: Sequence[Flag], keys: list[Hashable]
) -> list[Flag]:
    flags, has_upgrade = list(written), run.covers(points.upgrading_flag)
    for position, flag in enumerate(written):
        if has_upgrade(flag.key) and flag.key is not None and len(flag.node.operands) == 3:
            run.place = flag
            flags[position] = run.rewrite(points.upgrading_flag(flag.key), flag, run.release)
    run.place = module
    for _, added in run.answers(points.adding_flags(*keys), written):
        flags += added
    return list(run.rewrite(points.upgrading_flags(*keys), flags))
