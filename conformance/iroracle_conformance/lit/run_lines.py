"""Follows a lit test's RUN lines without running them, to find what they ask of the tools."""

import posixpath
import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple

from lit.ShCommands import Pipeline
from lit.ShUtil import ShParser

from iroracle import Source
from iroracle_conformance.lit.options import Unmodelled, file_check_options, tool_arguments
from iroracle_grammar.strings import from_bytes

_KEYWORD = re.compile(r"(RUN:|XFAIL:|REQUIRES:|UNSUPPORTED:|ALLOW_RETRIES:|DEFINE:|END\.)(.*)")
_LINE_NUMBER = re.compile(r"%\(line(?: *([+-]) *(\d+))?\)")
_SUBSTITUTION = re.compile(r"%(%|/?[sSptT]|\{[^}]*\}|\w*)")
_PART = re.compile(r"^(?:.|//)--- (.*?)\s*\n", re.MULTILINE)
_SCRATCH = "Output"
_NO_EFFECT = ("true", "rm", "mkdir")


@dataclass(eq=False)
class Call:
    """llvm-link, or the verifier in llvm-as or opt."""

    command: Literal["link", "verify"]
    inputs: list[Source]
    succeeds: bool
    line: int
    is_used: bool = False


class Stream(NamedTuple):
    """Some of what a call prints."""

    call: Call
    reads: tuple[str, ...]
    is_sorted: bool = False


class Question(NamedTuple):
    """A call, and the FileCheck that reads it if there is one."""

    line: int
    stream: Stream
    checks: str = ""
    options: tuple[str, ...] = ()


class Gap(NamedTuple):
    line: int
    reason: str


Content = str | Stream | Unmodelled
"""What a file or a pipe holds. It is Unmodelled if a command that we cannot follow wrote it."""


def keyword_lines(text: str, keyword: str) -> Iterator[tuple[int, str]]:
    """As lit reads them: only the first keyword of a line counts, and none after `END.`."""
    for number, line in enumerate(text.split("\n"), 1):
        if found := _KEYWORD.search(line):
            rest = found[2].strip()
            if (found[1], rest) == ("END.", ""):
                return
            if found[1] == keyword:
                yield number, rest


def run_lines(text: str) -> Iterator[tuple[int, str]]:
    start, pending = 0, ""
    for number, line in keyword_lines(text, "RUN:"):
        start, pending = start if pending else number, f"{pending} {_numbered(line, number)}"
        if not pending.endswith("\\"):
            yield start, pending
        pending = pending[:-1] if pending.endswith("\\") else ""


def _numbered(line: str, number: int) -> str:
    """With `%(line)` and `%(line+N)` replaced."""
    return _LINE_NUMBER.sub(lambda at: str(number + int("".join(at.groups("")) or 0)), line)


