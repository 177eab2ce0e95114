"""From the answer to a question about target IDs and the tools' reply, to a verdict."""

from iroracle.prediction import Prediction
from iroracle.target_id import amdgpu
from iroracle.target_id.advice import errors
from iroracle.target_id.amdgpu import Question
from iroracle_conformance.results import Behavior
from iroracle_conformance.subject import Subject
from iroracle_conformance.verdict import Judgement
from iroracle_toolchains.amdgpu import Reply, missing_program

_OLDEST_DRIVEN = 15


def too_old(release: int) -> str | None:
    why = f"AMDGPU's tools took other options before LLVM {_OLDEST_DRIVEN}"
    return why if release < _OLDEST_DRIVEN else None


def why_not(question: Question, subject: Subject) -> str | None:
    if missing := missing_program(subject.toolchain, question):
        return f"the toolchain has no {missing}"
    return too_old(subject.dialect.release)


def compare(built: Prediction[amdgpu.IdFacts], reply: Reply) -> Judgement:
    if (built.ending == "erratic") and reply.output.ending != "timeout":
        is_lucky = reply.effect == built.documented.effect[:2]
        return Judgement.expected(() if is_lucky else built.deviations)
    if reply.effect == built.effect[:2]:
        return Judgement.expected(built.deviations)
    if reply.effect == built.documented.effect[:2]:
        return Judgement.fixed(built.deviations)
    wanted, got = (
        " ".join(filter(None, map(str, filter(None, each.effect[:2])))) for each in (built, reply)
    )
    return Judgement.unexpected(reply.output.ending, f"expected {wanted}, but got {got}")


def predicted_behavior(answer: Prediction[amdgpu.IdFacts]) -> Behavior:
    said = "\n".join(f"error: {each.message}" for each in errors(answer))
    return {"outcome": answer.outcome, "ir": answer.facts.id or "", "stderr": said}


def observed_behavior(reply: Reply) -> Behavior:
    said = reply.output.stderr.strip()[:2000] if reply.output.ending != "ok" else ""
    return {"outcome": reply.output.ending, "ir": reply.id or "", "stderr": said}
