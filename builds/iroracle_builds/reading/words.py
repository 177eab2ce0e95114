"""Splits a response file, or a line that a build tool printed, into words."""

import codecs
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from iroracle import InputError

_WORD = re.compile(r"""(?:[^\s"'\\]+|\\.?|"(?:[^"\\]|\\.)*+"|'[^']*')++|\S""", re.DOTALL)
_QUOTED = re.compile(r"""\\(.?)|"((?:[^"\\]|\\.)*+)"|'([^']*)'""", re.DOTALL)
_WINDOWS_WORD = re.compile(r'(?:[^\s"]+|"[^"]*")++|\S')


def split(text: str, *, is_windows: bool = False) -> list[str]:
    """On Windows a backslash escapes nothing, and only `"` quotes. Raises ValueError."""
    words = (_WINDOWS_WORD if is_windows else _WORD).findall(text)
    if '"' in words or ("'" in words and not is_windows):
        raise ValueError("No closing quotation")
    return [each.replace('"', "") if is_windows else _QUOTED.sub(_plain, each) for each in words]


def _plain(piece: re.Match[str]) -> str:
    return re.sub(r"\\(.)", r"\1", piece[2]) if piece[2] else piece[1] or piece[3] or ""


def text_of_file(path: Path) -> str:
    """LLVM's tools read UTF-16 too, if it starts with its mark. Raises OSError or ValueError."""
    data = path.read_bytes()
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = data.decode("utf-16") if is_wide else data.decode("utf-8-sig", "surrogateescape")
    if "\0" in text:
        raise ValueError("it is binary, or UTF-16 without a byte order mark")
    return text


def with_response_files(
    words: Iterable[str], folder: Path, *, is_windows: bool = False, within: tuple[Path, ...] = ()
) -> Iterator[str]:
    """Raises InputError. Mach-O's `@rpath/...` and its like are no files."""
    for word in words:
        is_file = word.startswith("@") and not (folder / word).exists()
        if not is_file or word.startswith(("@rpath", "@loader_path", "@executable_path")):
            yield word
            continue
        try:
            path = folder / (word[1:].replace("\\", "/") if is_windows else word[1:])
            if path.resolve() in within:
                raise ValueError("it includes itself")
            inner = split(text_of_file(path), is_windows=is_windows)
        except (OSError, ValueError, RuntimeError) as error:
            raise InputError(word, None, getattr(error, "strerror", None) or str(error)) from None
        chain = (*within, path.resolve())
        yield from with_response_files(inner, folder, is_windows=is_windows, within=chain)
