"""What to try when a pragma was not honoured."""

from collections.abc import Iterable

from iroracle_builds.auditing.remarks import Reason

_INLINE_THE_CALL = "inline the call, or move it out of the loop"
_COUNT_THE_LOOP = "give the loop one exit, and a bound that is known when it starts"
_PROMISE = "if the iterations are independent, use restrict or vectorize(assume_safety)"
_BY_REMARK = {
    "UnsafeDep": f"remove the dependence between iterations; {_PROMISE}",
    "UnsafeMemDep": f"remove the dependence between iterations; {_PROMISE}",
    "CantIdentifyArrayBounds": _PROMISE,
    "CantReorderMemOps": _PROMISE,
    "CantVectorizeLibcall": f"{_INLINE_THE_CALL}; for a math function, try -fno-math-errno",
    "CantVectorizeCall": _INLINE_THE_CALL,
    "CantVectorizeInstructionReturnType": "work on scalars, not on the elements of a vector type",
    "CantComputeNumberOfIterations": _COUNT_THE_LOOP,
    "UnsupportedUncountableLoop": _COUNT_THE_LOOP,
    "CFGNotUnderstood": _COUNT_THE_LOOP,
    "LoopContainsSwitch": "write the switch as a table or as conditional expressions",
    "NonReductionValueUsedOutsideLoop": "carry only a sum, product, minimum or the like from one"
    " iteration to the next",
    "CantReorderFPOps": "add vectorize(enable), if the sum may be reordered",
    "CantVersionLoopWithOptForSize": "compile with -O2, or use restrict",
    "MemOpsCanBeVectorized": "drop distribute(enable): the loop can be vectorized whole",
    "VectorizationFactor": "ask for the width that was used, or lengthen the dependence",
}
_BY_LOSING_PASS = {
    "simple-loop-unswitch": "test the unchanging condition before the loop",
    "ipsccp": "write for (;;) in place of a condition that is always true",
    "sccp": "write for (;;) in place of a condition that is always true",
    "simplifycfg": "end each iteration on a test that cannot become a switch, such as a counter's"
    " bound, and declare the body's variables before the loop",
}


def for_loss(pass_name: str) -> str:
    return _BY_LOSING_PASS.get(pass_name, "write it as a counted for loop")


def for_reasons(reasons: Iterable[Reason], otherwise: str) -> str:
    return next((_BY_REMARK[each.name] for each in reasons if each.name in _BY_REMARK), otherwise)
