"""Checks the arguments of the public functions. Each error says what to pass."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from iroracle.dialect import PROPOSALS, Dialect
from iroracle.extending.model import Extension
from iroracle_grammar.errors import InputError

_FILE_NAME = re.compile(r"[^\n;!@%={}]{1,4096}\.(ll|bc|o|obj|a|lib)")
_HOW_TO_READ = "to read files, use iroracle_builds.read(path)"


def list_of_modules(modules: Any) -> Iterable[Any]:
    is_one = isinstance(modules, str | bytes) or hasattr(modules, "text") or _is_file(modules)
    if is_one or isinstance(modules, Mapping) or not isinstance(modules, Iterable):
        advice = f"; {_HOW_TO_READ}" if _is_file(modules) else ""
        raise TypeError(
            "link takes a list of modules, each its IR as a str or a Source(name, text),"
            f" not {_kind(modules)}{advice}"
        )
    return modules


def name_and_text(module: Any, unnamed: str) -> tuple[str, str]:
    if isinstance(module, str):
        if _FILE_NAME.fullmatch(module):
            cause = f"'{module}' is the name of a file: pass the IR itself; {_HOW_TO_READ}"
            raise InputError(unnamed, 1, cause)
        return unnamed, module
    is_pair = isinstance(module, tuple | list) and len(module) == 2
    if not is_pair or isinstance(module[0], tuple):
        advice = f"; {_HOW_TO_READ}" if _is_file(module) or isinstance(module, bytes) else ""
        advice += "; only link takes several" if isinstance(module, tuple | list) else ""
        raise TypeError(
            f"pass a module's IR as a str or a Source(name, text), not {_kind(module)}{advice}"
        )
    name, text = module
    if not isinstance(text, str):
        raise TypeError(f"pass the text of a Source as a str, not {_kind(text)}; {_HOW_TO_READ}")
    if "\n" in str(name):
        raise TypeError("pass one module, as a str or a Source(name, text) with the name first")
    return str(name), text


def dialect_of(llvm: Any, proposals: Any, strict: Any, extensions: Any = ()) -> Dialect:
    names = [proposals] if isinstance(proposals, str) else proposals
    names = list(names) if isinstance(names, Iterable) else [names]
    if odd := [each for each in names if not isinstance(each, str)]:
        raise TypeError(
            f"pass proposals as a list of names from {', '.join(PROPOSALS)}, not {_kind(odd[0])}"
        )
    return Dialect(
        release=llvm,
        proposals=frozenset(names),
        strict=switch("strict", strict),
        extensions=_extensions(extensions),
    )


def _extensions(given: Any) -> tuple[Extension, ...]:
    listed = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    if odd := [each for each in listed if not isinstance(each, Extension)]:
        raise TypeError(
            "pass extensions as a list of what iroracle_builds.read_extension(path) or"
            f" iroracle.extend.load(text) gives, not {_kind(odd[0])}"
        )
    return tuple(dict.fromkeys(listed))


def switch(name: str, value: Any) -> bool:
    if value not in (True, False, None):
        raise TypeError(f"pass {name}=True or {name}=False, not {value!r}")
    return bool(value)


def count_or_none(name: str, value: Any) -> int | None:
    if value is not None and not isinstance(value, int):
        raise TypeError(f"pass {name} as an int, or None for no {name}, not {_kind(value)}")
    if value is not None and value < 0:
        raise ValueError(f"{name} must not be negative: pass 0 or more, or None for no {name}")
    return value


def _is_file(value: object) -> bool:
    return hasattr(value, "__fspath__") or hasattr(value, "read")


def _kind(value: object) -> str:
    return "None" if value is None else f"a value of type {type(value).__name__}"
