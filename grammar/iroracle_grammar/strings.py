"""IR strings are bytes. We hold them as UTF-8 with surrogate escapes, which loses none."""

import re

_ESCAPE = re.compile(rb"\\(\\|[0-9A-Fa-f]{2})")
_NEEDS_ESCAPE = re.compile(rb'[^ -~]|["\\]')


def to_bytes(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def from_bytes(raw: bytes) -> str:
    return raw.decode("utf-8", "surrogateescape")


def unescape(text: str) -> str:
    """Decode `\\\\` and `\\XX`. Like LLVM, keep any other backslash."""
    if "\\" not in text:
        return text
    return from_bytes(_ESCAPE.sub(_unescape_one, to_bytes(text)))


def quote(text: str) -> str:
    """The string in quotes, escaped as LLVM prints it."""
    return f'"{_NEEDS_ESCAPE.sub(_escape_one, to_bytes(text)).decode("ascii")}"'


def _unescape_one(match: re.Match[bytes]) -> bytes:
    return b"\\" if match[1] == b"\\" else bytes([int(match[1], 16)])


def _escape_one(match: re.Match[bytes]) -> bytes:
    return b"\\\\" if match[0] == b"\\" else b"\\%02X" % match[0][0]


def printable(text: str) -> str:
    """Text safe to show: control codes and stray bytes become `\\XX`. Lines and tabs stay."""
    if text.replace("\n", "").replace("\t", "").isprintable():
        return text
    return "".join(
        char
        if char.isprintable() or char in "\n\t"
        else "".join(f"\\{byte:02X}" for byte in _bytes_of(char))
        for char in text
    )


def _bytes_of(char: str) -> bytes:
    """JSON can hold surrogates that stand for no byte."""
    is_byte = "\udc80" <= char <= "\udcff"
    return to_bytes(char) if is_byte else char.encode("utf-8", "surrogatepass")


def symbol(token: str) -> str:
    """The one spelling that LLVM prints for `@name`, `@"name"`, `%name` or `%"name"`."""
    sigil, name = token[0], token[1:]
    if not name.startswith('"'):
        if name[0] == "0" and name.isdecimal():
            return sigil + (name.lstrip("0") or "0")
        return sigil + quote(name) if "$" in name else token
    name = unescape(name[1:-1])
    return sigil + (name if re.fullmatch(r"[-A-Za-z._][-\w.]*", name, re.ASCII) else quote(name))
