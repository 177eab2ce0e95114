"""A linker's command line, as far as it bears on which modules meet."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple


class Request(NamedTuple):
    """One input, with the options that are in force at its place."""

    kind: Literal["file", "library", "script"]
    name: str
    is_static: bool = False
    is_whole: bool = False
    """Every member of an archive is linked."""
    is_lazy: bool = False
    """An object is treated as a member."""


@dataclass
class Line:
    requests: list[Request] = field(default_factory=list)
    search_folders: list[str] = field(default_factory=list)
    sysroot: str = ""
    emulation: str | None = None
    undefined: list[str] = field(default_factory=list)
    """Wanted from the start."""
    entry: str | None = None
    roots: list[tuple[str, str]] = field(default_factory=list)
    """Wanted once every file has been read: a name or a pattern, and what wants it."""
    provided: list[tuple[str, list[str]]] = field(default_factory=list)
    """What a script defines if it is needed, and the names that this takes."""
    wrapped: list[str] = field(default_factory=list)
    directives: list[str] = field(default_factory=list)
    """Options of lld-link that are compared with those in the inputs."""
    lto_mode: str | None = None
    is_relocatable: bool = False
    is_static: bool = False
    """At the end of the line."""
    imports: bool = True
    """Whether ThinLTO imports functions."""
    has_fatal_warnings: bool = False
    reads_fat_objects: bool = False
    reads_dependent_libraries: bool = True
    has_opaque_pointers: bool | None = None
    unmodelled: list[str] = field(default_factory=list)
    """Options that could change the inputs."""
    unchecked: list[str] = field(default_factory=list)
    """Options that make lld refuse something which we cannot see."""
