"""What a release makes of a triple: the meaning of each part, with aliases resolved."""

import re
import tomllib
from functools import cache, lru_cache
from importlib.resources import files
from typing import NamedTuple

from iroracle_grammar.triple import parse_triple

_ARM = re.compile(r"(?:arm|thumb)(eb)?(v\d[\w.]*?)?(eb)?")
_FAMILY_ALIASES = {"9.5": "9.4", "10": "10.1"}
_ARM_FAMILY = ("arm", "aarch64")
# The first release that reads each format at the end of a triple. `xcoff` must precede `coff`.
_FORMATS = {"xcoff": 11, "coff": 11, "elf": 11, "goff": 12, "macho": 11, "wasm": 11, "spirv": 15}
_APPLE = "darwin|macos|ios|tvos|watchos|driverkit|xros"
_DESKTOP = "|i386|x86_64.*|aarch64(?!_be).*|arm(?!.*eb).*"
_USUAL_FORMATS = (
    # The architectures, the systems, the first release, and the format. Any other triple is ELF.
    (_DESKTOP, _APPLE, 11, "macho"),
    (_DESKTOP, "bridgeos", 21, "macho"),
    (_DESKTOP, "win32|uefi", 11, "coff"),
    ("mipsel|mipsisa32r6el", "win32", 20, "coff"),
    ("powerpc(spe|64)?", "aix", 11, "xcoff"),
    ("powerpc(spe|64)?", _APPLE, 18, "macho"),
    ("powerpc(spe|64)?", "bridgeos", 21, "macho"),
    ("s390x", "zos", 12, "goff"),
    ("wasm.*", ".*", 11, "wasm"),
    ("spirv.*", ".*", 14, "spirv"),
    ("dxil.*", ".*", 15, "dxcontainer"),
)
_MIPS_ENVIRONMENTS = (
    # What a MIPS architecture implies when it is the whole triple.
    ("mipsn32.*", "gnuabin32"),
    ("mips(isa)?64.*", "gnuabi64"),
    ("mipsisa32.*|mips(r6)?(el)?", "gnu"),
)


class Meaning(NamedTuple):
    """A part that the release does not know is empty."""

    architecture: str
    vendor: str
    system: str
    environment: str
    object_format: str


@cache
def known_names(part: str, release: int) -> dict[str, str]:
    """Each name that the release knows in this part of a triple, and what it means."""
    table = tomllib.loads(files(__package__).joinpath("triples.toml").read_text("utf-8"))
    names: dict[str, str] = {}
    for first_release, changes in table[part].items():
        for change in changes.split() if int(first_release) <= release else ():
            name, _, alias_of = change.partition("=")
            if name.startswith("-"):
                del names[name[1:]]
            else:
                names[name] = alias_of or name
    return names


@lru_cache(maxsize=1024)
def meaning(text: str, release: int) -> Meaning:
    triple = parse_triple(text)
    architecture = _architecture(triple.architecture, release)
    system = _by_prefix("system", triple.system, release)
    implied = (name for pattern, name in _MIPS_ENVIRONMENTS if re.fullmatch(pattern, text))
    environment = triple.environment if "-" in text else next(implied, "")
    stated = (f for f, since in _FORMATS.items() if release >= since and environment.endswith(f))
    return Meaning(
        architecture,
        known_names("vendor", release).get(triple.vendor, ""),
        system,
        _by_prefix("environment", environment, release),
        next(stated, None) or _usual_format(architecture, system, release),
    )


def is_arm(text: str, release: int) -> bool:
    """ARM, Thumb or AArch64."""
    return bool(text) and meaning(text, release).architecture.startswith(_ARM_FAMILY)


def amdgpu_processor(text: str) -> str:
    """`9.06` for `amdgpu9.06-amd-amdhsa`. It is empty for `amdgcn` and `amdgpu`."""
    written = parse_triple(text).architecture[len("amdgpu") :]
    return _FAMILY_ALIASES.get(written, written)


@lru_cache(maxsize=1024)
def system_version(text: str, release: int) -> tuple[int, ...]:
    system = parse_triple(text).system
    # Some names end in digits of their own, such as win32.
    version = system.removeprefix(_prefix("system", system, release))
    return (*(int(each[:9]) for each in re.findall(r"\d+", version)), 0, 0, 0)[:3]


def _architecture(name: str, release: int) -> str:
    known = known_names("architecture", release)
    arm = _ARM.fullmatch(name)
    if not arm:
        return known.get("amdgpu" if name.startswith("amdgpu") else name, "")
    # ARM and Thumb code link together, so the two count as one.
    return known.get("arm" + (arm[2] or ""), "arm") + (arm[1] or arm[3] or "")


def _by_prefix(part: str, name: str, release: int) -> str:
    return known_names(part, release).get(_prefix(part, name, release), "")


def _prefix(part: str, name: str, release: int) -> str:
    return max(filter(name.startswith, known_names(part, release)), key=len, default="")


def _usual_format(architecture: str, system: str, release: int) -> str:
    for architectures, systems, first_release, name in _USUAL_FORMATS:
        is_meant = re.fullmatch(architectures, architecture) and re.fullmatch(systems, system)
        if is_meant and release >= first_release:
            return name
    return "elf"
