"""Lists of alias scopes: `!alias.scope` and `!noalias`."""

from iroracle.attachments import points
from iroracle.attachments.examples import LOAD, attached
from iroracle.attachments.faults import crashing_on_null
from iroracle.dialect import since, until
from iroracle.rule import Complaint, Rules, deviation
from iroracle.sources import langref
from iroracle_grammar.values import Metadata, Node

rule = Rules(langref("noalias-and-alias-scope-metadata"))


@rule("attachments.alias.scope.list", on=points.in_scope_list, error="scope list must consist")
def list_holds_nodes(scope: Metadata) -> Complaint | None:
    """Each operand of `!alias.scope` or `!noalias` is a node."""
    if isinstance(scope, Node):
        return None
    return Complaint("scope list must consist of MDNodes", (scope,))


@rule(
    "attachments.alias.scope.scope",
    on=points.on_scope,
    error="scope must have two|scope operand must be",
)
def scope_has_name_and_domain(scope: Node) -> Complaint | None:
    """A scope holds a string or itself, then its domain, and then perhaps a description."""
    if len(scope.operands) not in (2, 3):
        return Complaint("scope must have two or three operands")
    name, domain, *description = scope.operands
    if name is not scope and not isinstance(name, str):
        return Complaint("first scope operand must be self-referential or string", (name,))
    if description and not isinstance(description[0], str):
        return Complaint("third scope operand must be string (if used)", (*description,))
    if not isinstance(domain, Node):
        return Complaint("second scope operand must be MDNode", (domain,))
    return None


@rule(
    "attachments.alias.scope.domain",
    on=points.on_domain,
    error="domain must have one|domain operand must be",
)
def domain_has_name(domain: Node) -> Complaint | None:
    """A domain holds a string or itself, and then perhaps a description."""
    if len(domain.operands) not in (1, 2):
        return Complaint("domain must have one or two operands")
    name, *description = domain.operands
    if name is not domain and not isinstance(name, str):
        return Complaint("first domain operand must be self-referential or string", (name,))
    if description and not isinstance(description[0], str):
        return Complaint("second domain operand must be string (if used)", (*description,))
    return None


_ALL = (list_holds_nodes, scope_has_name_and_domain, domain_has_name)


@deviation(
    "scopes-are-not-checked",
    of=_ALL,
    releases=until(13),
    kind="missed-check",
    reproducer=attached(LOAD, "noalias", '!{!"scope"}'),
)
def any_scopes(*_: object) -> None:
    """The verifier accepts any node for `!alias.scope` and `!noalias`."""


@deviation(
    "null-in-scope-crashes-verifier",
    of=_ALL,
    releases=since(14),
    kind="crash-on-invalid",
    reproducer=attached(LOAD, "alias.scope", "null"),
)
def null_in_scope(said: Complaint | None, _value: Metadata) -> Complaint | None:
    """The verifier crashes on a null operand in a list of scopes, a scope or a domain."""
    return crashing_on_null(said)
