"""Takes MergeTargetID flags through the proposal's points, in the order of its patch."""

from iroracle.flags import points as flags
from iroracle.flags.merger import refuse_invalid
from iroracle.flags.model import DESTINATION, MERGE_TARGET_ID, Flag
from iroracle.rule import driver
from iroracle.run import Run
from iroracle.target_id.rules import (
    PROPOSAL,
    Side,
    building_id,
    each_id,
    lone_id,
    reading_id,
    two_feature_sets,
    two_processors,
)
from iroracle_grammar.target_id import TargetId, parse_target_id


@driver(on=flags.finished_flag(MERGE_TARGET_ID), proposal=PROPOSAL)
def check_lone_id(run: Run, flag: Flag) -> None:
    if not run.ask(lone_id, flag):
        run.check(flag, each_id, _side(run, flag, flag.file))


@driver(on=flags.merging(MERGE_TARGET_ID), proposal=PROPOSAL)
def merge(run: Run, first_flag: Flag, second_flag: Flag, _release: int) -> Flag:
    """Raises Conflict."""
    for flag in (first_flag, second_flag):
        if not isinstance(flag.value, str):
            refuse_invalid(run, flag)
    first, second = _side(run, first_flag, DESTINATION), _side(run, second_flag, second_flag.file)
    run.insist(two_processors, first, second)
    run.insist(each_id, first)
    run.insist(each_id, second)
    run.insist(two_feature_sets, first, second)
    return first_flag.with_value(str(run.rewrite(building_id, TargetId(""), first.id, second.id)))


def _side(run: Run, flag: Flag, file: str) -> Side:
    text = str(flag.value)
    return Side(run.rewrite(reading_id, parse_target_id(text)), text, file)
