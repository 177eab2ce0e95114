"""AMDGPU's processors, as AMDGPUUsage lists them. The releases are those whose llc knows each."""

from typing import NamedTuple

from iroracle.dialect import NEWEST_KNOWN

_XNACK, _BOTH = ("xnack",), ("sramecc", "xnack")
_ADDED: dict[int, dict[tuple[str, ...], str]] = {
    # A name is followed by its aliases.
    11: {
        (): "gfx600=tahiti gfx601=pitcairn=verde gfx700=kaveri gfx701=hawaii gfx702"
        " gfx703=kabini=mullins gfx704=bonaire gfx802=iceland=tonga"
        " gfx803=fiji=polaris10=polaris11 gfx1030",
        _XNACK: "gfx801=carrizo gfx810=stoney gfx900 gfx902 gfx904 gfx909 gfx1010 gfx1011 gfx1012",
        _BOTH: "gfx906 gfx908",
    },
    12: {
        (): "gfx602=hainan=oland gfx705 gfx805=tongapro gfx1031 gfx1032 gfx1033",
        _XNACK: "gfx90c",
    },
    13: {(): "gfx1034 gfx1035", _XNACK: "gfx1013", _BOTH: "gfx90a"},
    15: {(): "gfx1036 gfx1100 gfx1101 gfx1102 gfx1103", _BOTH: "gfx940"},
    17: {(): "gfx1150 gfx1151", _BOTH: "gfx941 gfx942"},
    18: {(): "gfx1200 gfx1201"},
    19: {
        (): "gfx1152 gfx10-3-generic gfx11-generic gfx12-generic",
        _XNACK: "gfx9-generic gfx10-1-generic",
    },
    20: {(): "gfx1153", _BOTH: "gfx950 gfx9-4-generic"},
    21: {(): "gfx1250"},
    22: {(): "gfx1251"},
    23: {
        (): "gfx1154 gfx1170 gfx1171 gfx1172 gfx1310 gfx11-7-generic gfx12-5-generic gfx13-generic"
    },
    24: {("sramecc",): "gfx1250-strict"},
}
_GAINS_SRAMECC_IN = {"gfx1250": 23, "gfx1251": 23, "gfx12-5-generic": 24}
_LAST_RELEASE = {"gfx940": 20, "gfx941": 20}
GENERIC = {
    "gfx9-generic": ("gfx900", "gfx902", "gfx904", "gfx906", "gfx909", "gfx90c"),
    "gfx9-4-generic": ("gfx942", "gfx950"),
    "gfx10-1-generic": ("gfx1010", "gfx1011", "gfx1012", "gfx1013"),
    "gfx10-3-generic": tuple(f"gfx103{last}" for last in range(7)),
    "gfx11-generic": (
        *(f"gfx11{family}{last}" for family in "05" for last in range(4)),
        "gfx1154",
    ),
    "gfx11-7-generic": ("gfx1170", "gfx1171", "gfx1172"),
    "gfx12-generic": ("gfx1200", "gfx1201"),
    "gfx12-5-generic": ("gfx1250", "gfx1251"),
    "gfx13-generic": ("gfx1310",),
}
"""The processors that each generic processor's code runs on."""


class Processor(NamedTuple):
    name: str
    features: tuple[str, ...]
    releases: range

    def features_in(self, release: int) -> tuple[str, ...]:
        """Those that a target ID may set."""
        has_gained = release >= _GAINS_SRAMECC_IN.get(self.name, release + 1)
        return ("sramecc", *self.features) if has_gained else self.features


PROCESSORS = {
    name: Processor(primary, features, range(first, _LAST_RELEASE.get(primary, NEWEST_KNOWN) + 1))
    for first, added in _ADDED.items()
    for features, listed in added.items()
    for primary, *aliases in (each.split("=") for each in listed.split())
    for name in (primary, *aliases)
}
"""By name and by alias."""


def primary_name(name: str) -> str:
    return PROCESSORS[name].name if name in PROCESSORS else name


def split_triple(text: str) -> tuple[str, str]:
    """`hip-amdgcn-amd-amdhsa--gfx90a:xnack+` has the triple `amdgcn-amd-amdhsa` and then its ID."""
    parts = text.split("-")
    if parts[0] in ("hip", "hipv4", "openmp", "host"):
        del parts[0]
    if len(parts) < 4 or ":" in "".join(parts[:3]) or parts[0].startswith("gfx"):
        return "", text
    # Older bundles leave out the triple's environment, even when it is empty.
    length = 3 if parts[3].startswith(("gfx", "sm_")) else 4
    return "-".join(parts[:length]).rstrip("-"), "-".join(parts[length:])
