"""Flags that took over from options of the code generator in LLVM 24."""

from collections.abc import Sequence

from iroracle.dialect import since
from iroracle.flags import points
from iroracle.flags.model import ERROR, Flag, FlagModule
from iroracle.flags.triples import meaning
from iroracle.rule import Complaint, rule
from iroracle.sources import pull_request

CHOICES = {
    "float-abi": ("soft", "hard"),
    "long-double-type": ("float", "double", "x86_fp80", "fp128", "ppc_fp128"),
    "exception-model": ("none", "dwarf", "sjlj", "arm", "wineh", "wasm", "emscripten"),
    "thread-model": ("posix", "single"),
}
_OLD_LONG_DOUBLES: dict[object, str] = {"ieeequad": "fp128", "ieeedouble": "double"}


def _is_a_choice(flag: Flag) -> Complaint | None:
    key = str(flag.key)
    if flag.behavior != ERROR:
        return Complaint(f"{key} module flag must use 'error' merge behavior", (flag.node,))
    if not isinstance(flag.value, str):
        return Complaint(f"{key} metadata requires a string argument")
    if flag.value not in CHOICES[key]:
        return Complaint(f"invalid {key} metadata value", (flag.node,))
    return None


@rule(
    "flags.verify.float-abi",
    on=points.flag_with_key("float-abi"),
    source=pull_request(210821),
    releases=since(24),
    error="float-abi (module flag must|metadata)",
)
def float_abi_is_known(flag: Flag, _module: FlagModule) -> Complaint | None:
    """`float-abi` is an Error flag whose value is `soft` or `hard`."""
    return _is_a_choice(flag)


@rule(
    "flags.verify.long-double-type",
    on=points.flag_with_key("long-double-type"),
    source=pull_request(210817),
    releases=since(24),
    error="long-double-type (module flag must|metadata)",
)
def long_double_is_known(flag: Flag, _module: FlagModule) -> Complaint | None:
    """`long-double-type` is an Error flag whose value is `float`, `double`, `x86_fp80`, `fp128` or
    `ppc_fp128`."""
    return _is_a_choice(flag)


@rule(
    "flags.verify.exception-model",
    on=points.flag_with_key("exception-model"),
    source=pull_request(220052),
    releases=since(24),
    error="exception-model (module flag must|metadata)",
)
def exception_model_is_known(flag: Flag, _module: FlagModule) -> Complaint | None:
    """`exception-model` is an Error flag whose value is `none`, `dwarf`, `sjlj`, `arm`, `wineh`,
    `wasm` or `emscripten`."""
    return _is_a_choice(flag)


@rule(
    "flags.verify.thread-model",
    on=points.flag_with_key("thread-model"),
    source=pull_request(222768),
    releases=since(24),
    error="thread-model (module flag must|metadata)",
)
def thread_model_is_known(flag: Flag, _module: FlagModule) -> Complaint | None:
    """`thread-model` is an Error flag whose value is `posix` or `single`."""
    return _is_a_choice(flag)


@rule(
    "flags.verify.target-abi",
    on=points.flag_with_key("target-abi"),
    source=pull_request(217397),
    releases=since(24),
    error="target-abi metadata requires",
)
def target_abi_is_named(flag: Flag, _module: FlagModule) -> Complaint | None:
    """The value of `target-abi` is a string that is not empty."""
    if isinstance(flag.value, str) and flag.value:
        return None
    return Complaint("target-abi metadata requires a non-empty string argument", (flag.node,))


def _is_powerpc(key: object) -> bool:
    return isinstance(key, points.HasTriple) and meaning(key.text, 24).architecture.startswith(
        "powerpc"
    )


@rule(
    "flags.upgrade.powerpc-float-abi",
    on=points.upgrading_flags(_is_powerpc),
    source=pull_request(210817),
    releases=since(24),
)
def powerpc_long_double(flags: Sequence[Flag]) -> list[Flag] | None:
    """For PowerPC, a `float-abi` other than `soft` or `hard` becomes `long-double-type`. `ieeequad`
    becomes `fp128`, `ieeedouble` becomes `double`, and any other value `ppc_fp128`."""
    upgraded = [_as_long_double(flag) if _is_old_float_abi(flag) else flag for flag in flags]
    return upgraded if any(map(_is_old_float_abi, flags)) else None


def _is_old_float_abi(flag: Flag) -> bool:
    is_float_abi = flag.key == "float-abi" and len(flag.node.operands) == 3
    return is_float_abi and flag.value not in CHOICES["float-abi"]


def _as_long_double(flag: Flag) -> Flag:
    long_double = _OLD_LONG_DOUBLES.get(flag.value, "ppc_fp128")
    return flag._replace(key="long-double-type").with_value(long_double)
