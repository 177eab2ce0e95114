"""What each release allows a target type, by its name."""

from enum import Flag, auto

from iroracle.dialect import since
from iroracle_grammar.types import Type

FIRST_RELEASE = 16


class Property(Flag):
    NONE = 0
    ZERO = auto()
    GLOBAL = auto()
    LOCAL = auto()
    VECTOR_ELEMENT = auto()
    TOKEN_LIKE = auto()
    SIZED = auto()
    SCALABLE = auto()
    POINTER_SIZED = auto()


_STORED = Property.SIZED | Property.GLOBAL | Property.LOCAL
_HANDLE = _STORED | Property.POINTER_SIZED
_REGISTERS = Property.SIZED | Property.SCALABLE | Property.LOCAL
# The first row that fits decides. A name that ends with a dot is a prefix.
_KNOWN = (
    ("spirv.Image", since(18), _HANDLE),
    ("spirv.SignedImage", since(21), _HANDLE),
    ("spirv.Type", since(21), _STORED),
    ("spirv.IntegralConstant", since(21), Property.NONE),
    ("spirv.Literal", since(21), Property.NONE),
    ("spirv.Padding", since(22), Property.SIZED | Property.GLOBAL),
    ("spirv.", since(16), _HANDLE | Property.ZERO),
    ("dx.Padding", since(22), Property.SIZED | Property.GLOBAL),
    ("dx.", since(22), _HANDLE | Property.TOKEN_LIKE),
    ("dx.", since(20), _HANDLE),
    ("aarch64.svcount", since(18), _REGISTERS | Property.ZERO),
    ("aarch64.svcount", since(17), _REGISTERS),
    ("riscv.vector.tuple", since(20), _REGISTERS | Property.ZERO),
    ("amdgcn.named.barrier", since(20), Property.SIZED | Property.GLOBAL),
    ("amdgpu.stridemark", since(23), Property.TOKEN_LIKE),
    ("wasm.externref", since(23), _HANDLE | Property.ZERO),
    ("wasm.funcref", since(23), _HANDLE | Property.ZERO),
    (
        "llvm.test.vectorelement",
        since(21),
        Property.SIZED | Property.LOCAL | Property.VECTOR_ELEMENT,
    ),
)


def name_of(target: Type) -> str:
    """As LLVM prints it, less the quotes."""
    return target.members[0].typed[1:-1]


def properties(target: Type, release: int) -> Property:
    """A name that the release does not know has none."""
    name, release = name_of(target), max(release, FIRST_RELEASE)
    for known, releases, has in _KNOWN:
        fits = name.startswith(known) if known.endswith(".") else name == known
        if fits and release in releases:
            return has
    return Property.NONE
