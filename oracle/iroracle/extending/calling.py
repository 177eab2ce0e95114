"""Calls an extension's code. Whatever goes wrong there is an InputError, with its file and line."""

import reprlib
from collections.abc import Callable
from traceback import walk_tb
from typing import Any, NamedTuple

from iroracle.extending.plain import metadata, plain
from iroracle_grammar.errors import InputError
from iroracle_grammar.values import Int, Metadata


class Refuse(Exception):
    """Raise it to say that two values cannot be merged, and why."""


class Warn(NamedTuple):
    """Return it to merge into `value`, with a warning."""

    value: Any
    why: str = "IDs have conflicting values"


class Merged(NamedTuple):
    value: Metadata = None
    refusal: str | None = None
    warning: str | None = None


def line_of(error: BaseException, file: str) -> int | None:
    """The last line of the file that the error passed through."""
    frames = walk_tb(error.__traceback__)
    lines = [line for frame, line in frames if frame.f_code.co_filename == file]
    return lines[-1] if lines else None


def described(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".removesuffix(": ")


class Function(NamedTuple):
    function: Callable[..., Any]
    file: str

    @property
    def line(self) -> int:
        return self.function.__code__.co_firstlineno

    @property
    def summary(self) -> str:
        return " ".join((self.function.__doc__ or "").split())

    def merge(self, kind: type | None, *values: Metadata) -> Merged:
        """`kind` is the type of its result, if only one will do."""
        try:
            answer = self._call(values, Refuse)
        except Refuse as refusal:
            answer = refusal
        if isinstance(answer, Refuse):
            return Merged(refusal=str(answer) or "IDs have conflicting values")
        warning = None
        if isinstance(answer, Warn):
            answer, warning = answer.value, str(answer.why)
        if not (isinstance(answer, kind) if kind else answer is not None or None in values):
            raise self._wrong(values, answer, kind.__name__ if kind else "a value")
        width = max((each.width for each in values if isinstance(each, Int)), default=32)
        try:
            return Merged(metadata(answer, width), warning=warning)
        except (TypeError, RecursionError):
            raise self._wrong(values, answer, "only integers, strings and lists") from None

    def value(self, given: Int) -> Int:
        answer = self._call((given,))
        if not isinstance(answer, int):
            raise self._wrong((given,), answer, "int")
        return Int.of(int(answer), given.width)

    def complaint(self, value: Metadata) -> str | None:
        answer = self._call((value,))
        if answer is not None and not (isinstance(answer, str) and answer):
            raise self._wrong((value,), answer, "None, or a message as a str")
        return answer

    def _call(self, values: tuple[Metadata, ...], *allowed: type[Exception]) -> Any:
        try:
            return self.function(*map(plain, values))
        except allowed:
            raise
        except (Exception, SystemExit) as error:
            cause = f"{self._shown(values)} raised {described(error)}"
            raise InputError(self.file, line_of(error, self.file) or self.line, cause) from None

    def _wrong(self, values: tuple[Metadata, ...], answer: object, due: str) -> InputError:
        cause = f"{self._shown(values)} returned {reprlib.repr(answer)}, but must return {due}"
        return InputError(self.file, self.line, cause)

    def _shown(self, values: tuple[Metadata, ...]) -> str:
        return f"{self.function.__name__}({', '.join(reprlib.repr(plain(v)) for v in values)})"
