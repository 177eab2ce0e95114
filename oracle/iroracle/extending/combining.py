"""The rules of stock LLVM and of some extensions, together."""

from dataclasses import replace
from functools import lru_cache

from iroracle.catalogue import RULES
from iroracle.extending.model import Extension
from iroracle.flags.model import Flag
from iroracle.flags.verifier_rules import behavior_is_known
from iroracle.rule import AnyRule, Complaint
from iroracle_grammar.errors import InputError


@lru_cache(maxsize=32)
def combined(extensions: tuple[Extension, ...]) -> dict[str, AnyRule]:
    """Raises InputError where two extensions declare the same thing."""
    added: dict[str, AnyRule] = {}
    names: dict[int, str] = {}
    for extension in extensions:
        for number, name, _, _, line in extension.behaviors:
            if number in names:
                cause = f"the number {number} is in use, by {names[number]}"
                raise InputError(extension.file, line, cause)
            names[number] = f"{name} in {extension.file}"
        for id, rule in extension.rules.items():
            if (first := added.setdefault(id, rule)) is not rule:
                cause = f"the rule {id} is already declared at {first.source}"
                raise InputError(extension.file, int(rule.source.rpartition(":")[2]), cause)

    def is_known(flag: Flag, release: int) -> Complaint | None:
        return None if flag.behavior in names else behavior_is_known.function(flag, release)

    return RULES | {behavior_is_known.id: replace(behavior_is_known, function=is_known)} | added
