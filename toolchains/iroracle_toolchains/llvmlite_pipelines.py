"""Which of opt's pipelines llvmlite can act out."""

import re

from iroracle_toolchains.toolchain import O2

ADDERS = {
    "loop-simplify": "add_loop_simplify_pass",
    "lcssa": "add_lcssa_pass",
    "loop-unroll": "add_loop_unroll_pass",
    "loop-unroll-and-jam": "add_loop_unroll_and_jam_pass",
    "loop-rotate": "add_loop_rotate_pass",
    "jump-threading": "add_jump_threading_pass",
    "simplifycfg": "add_simplify_cfg_pass",
    "ipsccp": "add_ipsccp_pass",
    "globaldce": "add_global_dead_code_eliminate_pass",
}
_ADAPTORS = ("function", "loop")


def passes_in(pipeline: str) -> list[str]:
    names = re.findall(r"[-\w]+", pipeline.removeprefix("-passes="))
    return [each for each in names if each not in _ADAPTORS]


def can_run(pipeline: str) -> bool:
    return pipeline in O2 or ADDERS.keys() >= set(passes_in(pipeline))
