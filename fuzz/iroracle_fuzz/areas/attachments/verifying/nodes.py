"""Makes nodes that are valid, or nearly so, for each kind of attachment."""

from iroracle_fuzz.area import Pick
from iroracle_fuzz.areas.attachments.verifying.scenario import Definition, Operand

_NAMES = ('!"a"', '!"b"', '!"c"')
_LIMITS = (-128, -100, -2, -1, 0, 1, 2, 3, 5, 9, 100, 127)
_POWERS = (3, 3, 3, 0, 4, 12, 29, 30, 32, 33)
_ACCURACIES = ("float 2.5", "float 1.0", "float 0x36A0000000000000", "float 0x47EFFFFFE0000000")
_COMPONENTS = ('!"address"', '!"address_is_null"', '!"provenance"', '!"read_provenance"')
_WEIGHTS = {"br": 1, "call": 1, "callbr": 1, "switch": 3}


class Nodes:
    """Those of one module. A method gives the number of the node that it adds."""

    def __init__(self, pick: Pick) -> None:
        self._pick = pick
        self.definitions: list[Definition] = []
        self._is_new = pick((False, False, True))
        self._width = pick(("i64", "i64", "i64", "i32"))
        self._scalars: list[int] = []
        self._fields: dict[int, list[tuple[int, int]]] = {}
        """For each struct type, the type and offset of each field."""
        self._parents: dict[int, int] = {}

    def add(self, *operands: Operand, distinct: bool = False) -> int:
        self.definitions.append(Definition(operands, distinct))
        return len(self.definitions) - 1

    def of_kind(self, kind: str, instruction: str) -> int:
        pick = self._pick
        match kind:
            case "range" | "noalias.addrspace":
                return self._intervals(
                    "i8" if (kind, instruction) == ("range", "load-byte") else "i32"
                )
            case "align" | "dereferenceable" | "dereferenceable_or_null":
                return self.add(f"i64 {1 << pick(_POWERS)}")
            case "fpmath":
                return self.add(pick(_ACCURACIES))
            case "tbaa":
                return self.tag() if pick(range(6)) < 5 else self._scalar_tag()
            case "tbaa.struct":
                fields = [(f"i64 {4 * n}", "i64 4", self.tag()) for n in range(pick((1, 2, 0)))]
                return self.add(*(each for field in fields for each in field))
            case "alias.scope" | "noalias":
                domain = self._identified()
                return self.add(*[self._identified(domain) for _ in range(pick((1, 2, 0)))])
            case "prof":
                return self._profile(instruction)
            case "mmra":
                tags = [self.add(pick(_NAMES), pick(_NAMES)) for _ in range(pick((1, 2, 0)))]
                is_alone = pick((True, False))
                return tags[0] if tags and is_alone else self.add(*tags)
            case "captures":
                return self.add(*[pick(_COMPONENTS) for _ in range(pick((1, 2)))])
            case "callees":
                return self.add(*("i32 ()* @g", "i8* ()* @h")[: pick((1, 2))])
            case "nontemporal":
                return self.add("i32 1")
        return self.add()

    def entry(self, name: str) -> int:
        if name == "llvm.errno.tbaa":
            return self.tag()
        count = self._pick((1, 2, 0)) if name == "llvm.linker.options" else 1
        strings = [self._pick(_NAMES) for _ in range(count)]
        return self.add(*strings, distinct=self._pick(range(8)) == 7)

    def entry_count(self) -> int:
        name = self._pick(("function_entry_count", "synthetic_function_entry_count", "unknown"))
        return self.add(f'!"{name}"', '!"pass"' if name == "unknown" else "i64 7")

    def tag(self) -> int:
        """It follows a random path through types that the module's other tags share."""
        pick = self._pick
        base = access = self._type()
        offset = 0
        while access in self._fields and not (self._is_new and pick(range(4)) == 3):
            access, within = pick(self._fields[access])
            offset += within
        if pick(range(5)) == 4 and self._parents.get(access) in self._scalars:
            access = self._parents[access]
        rest = ["i64 4"] * self._is_new + pick(([], [], [], ["i64 1"], ["i64 0"]))
        return self.add(base, access, f"{self._width} {offset}", *rest)

    def _scalar_tag(self) -> int:
        parent = self.add('!"root"')
        return self.add(self._pick(_NAMES), parent, *self._pick(([], ["i64 0"], ["i64 1"])))

    def _type(self) -> int:
        pick = self._pick
        if not self._scalars:
            root = self.add('!"root"') if pick(range(6)) < 5 else self.add()
            for _ in range(pick((1, 2, 3))):
                self._scalars.append(self._scalar(pick([*self._scalars[::-1], root])))
            for _ in range(pick((0, 1, 2, 3))):
                self._struct(root)
        return pick([*self._scalars, *self._fields, *self._fields])

    def _scalar(self, parent: int) -> int:
        name = self._pick(_NAMES)
        if self._is_new:
            number = self.add(parent, self._pick(("i64 4", "i64 0")), name)
        else:
            number = self.add(name, parent, *self._pick(([f"{self._width} 0"], [])))
        self._parents[number] = parent
        return number

    def _struct(self, root: int) -> None:
        pick, offset, fields = self._pick, 0, []
        name = pick(_NAMES)
        operands: list[Operand] = [root, "i64 64", name] if self._is_new else [name]
        for _ in range(pick((2, 1, 3))):
            type = pick([*self._scalars, *self._fields])
            fields.append((type, offset))
            operands += [type, f"{self._width} {offset}", *["i64 4"] * self._is_new]
            offset += self._extent(type) * pick((1, 1, 1, 1, 2, 0))
        self._fields[self.add(*operands)] = fields

    def _extent(self, type: int) -> int:
        return max((at + self._extent(each) for each, at in self._fields.get(type, ())), default=4)

    def _intervals(self, type: str) -> int:
        pick = self._pick
        left = list(_LIMITS)
        limits = sorted(left.pop(pick(range(len(left)))) for _ in range(pick((2, 2, 4, 6, 8))))
        if pick(range(3)) == 2:
            limits.append(limits.pop(0))
        if pick(range(4)) == 3:
            limits[pick(range(len(limits)))] = pick(limits)
        return self.add(*(f"{type} {each}" for each in limits))

    def _identified(self, *domain: int) -> int:
        """A domain, or a scope of one."""
        pick = self._pick
        name: Operand = pick(_NAMES) if pick((False, True)) else len(self.definitions)
        return self.add(name, *domain, *_NAMES[: pick((0, 1))], distinct=pick((True, False)))

    def _profile(self, instruction: str) -> int:
        pick = self._pick
        match pick(("weights", "weights", "weights", "values", "unknown")):
            case "values":
                pairs = ["i64 123", "i64 9"] * pick((1, 2))
                return self.add('!"VP"', f"i32 {pick(range(3))}", "i64 9", *pairs)
            case "unknown":
                return self.add('!"unknown"', *_NAMES[: pick((1, 0))])
        count = pick((1, 2)) if instruction == "invoke" else _WEIGHTS.get(instruction, 2)
        origin = ['!"expected"'] * (pick(range(4)) == 3)
        return self.add('!"branch_weights"', *origin, *["i32 7"] * count)
