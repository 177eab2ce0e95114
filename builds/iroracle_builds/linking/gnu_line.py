"""The command lines of ld.lld and wasm-ld."""

import re
from collections.abc import Sequence

from iroracle_builds.linking.line import Line, Request
from iroracle_builds.linking.options import Option, gnu_options, names
from iroracle_builds.linking.scripts import names_in

_STATES = {
    **dict.fromkeys(("Bstatic", "dn", "non_shared", "static"), ("is_static", True)),
    **dict.fromkeys(("N", "n", "omagic", "nmagic"), ("is_static", True)),
    **dict.fromkeys(("Bdynamic", "dy", "call_shared"), ("is_static", False)),
    "whole-archive": ("is_whole", True),
    "no-whole-archive": ("is_whole", False),
    "start-lib": ("is_lazy", True),
    "end-lib": ("is_lazy", False),
}
_SWITCHES = {
    "fatal-warnings": "has_fatal_warnings",
    "fat-lto-objects": "reads_fat_objects",
    "dependent-libraries": "reads_dependent_libraries",
    "opaque-pointers": "has_opaque_pointers",
}
# With these, lld compares notes that only appear once the code is generated.
_FAILS_ON_NOTES = re.compile(r"[\w-]+-report(-dynamic)?=error")


def read_gnu_line(words: Sequence[str], table: str) -> Line:
    options = list(map(_unwrapped, gnu_options(words, table)))
    line = Line(is_relocatable=any(each.name in ("r", "relocatable") for each in options))
    state = Request("file", "", is_static=line.is_relocatable)
    saved: list[Request] = []
    is_raw = False
    for option in options:
        name, value = option.name, option.value
        if name in _STATES:
            field, setting = _STATES[name]
            state = state._replace(**{field: setting})  # type: ignore[arg-type]
            state = state._replace(is_static=state.is_static or line.is_relocatable)
        elif name == "push-state":
            saved.append(state)
        elif name == "pop-state" and saved:
            state = saved.pop()._replace(is_lazy=state.is_lazy)
        elif name in ("b", "format"):
            is_raw = value == "binary"
        elif name in ("", "l", "library"):
            requested = state._replace(kind="library" if name else "file", name=value)
            line.requests += [requested] * (not is_raw)
        elif name in ("T", "script") or (
            name in ("dT", "default-script") and not _has_script(options)
        ):
            line.requests.append(state._replace(kind="script", name=value))
        else:
            _apply(line, option, table)
    line.is_static = state.is_static
    if any(each.name in ("w", "no-warnings") for each in options):
        line.has_fatal_warnings = False
    return line


def _has_script(options: list[Option]) -> bool:
    return any(each.name in ("T", "script") for each in options)


def _unwrapped(option: Option) -> Option:
    """`--plugin-opt=` is how drivers spell some of lld's own options."""
    if option.name == "plugin-opt":
        if level := re.fullmatch(r"O(\d)", option.value):
            return option._replace(name="lto-O", value=level[1])
        if option.value.endswith("opaque-pointers") or option.value.startswith(
            "thinlto-index-only"
        ):
            return option._replace(name=option.value.lstrip("-").partition("=")[0])
    return option


def _apply(line: Line, option: Option, table: str) -> None:
    name, value, text, is_known = option
    if switch := _SWITCHES.get(name.removeprefix("no-")):
        setattr(line, switch, not name.startswith("no-"))
    elif name in ("L", "library-path"):
        line.search_folders.append(value)
    elif name == "sysroot":
        line.sysroot = value
    elif name == "m":
        line.emulation = value
    elif name in ("u", "undefined"):
        line.undefined.append(value)
    elif name in ("e", "entry"):
        line.entry = value
    elif name == "undefined-glob" or (name, table) == ("export", "wasm-ld"):
        line.roots.append((value, f"--{name}"))
    elif name == "defsym":
        line.roots += [(each, "--defsym") for each in names_in(value.partition("=")[2])]
    elif name == "wrap":
        line.wrapped.append(value)
    elif name == "lto":
        line.lto_mode = None if value == "default" else value
    elif name == "lto-O":
        line.imports = value != "0"
    elif name == "z":
        line.unchecked += [text] * bool(_FAILS_ON_NOTES.fullmatch(value))
    elif not is_known or name in names(table, "unmodelled"):
        line.unmodelled.append(text)
