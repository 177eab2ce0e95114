"""Instructions and valid nodes, for the generated cases and the fuzzer.

Pointers are typed, which every release reads.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from iroracle.attachments.examples import INT

INSTRUCTIONS = {
    "load": "load i32, i32* %p",
    "load-byte": "load atomic i8, i8* %b monotonic, align 1",
    "load-pointer": "load i8*, i8** %q",
    "load-vector": "load <2 x i32>, <2 x i32>* %v",
    "load-pointers": "load <2 x i8*>, <2 x i8*>* undef",
    "load-float": "load float, float* null",
    "store": "store i32 0, i32* %p",
    "store-pointer": "store i8* %b, i8** %q",
    "store-float": "store float %x, float* null",
    "call": "call i32 @g()",
    "call-pointer": "tail call i8* @h()",
    "call-pure": "call float @pure()",
    "call-indirect": "call void %k()",
    "atomicrmw": "atomicrmw add i32* %p, i32 1 monotonic",
    "cmpxchg": "cmpxchg i32* %p, i32 0, i32 1 monotonic monotonic",
    "fence": "fence acquire",
    "va-arg": "va_arg i8* %b, i32",
    "add": "add i32 1, 2",
    "fdiv": "fdiv float %x, %x",
    "fdiv-vector": "fdiv <2 x double> zeroinitializer, undef",
    "fcmp": "fcmp olt float %x, %x",
    "inttoptr": "inttoptr i64 8 to i8*",
    "alloca": "alloca i8",
    "select": "select i1 %c, i32 1, i32 2",
    "br": "br label %next",
    "br-conditional": "br i1 %c, label %next, label %exit",
    "switch": "switch i8 0, label %next [\n    i8 1, label %exit\n    i8 2, label %next\n  ]",
    "indirectbr": "indirectbr i8* %b, [label %next, label %exit]",
    "indirectbr-nowhere": "indirectbr i8* %b, []",
    "invoke": "invoke i32 @g()\n    to label %next unwind label %pad",
    "callbr": 'callbr void asm "", ""() to label %next []',
    "ret": "ret void",
}
"""`%next` is the block after the instruction."""
_TERMINATORS = ("br", "switch", "indirectbr", "invoke", "callbr", "ret")
_DECLARATIONS = {
    "@g": "declare i32 @g()",
    "@h": "declare i8* @h()",
    "@pure": "declare float @pure() readnone",
    "@personality": "declare i32 @personality(...)",
}
_PARAMETERS = {
    "%p": "i32*",
    "%q": "i8**",
    "%b": "i8*",
    "%v": "<2 x i32>*",
    "%c": "i1",
    "%x": "float",
    "%k": "void ()*",
}
_TAG = f"!{{{INT}, {INT}, i64 0}}"
_SCOPES = '!{!{!"scope", !{!"domain"}}}'
VALID = {
    "fpmath": ("fdiv", "!{float 2.5}"),
    "range": ("load", "!{i32 0, i32 2}"),
    "noalias.addrspace": ("load", "!{i32 5, i32 6}"),
    "invariant.group": ("load", "!{}"),
    "nonnull": ("load-pointer", "!{}"),
    "dereferenceable": ("load-pointer", "!{i64 8}"),
    "dereferenceable_or_null": ("load-pointer", "!{i64 8}"),
    "tbaa": ("load", _TAG),
    "noalias": ("load", _SCOPES),
    "alias.scope": ("load", _SCOPES),
    "align": ("load-pointer", "!{i64 8}"),
    "prof": ("select", '!{!"branch_weights", i32 1, i32 9}'),
    "mmra": ("load", '!{!"prefix", !"suffix"}'),
    "captures": ("store-pointer", '!{!"address"}'),
    "noundef": ("load", "!{}"),
    "nontemporal": ("load", "!{i32 1}"),
    "invariant.load": ("load", "!{}"),
    "tbaa.struct": ("call", f"!{{i64 0, i64 4, {_TAG}}}"),
    "callees": ("call-indirect", "!{i32 ()* @g}"),
}
"""For each kind, an instruction that may have it, and a node."""
VALID_ENTRIES = {
    "llvm.ident": '!{!"a compiler"}',
    "llvm.commandline": '!{!"cc -O2"}',
    "llvm.errno.tbaa": _TAG,
    "llvm.linker.options": '!{!"-framework", !"Cocoa"}',
    "llvm.dependent-libraries": '!{!"m"}',
}


class Use(NamedTuple):
    instruction: str
    """A key of INSTRUCTIONS."""
    attachments: tuple[tuple[str, str], ...]
    """The kind and the node of each."""


def module(uses: Sequence[Use], after: str = "", *, on_function: str = "") -> str:
    """One function with these instructions, and the declarations that it and `after` need."""
    lines = []
    for number, (name, attachments) in enumerate(uses):
        text = INSTRUCTIONS[name].replace("%next", f"%next{number}")
        opcode = text.split()[0]
        has_value = opcode == "invoke" or not (
            opcode in ("store", "fence", *_TERMINATORS) or text.startswith("call void")
        )
        attached = "".join(f", !{kind} {node}" for kind, node in attachments)
        lines.append(f"  {f'%r{number} = ' * has_value}{text}{attached}\n")
        lines += [f"next{number}:\n"] * (opcode in _TERMINATORS)
    body, head = "".join(lines) + "  ret void\n", ""
    if "%exit" in body:
        body += "exit:\n  ret void\n"
    if "%pad" in body:
        body += "pad:\n  %caught = landingpad i8 cleanup\n  ret void\n"
        head = " personality i32 (...)* @personality"
    words = set(body.replace(",", " ").replace("(", " ").split())
    parameters = ", ".join(f"{type} {name}" for name, type in _PARAMETERS.items() if name in words)
    function = f"define void @f({parameters}){head}{on_function} {{\n{body}}}\n"
    text = function * bool(uses or on_function) + after
    return "".join(f"{each}\n" for name, each in _DECLARATIONS.items() if name in text) + text


def lists(named: Iterable[tuple[str, Sequence[str]]]) -> str:
    """Named metadata whose entries are given as nodes in place."""
    heads, nodes = [], list[str]()
    for name, entries in named:
        references = (f"!{len(nodes) + number}" for number in range(len(entries)))
        heads.append(f"!{name} = !{{{', '.join(references)}}}\n")
        nodes += entries
    return "".join([*heads, *(f"!{number} = {each}\n" for number, each in enumerate(nodes))])


def valid(kinds: Iterable[str], names: Iterable[str]) -> str:
    uses = [Use(VALID[kind][0], ((kind, VALID[kind][1]),)) for kind in kinds]
    return module(uses, lists((name, [VALID_ENTRIES[name]]) for name in names))
