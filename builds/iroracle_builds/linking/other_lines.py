"""The command lines of lld-link and ld64.lld."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from iroracle import InputError
from iroracle_builds.linking.line import Line, Request
from iroracle_builds.linking.options import names
from iroracle_builds.reading.words import split, text_of_file

_COFF_OPTION = re.compile(r"[-/]([\w-]+)(?::(.*))?", re.DOTALL)
_COFF_ENTRIES = ("main", "wmain", "WinMain", "wWinMain", "DllMain")
_COFF_UNMODELLED = (
    "alternatename",
    "def",
    "vfsoverlay",
    "lldmingw",
    "wrap",
    "includeglob",
    "force",
)


def _coff_option(word: str) -> tuple[str, str] | None:
    """Its name in lower case, and its value. A path such as /lib/a.lib is no option."""
    found = _COFF_OPTION.fullmatch(word)
    return (found[1].lower(), found[2] or "") if found else None


def directives_in(text: str) -> list[tuple[str, str]]:
    """The options that an object carries."""
    words = split(text, is_windows=True) if text.count('"') % 2 == 0 else []
    return list(filter(None, map(_coff_option, words)))


def symbol_wanted_by(name: str, value: str) -> str | None:
    """An export is `NAME[=SYMBOL][,...]`. If SYMBOL has a dot, it is forwarded to another DLL."""
    if name != "export":
        return value if name == "include" else None
    exported, _, symbol = value.partition(",")[0].partition("=")
    return None if "." in symbol else symbol or exported


def read_coff_line(words: Sequence[str]) -> Line:
    line, is_lazy = Line(), False
    options = [_coff_option(word) or ("", word) for word in words]
    wholly = {_slashed(value) for name, value in options if name == "wholearchive"}
    for word, (name, value) in zip(words, options, strict=True):
        if name in ("", "wholearchive") and value:
            is_whole = bool(wholly & {"", _slashed(value)})
            if not (is_whole and any(each.name == _slashed(value) for each in line.requests)):
                line.requests.append(Request("file", _slashed(value), False, is_whole, is_lazy))
        elif name in ("start-lib", "end-lib"):
            is_lazy = name == "start-lib"
        elif name == "libpath":
            line.search_folders.append(_slashed(value))
        elif name == "entry":
            line.entry = value
        elif symbol := symbol_wanted_by(name, value):
            line.undefined.append(symbol)
        elif name == "failifmismatch":
            line.directives.append(value)
        elif name == "machine":
            line.emulation = value.lower()
        elif name == "wx":
            line.has_fatal_warnings = value.lower() != "no"
        elif name == "opt" and "lldlto=" in value.lower():
            line.imports = "lldlto=0" not in value.lower()
        elif name in _COFF_UNMODELLED:
            line.unmodelled.append(word)
    line.search_folders += filter(None, _slashed(os.environ.get("LIB", "")).split(";"))
    # 32-bit x86 puts an underscore before each name.
    entries = [line.entry] if line.entry else _COFF_ENTRIES
    line.roots = [(prefix + each, "the entry point") for each in entries for prefix in ("", "_")]
    return line


def _slashed(path: str) -> str:
    return path.replace("\\", "/")


def read_macho_line(words: Sequence[str], folder: Path) -> Line:
    line, remaining, is_lazy = Line(entry="_main"), iter(words), False
    loads_all = "-all_load" in words
    for word in remaining:
        count = sum(word[1:] in names("ld64.lld", f"operands_{n}") and n for n in range(1, 5))
        first, *_ = [next(remaining, "") for _ in range(count if word[:1] == "-" else 0)] or [""]
        if not word.startswith("-"):
            line.requests.append(Request("file", word, False, loads_all, is_lazy))
        elif word in ("-force_load", "-load_hidden"):
            line.requests.append(
                Request("file", first, is_whole=loads_all or word == "-force_load")
            )
        elif word == "-filelist":
            line.requests += [
                Request("file", each, False, loads_all) for each in _listed(first, folder)
            ]
        elif word in ("--start-lib", "--end-lib"):
            is_lazy = word == "--start-lib"
        elif word.startswith("-L"):
            line.search_folders.append(first or word[2:])
        elif not count and (library := re.fullmatch(r"-(?:(?:hidden|needed|weak)-)?l(.+)", word)):
            line.requests.append(Request("library", library[1], is_whole=loads_all))
        elif word == "-syslibroot":
            line.sysroot = first
        elif word in ("-u", "-exported_symbol"):
            line.undefined.append(first)
        elif word == "-e":
            line.entry = first
        elif word == "-fatal_warnings":
            line.has_fatal_warnings = True
        elif word.startswith("--lto-O"):
            line.imports = word != "--lto-O0"
        elif word[1:] in names("ld64.lld", "unmodelled"):
            line.unmodelled.append(f"{word} {first}".strip())
    line.search_folders += ["=/usr/lib", "=/usr/local/lib"]
    return line


def _listed(name: str, folder: Path) -> list[str]:
    try:
        return list(filter(None, text_of_file(folder / name).splitlines()))
    except (OSError, ValueError) as error:
        raise InputError(name, None, getattr(error, "strerror", None) or str(error)) from None
