"""A question for AMDGPU's tools as the steps of a lit test."""

from iroracle.prediction import Prediction
from iroracle.target_id import amdgpu
from iroracle_conformance.lit.script import NO_CRASH, Step, literal
from iroracle_toolchains.amdgpu import commands, printed_for


def lit_steps(expected: Prediction[amdgpu.IdFacts]) -> list[Step]:
    question = expected.facts.question
    *first, last = commands(None, question).split(" && ")
    scratch = Step("rm -rf %t && mkdir %t && cd %t")
    if expected.outcome == "ok":
        printed = [f"-DAG: {literal(each)}" for each in printed_for(question, expected.facts.id)]
        said = ["-NOT: error:"] * (question.verb == "bundle")
        return [scratch, *map(Step, first), Step(last, stdout=printed, stderr=said)]
    if question.verb == "bundle":
        # Under -###, older drivers report an error and still exit with 0.
        return [scratch, Step(f"{last} 2> said || true"), Step("cat said", stdout=[": error:"])]
    if question.verb == "merge":
        *first, last = first
    # Any step may be the one that refuses.
    steps = " && ".join([*(f"{each} 2> said" for each in (*first, last)), "echo > accepted"])
    refused = [Step("cat accepted", succeeds=False), Step("cat said", stdout=[NO_CRASH])]
    return [scratch, Step(f"{steps} || true"), *refused]
