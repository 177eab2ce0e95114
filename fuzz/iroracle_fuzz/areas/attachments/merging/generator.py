"""Random code that passes have something to do with: it often repeats itself, or nearly."""

from itertools import count

from iroracle_fuzz.area import Pick
from iroracle_fuzz.areas.attachments.merging.statements import (
    CONDITIONS,
    OBJECT_BYTES,
    READ_ONLY,
    Address,
    Body,
    Kind,
    Statement,
    Use,
)
from iroracle_fuzz.areas.attachments.merging.tastes import ODD_TYPES, Taste

_USES: tuple[Use, ...] = ("use", "keep", "use", "keep", "drop", "test")
_BYTES = {"i16": 2, "i32": 4, "float": 4}
_WRITING = ("store", "rmw", "copy", "fill", "any")
_DEEPEST = 2


def size_of(it: Statement) -> int:
    return int(it.value) if it.kind in ("copy", "fill") else _BYTES.get(it.type, 8)


def is_writing(it: Statement) -> bool:
    return it.kind in _WRITING


def code(pick: Pick, taste: Taste) -> Body:
    generator = _Generator(pick, taste)
    return generator.moving() if taste.moves_slot else generator.body(pick((3, 2, 3, 4, 5)), 0)


class _Generator:
    def __init__(self, pick: Pick, taste: Taste) -> None:
        self._taste = taste
        self._pick = pick
        self._slots = count()
        self._bases = pick(taste.bases)
        self._earlier: list[Statement] = []

    def body(self, length: int, depth: int) -> Body:
        return tuple(self._statement(depth) for _ in range(length))

    def moving(self) -> Body:
        later, self._bases = self._bases, ("m",)
        before, self._bases, self._earlier = self.body(self._pick((1, 2)), _DEEPEST), later, []
        places = Address("n"), Address("m")
        copy = Statement("copy", next(self._slots), "i32", *places, str(OBJECT_BYTES))
        return *before, copy, *self.body(self._pick((1, 2, 3)), 1)

    def _statement(self, depth: int) -> Statement:
        pick = self._pick
        if depth < _DEEPEST and pick((False, False, depth == 0, False, True)):
            return self._compound(pick(self._taste.compound), depth + 1)
        is_echo = bool(self._earlier) and pick((True, False, True))
        made = (
            self._echo(pick(self._earlier)) if is_echo else self._simple(pick(self._taste.simple))
        )
        self._earlier.append(made)
        return made

    def _compound(self, kind: Kind, depth: int) -> Statement:
        pick, slot = self._pick, next(self._slots)
        body = self.body(pick((1, 1, 2, 3)), depth)
        otherwise: Body = ()
        if kind == "if":
            match pick(self._taste.other_arms):
                case "alike":
                    otherwise = tuple(self._again(each) for each in body)
                    at, aside = pick((0, len(body))), self._simple("aside")
                    body = (*body[:at], aside, *body[at:])
                case "own":
                    otherwise = self.body(pick((1, 2)), depth)
                case "exit":
                    otherwise = (self._compound("exit", _DEEPEST),)
        elif kind == "loop":
            at = pick(range(len(body) + 1))
            otherwise, body = body[:at], body[at:]
        condition = CONDITIONS[depth - 1] if pick((True, False)) else pick(CONDITIONS)
        return Statement(kind, slot, value=condition, body=body, otherwise=otherwise)

    def _again(self, it: Statement) -> Statement:
        """The same, with slots of its own."""
        slot = next(self._slots)
        body, otherwise = (tuple(map(self._again, each)) for each in (it.body, it.otherwise))
        return it._replace(slot=slot, body=body, otherwise=otherwise)

    def _echo(self, it: Statement) -> Statement:
        """The same statement, its neighbour in memory, or another access to the same place."""
        pick, it = self._pick, self._again(it)._replace(use=self._pick(_USES))
        match pick(self._taste.echoes):
            case "opposite" if it.kind in ("load", "store", "copy", "fill"):
                kind: Kind = "store" if it.kind == "load" else "load"
                it = it._replace(kind=kind, value=pick(("v", "kept", "0")))
            case "next" if it.kind in ("load", "store"):
                it = it._replace(at=it.at._replace(offset=it.at.offset + size_of(it)))
            case "retyped" if it.kind in ("load", "store"):
                it = it._replace(type=pick(("i32", *ODD_TYPES)))
            case "elsewhere" if it.kind == "copy":
                it = it._replace(at=self._address(), source=it.at)
            case "elsewhere" if it.kind != "pair":
                it = it._replace(at=self._address())
        return self._mended(it)

    def _simple(self, kind: Kind) -> Statement:
        pick, slot = self._pick, next(self._slots)
        it = Statement(kind, slot, at=self._address(), use=pick(_USES))
        match kind:
            case "load" | "store":
                it = it._replace(type=pick(self._taste.types), value=pick(("v", "kept", "0", "w")))
            case "copy" | "fill":
                it = it._replace(source=self._address(), value=pick(("8", "16", "4", "16")))
            case "pure" | "read" | "any":
                it = it._replace(type=pick(("i32", "i32", "float")))
            case "fdiv":
                it = it._replace(type="float", value=pick(("v", "kept", "w")))
            case "select":
                it = it._replace(type=pick(("i32", "float")), value=pick(CONDITIONS))
            case "pair":
                places = (Address(it.at.base, offset) for offset in (0, 4))
                it = it._replace(
                    body=tuple(Statement("load", next(self._slots), at=a) for a in places)
                )
        return self._mended(it)

    def _address(self) -> Address:
        pick = self._pick
        base, offset = pick(self._bases), pick(self._taste.offsets)
        others = [each for each in self._bases if each != base]
        if pick(self._taste.is_chosen) and others:
            return Address(base, offset, pick(others), pick((False, True)))
        return Address(base, offset)

    def _mended(self, it: Statement) -> Statement:
        """It stays inside its object, and writes neither a read-only one nor its own source."""

        def inside(at: Address) -> Address:
            size = size_of(it)
            return at._replace(offset=at.offset // size * size % OBJECT_BYTES)

        at, source = inside(it.at), inside(it.source) if it.kind == "copy" else Address("p")
        if is_writing(it) and READ_ONLY in at[::2]:
            at = Address("q", at.offset)
        if it.kind == "copy" and {*at[::2]} & {*source[::2]} - {""}:
            spare = {"m": "n", "n": "m"}.get(at.base, READ_ONLY) if not at.other else READ_ONLY
            source = Address(spare, source.offset)
        return it._replace(at=at, source=source)
