"""The warnings for linking modules of different triples or data layouts."""

import re
from functools import lru_cache

from iroracle.dialect import since
from iroracle.flags import points
from iroracle.flags.model import DESTINATION, Exempt, FlagModule, Target
from iroracle.flags.triples import meaning, system_version
from iroracle.rule import Complaint, rule
from iroracle.sources import implementation
from iroracle_grammar.data_layout import parse_data_layout, split_data_layout
from iroracle_grammar.triple import parse_triple

IR_MOVER = implementation("Linker/IRMover.cpp")
_DEFAULT_LAYOUT = (
    "e-S0-Fi0-P0-A0-G0-p:64:64-i8:8-i16:16-i32:32-i64:32:64-f16:16-f32:32-f64:64-f128:128-a:0:64"
)
_LIBDEVICE_LAYOUTS = ("", "e-i64:64-v16:16-v32:32-n16:32:64")
_LIBDEVICE_FILE = re.compile(r"(\A|/)libdevice[^/]*\.10\.bc\Z")


@rule(
    "flags.link.triple", on=points.other_triple, source=IR_MOVER, warning="different target triples"
)
def triples_agree(first: str, second: Target, release: int) -> Complaint | None:
    """Triples that differ in meaning give a warning. Aliases and version numbers do not count, nor
    ARM against Thumb, Apple's environments, or from LLVM 20 the vendor of MinGW."""
    ours, theirs = meaning(first, release), meaning(second.text, release)
    if theirs.vendor == "apple":
        ours = ours._replace(environment=theirs.environment, object_format=theirs.object_format)
    elif release >= 20 and (theirs.system, theirs.environment) == ("win32", "gnu"):
        ours = ours._replace(vendor=theirs.vendor)
    return None if ours == theirs else different_triples(first, second, release)


def different_triples(first: str, second: Target, release: int) -> Complaint:
    opening_quote = "'" if release >= 12 else ""
    return Complaint(
        f"Linking two modules of different target triples: {opening_quote}{second.file}' is"
        f" '{second.text}' whereas '{DESTINATION}' is '{first}'"
    )


@rule(
    "flags.link.newest-apple-triple",
    on=points.choosing_triple,
    source=implementation("TargetParser/Triple.cpp"),
)
def newer_apple_triple(first: str, second: Target, release: int) -> Target | None:
    """The result has the first triple that is not empty, unless a later one from Apple names a
    higher version of its system."""
    is_apple = meaning(second.text, release).vendor == "apple"
    is_newer = system_version(second.text, release) > system_version(first, release)
    return second if is_apple and is_newer else None


@rule(
    "flags.link.data-layout",
    on=points.other_layout,
    source=IR_MOVER,
    warning="different data layouts",
)
def layouts_agree(first: str, second: Target, release: int) -> Complaint | None:
    """Data layouts that differ once their defaults are filled in give a warning. The result has the
    first that is not empty, so an empty layout warns only when it comes later."""
    if _settings(first, release) == _settings(second.text, release):
        return None
    return Complaint(
        f"Linking two modules of different data layouts: '{second.file}' is '{second.text}'"
        f" whereas '{DESTINATION}' is '{first}'"
    )


@rule("flags.link.libdevice", on=points.exempting_targets, source=IR_MOVER, releases=since(14))
def libdevice(first: str, second: FlagModule, release: int) -> Exempt | None:
    """CUDA's libdevice joins any NVPTX module without those warnings. Before LLVM 20 it is known by
    its file name too."""
    if not first.startswith("nvptx"):
        return None
    ours, theirs = parse_triple(first), parse_triple(second.triple.text)
    if not {ours.architecture, theirs.architecture} <= {"nvptx", "nvptx64"}:
        return None
    has_triple = (theirs.vendor, theirs.system) in (("nvidia", "gpulibs"), ("unknown", "unknown"))
    is_libdevice = has_triple if release >= 20 else _LIBDEVICE_FILE.search(second.file)
    if not is_libdevice:
        return None
    return Exempt(has_triple, second.data_layout.text in _LIBDEVICE_LAYOUTS)


@lru_cache(maxsize=256)
def _settings(layout: str, release: int) -> dict[tuple[str, object], object]:
    settings: dict[tuple[str, object], object] = {}
    defaults = _DEFAULT_LAYOUT + "-i1:8" * (release < 22) + "-v64:64-v128:128" * (release < 23)
    whole = f"{defaults}-{layout}" if layout else defaults
    space_names = (first.partition("(")[2] for first, *_ in split_data_layout(whole))
    for (name, number, fields), space_name in zip(
        parse_data_layout(whole), space_names, strict=True
    ):
        if name in ("e", "E"):
            settings["endianness", 0] = name
        elif name in ("Fi", "Fn"):
            settings["F", 0] = name, number
        elif name in ("i", "f", "v", "a"):
            # The preferred alignment defaults to the ABI's, and 0 stands for one byte.
            alignments = [each or 8 for each in fields[:2]]
            settings[name, number or 0] = alignments[:1], alignments[-1:]
        elif name.startswith("p"):
            size, abi, preferred, index = (*fields, None, None, None, None)[:4]
            sizes = size, abi, preferred or abi, index or size
            settings["p", number or 0] = set(name) - {"z"}, space_name, sizes
        elif name == "ni":
            settings.update({("ni", space): True for space in fields if release >= 20})
        elif name in ("m", "n"):
            settings[name, 0] = number, fields
        elif name != "s":
            settings[name, 0] = number
    return settings
