"""What the generator draws from."""

from typing import NamedTuple

from iroracle_fuzz.areas.flags.scenario import LOCALS, Value


def _integers(*numbers: int, width: int = 32) -> tuple[str, ...]:
    return tuple(f"i{width} {number}" for number in numbers)


def _strings(*texts: str) -> tuple[str, ...]:
    return tuple(f'!"{text}"' for text in texts)


ERROR, WARNING, REQUIRE, OVERRIDE, APPEND, APPEND_UNIQUE, MAX, MIN = _integers(*range(1, 9))
BEHAVIORS = (ERROR, WARNING, OVERRIDE, APPEND, APPEND_UNIQUE, MAX, MIN)
ODD_BEHAVIORS: tuple[Value, ...] = (
    REQUIRE,
    *_integers(0, 9, -1),
    "i1 true",
    "i8 2",
    "i64 7",
    "i8 8",
    "null",
    '!"1"',
)
# The behaviours that one key has across modules. Most mixes can be merged.
MIXES = (
    *[(behavior,) for behavior in (*BEHAVIORS, APPEND_UNIQUE, MAX, MIN, MIN)],
    (WARNING, MAX),
    (WARNING, MIN),
    *[(behavior, behavior, OVERRIDE) for behavior in (ERROR, WARNING, APPEND, MAX, MIN)],
)

SMALL = _integers(1, 2, 0, 3)
NATURALS = (
    *SMALL * 6,
    *_integers(9, 10, 255, 2**31 - 1),
    *_integers(0, 1, 2, 127, width=8),
    *_integers(1, 2, 2**32, 2**63 - 1, width=64),
    "i1 false",
    "i128 2",
)
INTEGERS = (
    *NATURALS,
    *_integers(-1, -2, -(2**31)),
    "i1 true",
    "i8 -1",
    "i64 -1",
    *_integers(2**64, 2**64 + 3, width=128),
)
ENTRIES: tuple[Value, ...] = (*_strings("a", "b", "c") * 3, "i32 1", "i64 1", ('!"a"',), (), "null")
PLAIN: tuple[Value, ...] = (
    *NATURALS,
    *_strings("a", "b", "A", "", "a b", "\\00\\FF"),
    (),
    ('!"a"',),
    ('!"a"', ("i32 1",)),
    ('!"a"', ("i32 2",)),
    "float 1.0",
    "[2 x i32] [i32 10, i32 15]",
)
ODD: tuple[Value, ...] = (
    *["null"] * 3,
    *LOCALS,
    ("!900", "!900"),
    ("i32* @v",),
    "i32 undef",
    "i8 undef",
    "double -0.0",
    "double 0.0",
    "<2 x i32> <i32 1, i32 1>",
    "i8* null",
    "i32* null",
    "!DIExpression()",
    '!DIFile(filename: "a", directory: "b")',
)
ANY = (*INTEGERS, *PLAIN, *ODD * 2)

KEYS = _strings("a", "b", "c", "d", "e", "f")
REQUIRE_KEYS = _strings("r", "r", "s")
ODD_KEYS: tuple[Value, ...] = ('!""', "i32 1", "null", ('!"a"',))


class Theme(NamedTuple):
    """A key that LLVM knows, with the behaviours and values that it usually has."""

    key: str
    behaviors: tuple[str, ...]
    values: tuple[Value, ...]


def _themes(keys: str, behaviors: tuple[str, ...], values: tuple[Value, ...]) -> tuple[Theme, ...]:
    return tuple(Theme(key, behaviors, values) for key in _strings(*keys.split(", ")))


