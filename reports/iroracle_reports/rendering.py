"""The templates, with users' text kept as text."""

import base64
import hashlib
import re
import shlex
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape
from markupsafe import Markup

from iroracle_grammar.strings import printable

_BACKTICKS = re.compile(r"`+")
_MARKDOWN = re.compile(r"[\\`*_\[\]<>&|~$#!@]")


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(**values)


def static(*names: str) -> Markup:
    folder = files(__package__) / "static"
    return Markup("\n".join((folder / name).read_text("utf-8") for name in names))


def digest(script: str) -> str:
    """What a content security policy calls this script."""
    return f"sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}"


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=select_autoescape(("html", "xml")),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=_showable,
    )
    filters: dict[str, Callable[..., str]] = {
        "shell": shlex.join,
        "number": "{:,}".format,
        "counted": counted,
        "agreeing": agreeing,
        "prose": _prose,
        "markdown": _markdown,
        "fenced": _fenced,
        # Before Jinja's own, which cannot encode a stray byte.
        "printable": printable,
    }
    environment.filters.update(filters)
    return environment


def _showable(value: object) -> object:
    """Stray bytes cannot be encoded, and control codes would be invisible or, in XML, illegal."""
    return printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def agreeing(number: int, singular: str, plural: str) -> str:
    """A number with its verb, such as `1 fails` or `2 fail`."""
    return f"{number:,} {singular if number == 1 else plural}"


def _prose(text: str) -> Markup:
    """A summary, with what it has in backticks as code."""
    parts = enumerate(printable(text).split("`"))
    return Markup().join(Markup("<code>{}</code>").format(p) if n % 2 else p for n, p in parts)


def _markdown(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", " ".join(printable(text).split("\n")))


def _fenced(text: str, language: str = "") -> str:
    fence = "`" * max([3, *(len(each) + 1 for each in _BACKTICKS.findall(text))])
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"
