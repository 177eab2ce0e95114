"""This area's part of `verify` and `link`.

The rules are imported late, so that a module without any of this metadata does not pay for them.
"""

import re
from collections.abc import Sequence

from iroracle.dialect import Dialect
from iroracle.named_lists import NamedLists
from iroracle.result import Findings
from iroracle_grammar.module import Module

KINDS = (
    *("fpmath", "range", "noalias.addrspace", "invariant.group", "nonnull", "dereferenceable"),
    *("dereferenceable_or_null", "tbaa", "noalias", "alias.scope", "align", "prof", "mmra"),
    *("captures", "noundef", "nontemporal", "invariant.load", "tbaa.struct", "callees"),
)
"""In the order in which LLVM's verifier looks at them."""
NAMED_METADATA = (
    *("llvm.ident", "llvm.commandline", "llvm.errno.tbaa"),
    *("llvm.linker.options", "llvm.dependent-libraries"),
)
# A name with an escape in it may be any kind.
ATTACHED = rf"!(?=[a-z\\])(?:(?:{'|'.join(map(re.escape, KINDS))})\s*+!|[a-z._]*+\\)"


def check(module: Module, dialect: Dialect) -> Findings | None:
    is_named = any(each in module.metadata_names for each in NAMED_METADATA)
    if not is_named and not re.search(ATTACHED, module.index.masked):
        return None
    from iroracle.attachments.prediction import findings
    from iroracle.attachments.verifier import predict_verify

    return findings(predict_verify(module, dialect))


def link_named(inputs: Sequence[NamedLists], dialect: Dialect) -> Findings:
    from iroracle.attachments.linker import predict_link
    from iroracle.attachments.prediction import findings

    return findings(predict_link(inputs, dialect))
