"""`Debug Info Version`, which decides on load whether a module keeps its debug info."""

from collections.abc import Sequence

from iroracle.dialect import Dialect
from iroracle.flags import points
from iroracle.flags.examples import module
from iroracle.flags.model import REQUIRE, Flag, FlagModule, has_known_behavior
from iroracle.flags.points import Has
from iroracle.flags.upgrade_rules import AUTO_UPGRADE
from iroracle.flags.verifier import is_valid
from iroracle.point import Point
from iroracle.rule import Complaint, Crashes, driver, linking, quirk, rule, verifying
from iroracle.run import Run
from iroracle_grammar.values import Int

KEY = "Debug Info Version"
CURRENT = 3
COMPILE_UNIT = """!llvm.dbg.cu = !{!50}
!50 = distinct !DICompileUnit(language: DW_LANG_C99, file: !51, emissionKind: FullDebug)
!51 = !DIFile(filename: "a.c", directory: "/")"""
_READS_INVALID_FLAGS_SINCE = 20
_SECTION = '!"Objective-C Image Info Section", !"a, b"'

require_as_version: Point[[Flag], bool] = Point("flags")
"""Whether the version is read from this Require."""
written_with_version: Point[[FlagModule, int, Run], Complaint] = Point("flags")
upgraded_with_version: Point[[FlagModule, int, Run], None] = Point("flags")


@rule(
    "flags.load.debug-info-version",
    on=written_with_version,
    source=AUTO_UPGRADE,
    warning="ignoring debug info",
)
def version_is_current(written: FlagModule, version: int, _run: Run) -> Complaint | None:
    """Debug info is dropped, with a warning, unless `Debug Info Version` is 3. The flag stays."""
    if version == CURRENT or not written.has_debug_info:
        return None
    return Complaint(f"ignoring debug info with an invalid version ({version}) in {written.file}")


@quirk(
    "require-hides-debug-version",
    of=version_is_current,
    on=require_as_version,
    kind="wrong-result",
    symptom_of="require-is-checked-by-its-own-key",
    reproducer=verifying(
        module(
            '1, !"k", i32 1',
            f'3, !"{KEY}", !{{!"k", i32 1}}',
            f'2, !"{KEY}", i32 3',
            after=COMPILE_UNIT,
        )
    ),
)
def require_hides_version(require: Flag) -> bool:
    """The first flag with the key is read as the version, even a Require, which gives 0."""
    return require.key == KEY


@quirk(
    "invalid-flag-aborts-with-debug-info",
    of=version_is_current,
    on=written_with_version,
    kind="crash-on-invalid",
    reproducer=verifying(module(f'2, !"{KEY}", i32 3', '9, !"k", i32 1')),
)
def verifier_aborts(written: FlagModule, version: int, run: Run) -> None:
    """If `Debug Info Version` is 3, the verifier runs as a module is loaded, before the upgrades.
    An invalid flag then aborts the tool, where it should give an error."""
    if version == CURRENT and not is_valid(run, written):
        raise Crashes("a module with Debug Info Version 3 is invalid as written")


@quirk(
    "upgrade-aborts-link-with-debug-info",
    of=version_is_current,
    on=upgraded_with_version,
    kind="crash-on-invalid",
    symptom_of="invalid-flag-aborts-with-debug-info",
    reproducer=linking(
        module(f'2, !"{KEY}", i32 3', f"1, {_SECTION}", f'3, !"r", !{{{_SECTION}}}'),
    ),
)
def linker_aborts(upgraded: FlagModule, version: int, run: Run) -> None:
    """If `Debug Info Version` is 3, llvm-link verifies each input again after the upgrades, and
    aborts if they have broken it."""
    if version == CURRENT and not is_valid(run, upgraded):
        raise Crashes("a module with Debug Info Version 3 is invalid once it is upgraded")


def is_verified_on_load(written: FlagModule, dialect: Dialect) -> bool:
    """Then any fault that the verifier finds aborts the tool, in whichever area it is."""
    return _version(_version_flag(Run(dialect), written.flags or ())) == CURRENT


@driver(on=points.loading(KEY, Has.DEBUG_INFO))
def check_written(run: Run, written: FlagModule) -> None:
    flag = _version_flag(run, written.flags or ())
    version = _version(flag)
    place = flag if flag and version != CURRENT else written
    run.check(place, written_with_version, written, version, run)


@driver(on=points.upgraded_input)
def check_upgraded(run: Run, upgraded: FlagModule) -> None:
    version = _version(_version_flag(run, upgraded.flags or ()))
    run.ask(upgraded_with_version, upgraded, version, run)


def _version(flag: Flag | None) -> int:
    return flag.value.bits & 0xFFFFFFFF if flag and isinstance(flag.value, Int) else 0


def _version_flag(run: Run, flags: Sequence[Flag]) -> Flag | None:
    for flag in flags:
        if flag.key != KEY or len(flag.node.operands) < 3:
            continue
        if run.release < _READS_INVALID_FLAGS_SINCE and not has_known_behavior(flag, run.release):
            continue
        if flag.behavior != REQUIRE or run.ask(require_as_version, flag):
            return flag
    return None
