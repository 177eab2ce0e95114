"""What an extension is written with: a fork's or a proposal's own rules for module flags.

The names in `__all__` are public. docs/extensions.md is the manual. Outside `load` the declarations
do nothing, so an extension can be imported and its functions tested like any others.
"""

import inspect
import re
import sys
from collections.abc import Callable, Iterable
from contextvars import ContextVar
from functools import lru_cache, partial
from itertools import product
from types import ModuleType
from typing import Any, TypeVar

from iroracle.catalogue import DEVIATIONS, RULES
from iroracle.extending import declaring
from iroracle.extending.calling import Function, Refuse, Warn, described, line_of
from iroracle.extending.declaring import Misuse
from iroracle.extending.model import Extension, Key, Values
from iroracle.extending.plain import NOUNS, is_of, values_for
from iroracle_grammar.errors import InputError

__all__ = ["Extension", "Refuse", "Warn", "behavior", "drop", "fixed", "flag", "load", "replace"]

_F = TypeVar("_F", bound=Callable[..., Any])
_loading: ContextVar[Extension | None] = ContextVar("loading", default=None)
_LAWS_TO_GIVE_UP = ("order", "grouping", "own-copy")


def behavior(
    number: int,
    name: str,
    *,
    of: type,
    examples: Iterable[Any] | None = None,
    gives_up: str | Iterable[str] = (),
) -> Callable[[_F], _F]:
    """Add a merge behaviour over `int`, `str` or `list`. The function takes the value so far and
    the one that joins it. It returns the merged value or a Warn, or raises Refuse.

    Generated cases use only the `examples`, if there are any. `gives_up` names the laws that it
    breaks on purpose.
    """

    def declare(extension: Extension, function: Function) -> None:
        _check_arguments(function, "first", "second")
        declaring.add_behavior(extension, function, number, name, _values(function, of, examples))
        extension.given_up |= {(number, law) for law in _laws(gives_up)}

    return _declaration(declare)


def flag(
    key: str,
    *,
    of: type,
    behavior: str | int | Iterable[str | int] = (),
    means: str | None = None,
    option: str | None = None,
    examples: Iterable[Any] | None = None,
    in_all_or_none: bool = False,
) -> Callable[[_F], _F]:
    """State what the flag with this key must be. The function takes a value of the type `of`, and
    returns the verifier's message, or None if the value is valid.

    `behavior` names the behaviours that it may have. `means` and the compiler's `option` are for
    `explain`. With `in_all_or_none`, a module that has it links only with others that do.
    """

    def declare(extension: Extension, function: Function) -> None:
        if not isinstance(key, str) or not key:
            raise Misuse(f"a key is a str that is not empty, not {key!r}")
        _check_arguments(function, "value")
        slug = re.sub(r"[^-.\w]+", "-", key.lower(), flags=re.ASCII)
        stated = Key(
            key,
            declaring.behavior_numbers(extension, _many(behavior)),
            _values(function, of, examples),
            str(means or function.summary).removesuffix("."),
            option and str(option),
            # Stock LLVM may have a rule for the key already, which still applies.
            f"flags.verify.{slug}" + ".extension" * (f"flags.verify.{slug}" in RULES),
        )
        declaring.add_key(extension, function, stated, in_all_or_none=in_all_or_none)

    return _declaration(declare)


def replace(
    rule: str, *, of: type | None = None, gives_up: str | Iterable[str] = ()
) -> Callable[[_F], _F]:
    """Put the function in the place of a stock rule about merging or checking values.

    With `of`, the stock rule still decides for values of any other type.
    """

    def declare(extension: Extension, function: Function) -> None:
        old = declaring.stock(RULES, rule, "rule")
        declaring.replace_rule(extension, function, old, of and _type(of))
        extension.given_up |= set(product(old.on[0].keys, _laws(gives_up)))

    return _declaration(declare)


def drop(rule: str) -> None:
    """Say that the toolchain does not have this stock rule."""
    if extension := _loading.get():
        line = sys._getframe(1).f_lineno
        declaring.drop_rule(extension, declaring.stock(RULES, rule, "rule"), line)


def fixed(deviation: str) -> None:
    """Say that the toolchain has fixed this deviation, so that it fails if it shows."""
    if extension := _loading.get():
        extension.fixed.add(declaring.stock(DEVIATIONS, deviation, "deviation").id)


@lru_cache(maxsize=32)
def load(text: str, name: str = "extension.py") -> Extension:
    """Run the text of an extension, for the `extensions` of `iroracle.link` and `verify`.

    Raises InputError, with the line, if it does not run or declares something wrong.
    """
    if not isinstance(text, str) or not isinstance(name, str):
        raise TypeError("pass the text and the name as str; to read a file, use iroracle_builds")
    extension = Extension(name, text)
    module = ModuleType(f"iroracle_extension_{id(extension)}")
    # What it prints must not get into the IR or the JSON on stdout.
    vars(module).update(__file__=name, print=partial(print, file=sys.stderr))
    # Dataclasses look their module up.
    sys.modules[module.__name__] = module
    token = _loading.set(extension)
    try:
        exec(compile(text.removeprefix("\ufeff"), name, "exec", dont_inherit=True), vars(module))
    except (Exception, SystemExit) as error:
        line = line_of(error, name)
        if isinstance(error, SyntaxError) and not line:
            raise InputError(name, error.lineno, f"SyntaxError: {error.msg}") from None
        cause = str(error) if isinstance(error, Misuse) else described(error)
        raise InputError(name, line, cause) from None
    finally:
        _loading.reset(token)
        del sys.modules[module.__name__]
    if not extension.rules and not extension.fixed:
        raise InputError(name, None, "it declares nothing with the names of iroracle.extend")
    return extension


def _declaration(declare: Callable[[Extension, Function], None]) -> Callable[[_F], _F]:
    def decorate(function: _F) -> _F:
        if extension := _loading.get():
            if not inspect.isfunction(function):
                raise Misuse("a declaration goes above a plain function")
            declare(extension, Function(function, extension.file))
        return function

    return decorate


def _check_arguments(function: Function, *names: str) -> None:
    try:
        inspect.signature(function.function).bind(*names)
    except TypeError:
        raise Misuse(f"{function.function.__name__} must take ({', '.join(names)})") from None


def _type(of: type) -> type:
    if not any(of is each for each in NOUNS):
        raise Misuse(f"`of` is int, str or list, not {of!r}")
    return of


def _values(function: Function, of: type, examples: Iterable[Any] | None) -> Values:
    values = values_for(function.function, _type(of), examples)
    is_sound = values.samples and all(is_of(each, of) for each in values.samples)
    if isinstance(examples, str) or not is_sound:
        raise Misuse(f"`examples` is a list of one or more values of the type {of.__name__}")
    return values


def _laws(given: str | Iterable[str]) -> list[str]:
    if unknown := [each for each in _many(given) if each not in _LAWS_TO_GIVE_UP]:
        raise Misuse(f"`gives_up` takes {', '.join(_LAWS_TO_GIVE_UP)}, not {unknown[0]!r}")
    return _many(given)


def _many(given: Any) -> list[Any]:
    return [given] if isinstance(given, str | int) else list(given)