_ENDS: tuple[Value, ...] = ("null", "void ()* @f", "null", "i32* @v")
_EDGES = (
    *[(caller, callee, "i64 1") for caller in _ENDS for callee in _ENDS[:2]],
    ("null", "null", '!"a"'),
    ("null", "null"),
)
_MOSTLY_ERROR = (*[ERROR] * 6, WARNING, OVERRIDE)
_SWITCHES = (*_integers(1, 1, 1, 0, 0, 2), "i1 true")
# Keys of one family come up together.
FAMILIES = (
    _themes("PIC Level, PIE Level", (ERROR, MAX, MIN), SMALL),
    _themes("wchar_size, SemanticInterposition", (ERROR,), (*SMALL, '!"a"')),
    _themes("Dwarf Version, uwtable, frame-pointer", (MAX, WARNING), SMALL),
    _themes("Debug Info Version", (WARNING,), _integers(3, 3, 2)),
    _themes(
        "branch-target-enforcement, branch-protection-pauth-lr, guarded-control-stack,"
        " sign-return-address, sign-return-address-all, sign-return-address-with-bkey",
        (MIN, ERROR, MIN, OVERRIDE),
        _integers(1, 1, 0, 2),
    ),
    _themes(
        "amdgpu_code_object_version, amdhsa_code_object_version", (ERROR,), _integers(500, 600)
    ),
    _themes(
        "aarch64-elf-pauthabi-platform, aarch64-elf-pauthabi-version",
        (ERROR,),
        ("i32 2", "i32 2", "i32 0", "i64 -1"),
    ),
    (
        *_themes(
            "Objective-C Garbage Collection",
            (ERROR, ERROR, OVERRIDE),
            ("i8 0", "i8 2", *_integers(0, 2, 0x5010702)),
        )
        * 2,
        *_themes("Objective-C GC Only, Swift ABI Version", (ERROR,), _integers(6, 7)),
    ),
    (
        *_themes("Objective-C Image Info Version, Objective-C Class Properties", (ERROR,), SMALL),
        *_themes("Objective-C Image Info Section", (ERROR,), _strings("a, b", "a,b")),
    ),
    (
        *_themes("CG Profile", (APPEND,), ((), *[(edge,) for edge in _EDGES])) * 2,
        *_themes("Linker Options", (APPEND_UNIQUE,), ((('!"-lz"',),), ())),
    ),
    (
        *_themes("float-abi", _MOSTLY_ERROR, _strings("hard", "hard", "soft", "ieeequad", "a")),
        *_themes("long-double-type", _MOSTLY_ERROR, _strings("fp128", "fp128", "double", "half")),
        *_themes("exception-model", _MOSTLY_ERROR, _strings("dwarf", "dwarf", "none", "aix")),
        *_themes("thread-model", _MOSTLY_ERROR, _strings("single", "single", "posix", "")),
        *_themes("target-abi", _MOSTLY_ERROR, _strings("lp64", "lp64", "lp64d", "")),
    ),
    (
        *_themes("amdgpu.xnack, amdgpu.sramecc", _MOSTLY_ERROR, _SWITCHES),
        *_themes("amdgpu.buffer.oob.mode, amdgpu.tbuffer.oob.mode", (MAX, MAX, WARNING), SMALL),
    ),
    _themes("ptrauth-init-fini, ptrauth-init-fini-address-discrimination", (ERROR, MIN), _SWITCHES),
)

# Modules of one scenario take their triples from one group. opt knows every architecture here.
TRIPLES = (
    ("aarch64-unknown-linux-gnu",),
    ("aarch64-unknown-linux-gnu", "arm64-unknown-linux-gnu", "aarch64_be-unknown-linux-gnu", ""),
    ("armv7-none-none-eabi", "thumbv7a-none-none-eabi", "thumbv8.1m.main-none-none-eabi"),
    ("armv7-unknown-linux-gnueabihf", "thumbebv7-unknown-linux-gnueabihf", "armv7eb-linux-gnu"),
    ("x86_64-pc-linux-gnu", "amd64-pc-linux-gnu", "x86_64-acme-linux-gnu", "x86_64-pc-linux-musl"),
    (
        "x86_64-w64-windows-gnu",
        "x86_64-pc-windows-gnu",
        "x86_64-pc-win32-gnu-elf",
        "x86_64-pc-uefi",
    ),
    ("thumbv7-w64-windows-gnu", "armv7-pc-windows-gnu", "thumbv7-pc-windows-gnu"),
    (
        "arm64-apple-ios14.0",
        "arm64-apple-ios15.1-simulator",
        "arm64-apple-macosx11",
        "arm64-pc-ios",
    ),
    ("x86_64-apple-macosx10.9", "x86_64-apple-macosx10.15.2", "x86_64-apple-darwin19"),
    ("nvptx64-nvidia-cuda", "nvptx64-nvidia-gpulibs", "nvptx-unknown-unknown", ""),
    ("powerpc64le-unknown-linux-gnu", "ppc64le-unknown-linux-gnu", ""),
)
DATA_LAYOUTS = (
    *["", "", "e", "E", "e-m:e", "e-m:o", "e-S128", "e-ni:1", "e-A5", "e-Fi8", "e-Fn8"],
    *[
        "e-i64:64-n32",
        "e-n32-i64:64:64",
        "e-i64:32:64",
        "e-n32:64",
        "e-n64:32",
        "e-i1:8",
        "e-i128:64",
    ],
    *[
        "e-p:64:64:64",
        "e-p0:64:64:64:64",
        "e-p:32:32",
        "e-p1:64:64",
        "e-a:0:64",
        "e-a:8",
        "e-f80:128",
    ],
    "e-i64:64-v16:16-v32:32-n16:32:64",
)
# Some release refuses each of these.
ODD_LAYOUTS = (
    *["e-", "n:8", "e-z", "e-i32", "m:z", "Fx8", "S4", "e-i32:24", "i32:32:16", "i8:16", "Sx"],
    *["p:0:64", "p16777216:64:64", "p:64:64:64:128", "pu:64:64", "pzo1:64:64", "G1", "m:l"],
    "p1(a):64:64-p2(a):64:64",
)
