"""Mixes that link, and then trap at the first indirect call from one side to the other."""

from collections.abc import Iterator

from iroracle_builds.explaining.findings import Finding
from iroracle_builds.explaining.keys import about
from iroracle_builds.explaining.remedies import to_agree
from iroracle_builds.explaining.survey import Group, Survey, among, having, rows

_KCFI, _CFI = "kcfi", "CFI Canonical Jump Tables"
# Each key, the keys that mark the inputs whose checks it changes, and what its absence stands for.
_MUST_AGREE = {
    "cfi-normalize-integers": ((_KCFI, _CFI), None),
    "kcfi-offset": ((_KCFI,), None),
    "kcfi-hash": ((_KCFI,), "xxHash64"),
}


def traps(survey: Survey) -> Iterator[Finding]:
    for key in sorted(_MUST_AGREE.keys() & survey.flags.keys()):
        marks, default = _MUST_AGREE[key]
        checked = {each for mark in marks for g in having(survey.groups(mark)) for each in g.inputs}
        groups: list[Group] = among(survey.groups(key), checked.__contains__)
        if len({group.flag.value if group.flag else default for group in groups}) > 1:
            yield Finding(
                kind="incompatible",
                severity="error",
                rule="link.traps",
                key=key,
                message="the inputs check indirect calls differently, so the program traps when"
                " one side calls the other through a pointer",
                rows=rows(key, groups),
                notes=(about(key).description(),),
                fix=to_agree(key, groups),
            )