@dataclass
class Shell:
    """Paths are as the tools would see them if the test's folder were a top-level one."""

    test: Path
    _written: dict[str, Content] = field(default_factory=dict)
    _calls: list[Call] = field(default_factory=list)
    _found: list[Question | Gap] = field(default_factory=list)
    _line: int = 0

    def __post_init__(self) -> None:
        self._home = f"/{self.test.absolute().parent.name or 'test'}"
        self._folder = self._home

    def follow(self, text: str) -> list[Question | Gap]:
        for self._line, line in run_lines(text):
            try:
                shlex.split(line)  # lit's parser has no proper error for an open quote.
                self._sequence(ShParser(line).parse())
            except ValueError as error:
                self._found.append(Gap(self._line, f"lit's shell cannot parse it: {error}"))
        unread = [Question(c.line, Stream(c, ())) for c in self._calls if not c.is_used]
        return sorted([*self._found, *unread], key=lambda each: each.line)

    def _sequence(self, parsed: Any) -> None:
        if isinstance(parsed, Pipeline):
            self._pipeline(parsed)
        elif parsed.op in ("&&", ";"):
            self._sequence(parsed.lhs)
            self._sequence(parsed.rhs)
        else:
            self._found.append(Gap(self._line, f"it uses {parsed.op}"))

    def _pipeline(self, pipeline: Any) -> None:
        piped: Content = ""
        try:
            for command in pipeline.commands:
                piped = self._command(command, piped)
        except Unmodelled as gap:
            self._found.append(Gap(self._line, str(gap)))
            # Any scratch file that it names may now hold anything.
            for command in pipeline.commands:
                words = [*map(str, command.args), *(str(each) for _, each in command.redirects)]
                for word in (each for each in words if each.startswith("%t")):
                    self._written.setdefault(self._path(word.replace("%t", self._temporary)), gap)

    def _command(self, command: Any, piped: Content) -> Content:
        words = [self._substituted(each) for each in command.args]
        redirects = {kind: self._substituted(target) for kind, target in command.redirects}
        succeeds = words[0] not in ("not", "!")
        program, *arguments = words[not succeeds :] or [""]
        if ("<",) in redirects:
            piped = self._read(redirects.pop(("<",)))
        result = self._program(program, arguments, piped, succeeds)
        if not isinstance(result, Call):
            streams: dict[int, Content] = {1: result, 2: ""}
        else:
            prints = tool_arguments(program, arguments).output == "-" and succeeds
            streams = {1: Stream(result, ("stdout",) * prints), 2: Stream(result, ("stderr",))}
        return self._redirected(streams, redirects)

    def _redirected(self, streams: dict[int, Content], redirects: dict[Any, str]) -> Content:
        out, err = streams[1], streams[2]
        if redirects.get((">&", 2)) == "1" or ("&>",) in redirects:
            order = list(redirects)
            if order[:2] == [(">&", 2), (">",)]:
                self._written[self._path(redirects[">",])] = out
                return err
            if isinstance(out, Stream) and isinstance(err, Stream):
                out = out._replace(reads=err.reads + out.reads)
        for kind, target in redirects.items():
            if kind == (">", 2):
                self._written[self._path(target)] = err
            elif kind in ((">",), (">", 1), ("&>",)):
                self._written[self._path(target)], out = out, ""
            elif kind == (">>",) and isinstance(out, str):
                self._written[self._path(target)], out = self._text(target) + out, ""
            elif kind != (">&", 2):
                raise Unmodelled(f"it redirects with {kind[0]}")
        return out

    def _program(
        self, name: str, words: list[str], piped: Content, succeeds: bool
    ) -> Call | Content:
        if name in ("llvm-link", "llvm-as", "opt"):
            return self._call(name, words, piped, succeeds)
        if not succeeds:
            raise Unmodelled(f"it runs `not {name}`")
        if name == "FileCheck":
            self._file_check(words, piped)
        elif name == "llvm-dis":
            return self._disassembled(words, piped)
        elif name == "sort" and not words and isinstance(piped, Stream):
            return piped._replace(is_sorted=True)
        elif name == "cat" and len(words) == 1:
            return self._read(words[0])
        elif name == "cat" and not any(each.startswith("-") for each in words):
            return "".join(map(self._text, words)) if words else piped
        elif name == "echo" and not any(each.startswith("-") for each in words[:1]):
            return " ".join(words) + "\n"
        elif name == "split-file":
            self._split(words)
        elif name == "cd" and len(words) == 1:
            self._folder = self._path(words[0])
        elif name not in _NO_EFFECT:
            raise Unmodelled(f"it runs {name}")
        return ""

    def _call(self, program: str, words: list[str], piped: Content, succeeds: bool) -> Call:
        files, output = tool_arguments(program, words)
        inputs = [
            Source("<stdin>" if name == "-" else name, self._module(name, piped)) for name in files
        ]
        call = Call("link" if program == "llvm-link" else "verify", inputs, succeeds, self._line)
        self._calls.append(call)
        if output not in ("-", None):
            self._written[self._path(output)] = Stream(call, ("stdout",))
        return call

    def _module(self, name: str, piped: Content) -> str:
        """A module that has only been assembled stands for its text."""
        content = piped if name == "-" else self._read(name)
        if not isinstance(content, Stream):
            return str(content)
        content.call.is_used = True
        if content.call.command == "link" or content.reads != ("stdout",):
            raise Unmodelled("an input is what an earlier link printed")
        return content.call.inputs[0].text

    def _disassembled(self, words: list[str], piped: Content) -> Content:
        (name,), output = tool_arguments("llvm-dis", words)
        content = piped if name == "-" else self._read(name)
        if not isinstance(content, Stream):
            raise Unmodelled("it reads stored bitcode")
        if output == "-":
            return content
        self._written[self._path(output or name.removesuffix(".bc") + ".ll")] = content
        return ""

    def _file_check(self, words: list[str], piped: Content) -> None:
        checks, input_file, options = file_check_options(words)
        content = self._read(input_file) if input_file else piped
        if not isinstance(content, Stream):
            raise Unmodelled("FileCheck reads the output of neither llvm-link nor the verifier")
        content.call.is_used = True
        self._found.append(Question(self._line, content, self._text(checks), options))

    def _split(self, words: list[str]) -> None:
        paths = [each for each in words if not each.startswith("-")]
        if len(paths) != 2:
            raise Unmodelled("split-file lacks its file or folder")
        pieces = _PART.split(self._text(paths[0]))[1:]
        for name, text in zip(pieces[::2], pieces[1::2], strict=True):
            self._written[self._path(f"{paths[1]}/{name}")] = text

    def _text(self, name: str) -> str:
        if not isinstance(content := self._read(name), str):
            raise Unmodelled(f"it uses what a tool printed as the text of {name}")
        return content

    def _read(self, name: str) -> str | Stream:
        path = self._path(name)
        content = self._written.get(path)
        if isinstance(content, Unmodelled):
            raise Unmodelled(f"it reads the output of a line that is not modelled: {content}")
        if content is not None:
            return content
        stored = self.test.parent / posixpath.relpath(path, self._home)
        if not stored.is_file():
            raise Unmodelled(f"there is no file {stored}")
        return from_bytes(stored.read_bytes())

    def _path(self, name: str) -> str:
        return posixpath.normpath(posixpath.join(self._folder, name))

    @property
    def _temporary(self) -> str:
        return f"{self._home}/{_SCRATCH}/{self.test.name}.tmp"

    def _substituted(self, word: object) -> str:
        known = {
            "%": "%",
            "s": f"{self._home}/{self.test.name}",
            **dict.fromkeys("Sp", self._home),
            "t": self._temporary,
            "T": f"{self._home}/{_SCRATCH}",
        }

        def value(found: re.Match[str]) -> str:
            if found[1].lstrip("/") not in known:
                raise Unmodelled(f"it uses the substitution {found[0]}")
            return known[found[1].lstrip("/")]

        # lit's parser wraps a word with a * in it.
        return _SUBSTITUTION.sub(value, getattr(word, "pattern", str(word)))
