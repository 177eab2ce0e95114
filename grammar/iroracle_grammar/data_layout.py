"""Data layout strings, such as `e-m:e-i64:64-n8:16:32:64-S128`.

Any text can be split. The rules say whether a release accepts it.
"""

import re
from typing import NamedTuple

_HEAD = re.compile(r"(ni|F.|p[A-Za-z]*|.?)(\d*)", re.ASCII | re.DOTALL)


class Specification(NamedTuple):
    """`i64:32:64` has the name `i`, the number 64 and the fields 32 and 64."""

    name: str
    number: int | None
    fields: tuple[int | str, ...]

    def __str__(self) -> str:
        head = self.name if self.number is None else f"{self.name}{self.number}"
        return ":".join([head, *map(str, self.fields)])


def split_data_layout(text: str) -> list[list[str]]:
    """The text of each component of each specification."""
    return [each.split(":") for each in text.split("-")] if text else []


def parse_data_layout(text: str) -> tuple[Specification, ...]:
    """Whatever follows the name and number in a specification's first component is left out."""
    return tuple(_specification(*components) for components in split_data_layout(text))


def number_in(component: str) -> int | None:
    """None unless it is a decimal number of at most 64 bits."""
    digits = component.lstrip("0") or component[:1]
    is_number = digits.isascii() and digits.isdigit() and len(digits) <= 20
    return int(digits) if is_number and int(digits) < 2**64 else None


def _specification(first: str, *others: str) -> Specification:
    head = _HEAD.match(first)
    assert head
    fields = (each if (number := number_in(each)) is None else number for each in others)
    return Specification(head[1], number_in(head[2]), tuple(fields))
