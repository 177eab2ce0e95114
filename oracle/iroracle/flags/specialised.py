"""The operands that LLVM sees when a flag rule takes a debug-info node for a plain list."""

from iroracle_grammar.strings import unescape
from iroracle_grammar.values import Metadata, Node, Word

_TYPE = "file scope name baseType"
_SIZED_TYPE = "file scope name - - baseType"
_COMPOSITE = "elements vtableHolder templateParams identifier discriminator dataLocation"
_ARRAY = "associated allocated rank"
_BOUNDS = "count lowerBound upperBound stride"
_GLOBAL = "scope name file type name linkageName declaration templateParams"
_LENGTH = "stringLength stringLengthExpression"

# The field in each operand, from the given release on, measured by appending to an empty list.
# `-` is always null. A field after `|` is left out when it and all that follow are absent.
_LAYOUTS: dict[str, dict[int, str]] = {
    "DIBasicType": {11: "- - name", 21: "- - name - -"},
    "DICommonBlock": {11: "scope declaration name file"},
    "DICompileUnit": {
        11: "file producer flags splitDebugFilename enums retainedTypes globals imports macros"
        " sysroot sdk"
    },
    "DICompositeType": {
        11: f"{_TYPE} {_COMPOSITE}",
        12: f"{_TYPE} {_COMPOSITE} {_ARRAY}",
        14: f"{_TYPE} {_COMPOSITE} {_ARRAY} annotations",
        20: f"{_TYPE} {_COMPOSITE} {_ARRAY} annotations specification",
        21: f"{_SIZED_TYPE} {_COMPOSITE} {_ARRAY} annotations specification bitStride",
    },
    "DIDerivedType": {
        11: f"{_TYPE} extraData",
        14: f"{_TYPE} extraData annotations",
        21: f"{_SIZED_TYPE} extraData annotations",
    },
    "DIEnumerator": {11: "name"},
    "DIFile": {11: "filename directory checksum source"},
    "DIGenericSubrange": {11: _BOUNDS},
    "DIGlobalVariable": {11: _GLOBAL, 14: f"{_GLOBAL} annotations"},
    "DIGlobalVariableExpression": {11: "var expr"},
    "DIImportedEntity": {11: "scope entity name file", 14: "scope entity name file elements"},
    "DILabel": {11: "scope name file"},
    "DILexicalBlock": {11: "file scope"},
    "DILexicalBlockFile": {11: "file scope"},
    "DILocalVariable": {11: "scope name file type", 14: "scope name file type annotations"},
    "DILocation": {11: "scope | inlinedAt"},
    "DIMacro": {11: "name value"},
    "DIMacroFile": {11: "file nodes"},
    "DIModule": {11: "file scope name configMacros includePath apinotes"},
    "DINamespace": {11: "- scope name"},
    "DIObjCProperty": {11: "name file setter getter type", 22: "name file getter setter type"},
    "DIStringType": {
        11: f"- - name {_LENGTH}",
        14: f"- - name {_LENGTH} stringLocationExpression",
        21: f"- - name - - {_LENGTH} stringLocationExpression",
    },
    "DISubprogram": {
        11: "file scope name linkageName type unit declaration retainedNodes"
        " | containingType templateParams thrownTypes annotations targetFuncName"
    },
    "DISubrange": {11: _BOUNDS},
    "DISubroutineType": {11: "- - - types", 21: "- - - - - types"},
    "DITemplateTypeParameter": {11: "name type"},
    "DITemplateValueParameter": {11: "name type value"},
    "GenericDINode": {11: "header"},
}


def entries(value: Metadata, release: int) -> tuple[Metadata, ...]:
    """The operands of a value that should be a list; none if it is no node."""
    return operands(value, release) if isinstance(value, Node) else ()


def operands(node: Node, release: int) -> tuple[Metadata, ...]:
    if not node.kind:
        return node.operands
    layouts = _LAYOUTS.get(node.kind, {release: ""})
    always, _, optional = layouts[max(n for n in layouts if n <= release)].partition("|")
    fields = dict(zip(node.labels, map(_as_metadata, node.operands), strict=True))
    tail = [fields.get(label) for label in optional.split()]
    while tail and tail[-1] is None:
        tail.pop()
    if isinstance(listed := fields.get("operands"), Node):
        tail += listed.operands
    return (*(fields.get(label) for label in always.split()), *tail)


def _as_metadata(field: Metadata) -> Metadata:
    if not isinstance(field, Word):
        return field
    return unescape(field.text[1:-1]) or None if field.text.startswith('"') else None
