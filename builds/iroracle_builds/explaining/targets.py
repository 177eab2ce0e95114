"""Inputs that are built for different things: triples, data layouts and AMDGPU target IDs."""

from collections.abc import Iterable, Iterator, Sequence

from iroracle.flags.model import ERROR, TARGET_ID_KEY, FlagModule
from iroracle.flags.prediction import predict
from iroracle.target_id.attributes import FLAG_KEYS, id_of_flags, is_amdgpu
from iroracle.target_id.processors import primary_name, split_triple
from iroracle_builds.explaining.findings import Finding, Row, minority_first
from iroracle_builds.explaining.inputs import Input, architecture
from iroracle_builds.explaining.remedies import listed
from iroracle_builds.explaining.survey import Survey, names
from iroracle_grammar.target_id import Feature, TargetId, parse_target_id

_SILENT = (
    "llvm-link joins them without a word. Code generation can then fail, or give a code object"
    " that suits only some of the functions. Set by clang --offload-arch or -mcpu."
)


def different_targets(survey: Survey) -> Iterator[Finding]:
    alike: dict[tuple[str, str], list[Input]] = {}
    for each in survey.inputs:
        alike.setdefault((each.module.triple.text, each.module.data_layout.text), []).append(each)
    modules = [inputs[0].module for inputs in alike.values()]
    bare = [FlagModule(each.file, None, each.triple, each.data_layout) for each in modules]
    rules = {report.rule.id for report in predict("link", bare, survey.dialect).run.reports}
    # Other architectures have other layouts, which is no further news.
    if "flags.link.triple" in rules and len({architecture(each[0]) for each in alike.values()}) > 1:
        rules.discard("flags.link.data-layout")
    for rule, part, what in (("triple", 0, "triples"), ("data-layout", 1, "data layouts")):
        if f"flags.link.{rule}" in rules:
            by_text: dict[str, list[Input]] = {}
            for target, inputs in alike.items():
                by_text.setdefault(target[part], []).extend(inputs)
            rows = minority_first(Row.of(them, None, t or "none") for t, them in by_text.items())
            usual, odd = rows[-1], listed(name for row in rows[:-1] for name in row.inputs)
            how = (
                f"the target and compiler of {usual.inputs[0]}"
                if part
                else f"--target={usual.meaning}"
            )
            yield Finding(
                kind="other",
                severity="warning",
                rule=f"flags.link.{rule}",
                message=f"the inputs have different {what}",
                rows=rows,
                fix=f"Rebuild {odd} with {how}.",
            )


def stated_id(target: str) -> TargetId:
    """The ID in the name of a bundle's part."""
    id = parse_target_id(split_triple(target)[1])
    return TargetId(primary_name(id.processor), tuple(sorted(id.features)))


def joined(ids: Iterable[TargetId]) -> TargetId | None:
    """None if they contradict each other. The processor may be newer than any that we know."""
    ids = list(ids)
    processors = {primary_name(id.processor) for id in ids} - {""}
    features = {feature for id in ids for feature in id.features}
    if len(processors) > 1 or len(dict(features)) < len(features):
        return None
    return TargetId("".join(processors), tuple(sorted(features)))


def ids_of(input: Input) -> Sequence[TargetId]:
    """One, unless the input contradicts itself."""
    if not is_amdgpu(input.module.triple.text):
        return ()
    stated = [stated_id(input.origin.target)] if input.origin.target else []
    ids = [
        id for id in (*stated, *input.target_ids, id_of_flags(input.module.flags or ())) if any(id)
    ]
    whole = joined(ids)
    return [whole] if whole and ids else list(dict.fromkeys(ids))


def spelt(id: TargetId) -> str:
    return str(id._replace(processor=id.processor or "any"))


def target_id_conflicts(survey: Survey) -> Iterator[Finding]:
    by_id: dict[TargetId, list[Input]] = {}
    for each in survey.inputs:
        for id in ids_of(each):
            by_id.setdefault(id, []).append(each)
    if not joined(by_id):
        usual = max(by_id, key=lambda id: (len(by_id[id]), id))
        odd = [
            each.name for id, inputs in by_id.items() if not joined([id, usual]) for each in inputs
        ]
        yield Finding(
            kind="conflict",
            severity="error",
            rule="target-id.amdgpu.merge",
            key=TARGET_ID_KEY,
            message=f"incompatible target IDs: {'; '.join(_clashes(list(by_id)))}",
            rows=minority_first(Row.of(inputs, spelt(id)) for id, inputs in by_id.items()),
            conditions=("archive-member",) if _needs_members(by_id) else (),
            notes=(_SILENT,),
            fix=f"Rebuild {listed(odd)} with --offload-arch={usual}." if odd else None,
        )
    for key in FLAG_KEYS.keys() & survey.flags.keys():
        flagged = ((group, group.flag) for group in survey.groups(key) if group.flag)
        if bad := [
            g for g, flag in flagged if flag.behavior != ERROR or not any(id_of_flags([flag]))
        ]:
            yield Finding(
                kind="invalid",
                severity="warning",
                key=key,
                message="releases after LLVM 22 accept it only as Error, with the value 0 or 1",
                rows=(Row(None, None, None, names(bad)),),
            )


def _clashes(ids: Sequence[TargetId]) -> Iterator[str]:
    processors = sorted({primary_name(id.processor) for id in ids} - {""})
    if len(processors) > 1:
        yield " against ".join(processors)
    features = {feature for id in ids for feature in id.features}
    for name, sign in sorted(features):
        if sign == "+" and Feature(name, "-") in features:
            yield f"{name}+ against {name}-"


def _needs_members(by_id: dict[TargetId, list[Input]]) -> bool:
    loose = (id for id, inputs in by_id.items() if not all(i.origin.is_member for i in inputs))
    return joined(loose) is not None
