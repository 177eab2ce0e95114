"""What the tools do once the verifier has refused some metadata."""

from iroracle.attachments import points
from iroracle.attachments.examples import DEBUG_INFO_VERSION, LOAD, attached
from iroracle.attachments.range_rules import has_whole_pairs
from iroracle.dialect import Dialect
from iroracle.flags.debug_info import is_verified_on_load
from iroracle.flags.model import FlagModule
from iroracle.rule import Crashes, quirk
from iroracle_grammar.module import Module


@quirk(
    "invalid-metadata-aborts-with-debug-info",
    of=has_whole_pairs,
    on=points.refusing,
    kind="crash-on-invalid",
    symptom_of="invalid-flag-aborts-with-debug-info",
    reproducer=attached(LOAD, "range", "i32 0", DEBUG_INFO_VERSION),
)
def aborts_with_debug_info(module: Module, dialect: Dialect) -> None:
    """If `Debug Info Version` is 3, any invalid attachment or named metadata aborts the tool after
    the verifier's message, where it should give an error."""
    if is_verified_on_load(FlagModule.read(module, dialect), dialect):
        raise Crashes("a module with Debug Info Version 3 is invalid as written")
