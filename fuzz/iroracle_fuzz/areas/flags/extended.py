"""The area of flags for a campaign with extensions. A campaign without any never comes here."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from iroracle.dialect import Dialect
from iroracle.extending.model import Values
from iroracle.extending.samples import behaviors_for, valid_values
from iroracle_fuzz.area import Area, Candidate, Pick, Signature
from iroracle_fuzz.areas.flags import vocabulary as words
from iroracle_fuzz.areas.flags.generator import flags_for, generate, plain_themes
from iroracle_fuzz.areas.flags.known import is_predicted
from iroracle_fuzz.areas.flags.observer import FlagObserver
from iroracle_fuzz.areas.flags.packing import pack
from iroracle_fuzz.areas.flags.scenario import Kind, Operands, Scenario, Sketch, Value, sources
from iroracle_fuzz.areas.flags.vocabulary import Theme
from iroracle_fuzz.observing import Found
from iroracle_fuzz.runner import Runner
from iroracle_grammar.printer import inline
from iroracle_grammar.values import Metadata, Node

_KIND_WEIGHTS: dict[Kind, int] = {"link": 80, "verify": 19, "laws": 1}
_KINDS = tuple(kind for kind, weight in _KIND_WEIGHTS.items() for _ in range(weight))
_MODULE_COUNTS = (2, 2, 2, 3, 3, 3, 4, 5)
_MORE_INTEGERS = tuple(f"i32 {each}" for each in (5, 7, 8, 9, 12, 100, 2**16, 2**30))
_WIDE_INTEGERS = tuple(f"i64 {each}" for each in (1, 2, 3, 0, 2**32, 2**32 + 1, 2**62))
_OF_EACH_TYPE: dict[type, Value] = {int: "i32 1", str: '!"a"', list: ('!"a"',), float: "float 1.0"}
_SELDOM = (*[False] * 7, True)


def _spelt(value: Metadata) -> Value:
    return tuple(map(_spelt, value.operands)) if isinstance(value, Node) else inline(value)


def _pool(values: Values) -> tuple[Value, ...]:
    return (*map(_spelt, values.samples), *_MORE_INTEGERS * _is_any_integer(values))


def _is_any_integer(values: Values) -> bool:
    return values.type is int and not values.are_all


def _wrong(values: Values) -> tuple[Value, ...]:
    return tuple(value for kind, value in _OF_EACH_TYPE.items() if kind is not values.type)


class _Additions:
    """The behaviours and keys of the extensions, spelt as in a scenario."""

    def __init__(self, dialect: Dialect) -> None:
        self.behaviors = {f"i32 {n}": each for n, each in dialect.added_behaviors.items()}
        self.keys = {inline(k.name): k for each in dialect.extensions for k in each.keys}
        self._key_themes = [
            Theme(name, (f"i32 {behavior}",), (*map(_spelt, valid * 8), *_pool(key.values)))
            for name, key in self.keys.items()
            for behavior in (*key.behaviors * 4, *behaviors_for(key, dialect))
            for valid in [valid_values(key, behavior, dialect)]
        ]
        self._values: dict[Value, set[Value]] = {
            name: {*_pool(each.values), *_wrong(each.values)}
            | {*_WIDE_INTEGERS * _is_any_integer(each.values)}
            for name, each in (self.behaviors | self.keys).items()
        }
        for name, (behavior,), values in self._key_themes:
            self._values[name].update(values)
            if behavior in self.behaviors and not self.behaviors[behavior].values.are_all:
                self._values[behavior].update(values)

    def generate(self, pick: Pick) -> Scenario:
        if not self._values or pick((False, True)):
            return generate(pick)
        kind, themes = pick(_KINDS), self.themes(pick)
        if self._key_themes and (not self.behaviors or pick((False, False, True))):
            themes[-1] = pick(self._key_themes)
        if pick(_SELDOM) or kind == "verify":
            key, behaviors, _ = themes[-1]
            if own := self.keys.get(key) or self.behaviors.get(behaviors[0]):
                themes[-1] = Theme(key, behaviors, (*_wrong(own.values), *_pool(own.values)[:9]))
        count = 1 if kind == "verify" else pick(_MODULE_COUNTS)
        flags = (None if pick(range(24)) == 23 else flags_for(pick, themes) for _ in range(count))
        return Scenario(kind, tuple(map(Sketch, flags)))

    def themes(self, pick: Pick) -> list[Theme]:
        """Plain keys, of which the last and some others have an added behaviour."""
        themes = plain_themes(pick)[: pick((1, 1, 2, 3))]
        for position, theme in enumerate(themes if self.behaviors else ()):
            if position == len(themes) - 1 or pick((False, True)):
                themes[position] = self._theme(pick, theme.key)
        return themes

    def _theme(self, pick: Pick, key: str) -> Theme:
        own = pick(list(self.behaviors))
        values = self.behaviors[own].values
        pool = _WIDE_INTEGERS if _is_any_integer(values) and pick(_SELDOM) else _pool(values)
        other = pick((*words.BEHAVIORS, words.OVERRIDE, *self.behaviors)) if pick(_SELDOM) else own
        # Few values, so that they often meet their equals.
        return Theme(key, (own, own, other), tuple(pick(pool) for _ in range(pick((2, 3, 9)))))

    def flags_in(self, scenario: Scenario) -> Iterator[tuple[Value, Operands]]:
        """Each added behaviour or key, with a flag that has it."""
        for flag in (flag for module in scenario.modules for flag in module.flags or ()):
            names = flag[:2] if flag[:1] != (words.REQUIRE,) else ()
            yield from ((name, flag) for name in names if name in self._values)

    def can_answer(self, scenario: Scenario) -> bool:
        """A function is given only values that it is ready for, and no integers of two widths,
        since it cannot say which width is left."""
        widths: dict[Value, str] = {}
        for name, flag in self.flags_in(scenario):
            if len(flag) != 3 or flag[2] not in self._values[name]:
                return False
            width = flag[2][:3] if isinstance(flag[2], str) and flag[2][0] == "i" else None
            if width and widths.setdefault(flag[1], width) != width:
                return False
        return True

    def smaller(self, area: Area[Scenario], scenario: Scenario) -> Iterator[Scenario]:
        """The stock cuts, and then one of the first few values in the place of a later one."""
        yield from area.smaller(scenario)
        for name, flag in self.flags_in(scenario):
            pool = _pool((self.behaviors | self.keys)[str(name)].values)
            for value in pool[: pool.index(flag[2]) if flag[2] in pool else 0][:4]:
                simpler = {flag: (*flag[:2], value)}
                modules = (
                    each._replace(flags=each.flags and tuple(simpler.get(f, f) for f in each.flags))
                    for each in scenario.modules
                )
                yield scenario._replace(modules=tuple(modules))


class _Observer(FlagObserver):
    def __init__(self, area: Area[Scenario], runners: Sequence[Runner], strict: bool) -> None:
        super().__init__(area, runners, strict)
        self._added = _Additions(runners[0].dialect)

    def predict(self, scenario: Scenario) -> Candidate[Scenario] | None:
        if not self._added.can_answer(scenario) or not (candidate := super().predict(scenario)):
            return None
        # An extension does not say where its checks come among the verifier's others.
        has_several = any(said.count("error: ") > 1 for _, _, said in candidate.expected[1])
        is_checked = any(rule.extension and ".verify." in rule.id for rule in candidate.reached)
        return None if has_several and is_checked else candidate

    def check(
        self, candidates: Sequence[Candidate[Scenario]], *, programs: bool
    ) -> Found[Scenario]:
        """A law that the extension itself breaks is for `laws` to show. The toolchain is right."""
        dialects = {runner.name: runner.dialect for runner in self.runners}
        for signature, scenario in super().check(candidates, programs=programs):
            kind, toolchain, law, known = signature
            is_law = kind == "law" and not known
            if not (is_law and is_predicted(law, sources(scenario), dialects[toolchain])):
                yield signature, scenario

    def named(self, signature: Signature, scenario: Scenario) -> Signature:
        added, candidate = self._added.behaviors | self._added.keys, self.predict(scenario)
        ids = {added[str(name)].rule for name, _ in self._added.flags_in(scenario)}
        ids |= {rule.id for rule in (candidate.reached if candidate else ()) if rule.extension}
        unnamed = sorted(id for id in ids if id not in signature.cause)
        if signature.known or not unnamed:
            return signature
        return signature._replace(cause=f"{signature.cause}, under {', '.join(unnamed)}")


def extended(area: Area[Scenario], dialect: Dialect) -> Area[Scenario]:
    added = _Additions(dialect)
    return replace(
        area,
        generate=added.generate,
        smaller=partial(added.smaller, area),
        pack=partial(pack, themes_of=added.themes),
        observer=_Observer,
    )
