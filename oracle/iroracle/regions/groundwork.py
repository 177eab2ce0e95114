"""Visits the tokens and bundles, whose rules real verifiers enforce without the proposal."""

from collections import Counter

from iroracle.checking import Offset
from iroracle.regions import points
from iroracle.regions.body import Body, Site
from iroracle.regions.points import MarkerUse, Tagged
from iroracle.regions.vocabulary import role_of
from iroracle.run import Run
from iroracle_grammar.module import Module
from iroracle_grammar.names import Mention
from iroracle_grammar.operations import Operation


def check_globals(run: Run, module: Module) -> None:
    types = module.types
    for symbol, span in types.spans.items():
        if types.may_be_in(span, "token") and (body := types.body(symbol)):
            run.check(Offset(module, span.start), points.on_operation, Operation.of("type", [body]))
    for each in module.globals.values():
        place = Offset(module, each.start)
        if types.may_be_in(each.header, "token", "metadata"):
            head = each.unchecked_operation
            if run.check(place, points.on_operation, head) and each.kind == "function":
                run.check(place, points.on_signature, each.name, head, run.release)
        if each.is_definition:
            _check_mention(run, place, each.mention, "define")
        for mention in module.index.mentions("@", each.mention.end, each.header.end):
            _check_mention(run, place, mention, "address")


def check_body(run: Run, body: Body) -> None:
    for site in body.sites:
        instruction = site.instruction
        if not instruction.is_record and body.module.types.may_be_in(instruction.span, "token"):
            run.check(site.place, points.on_operation, instruction.unchecked_operation)
        markers = (each for each in instruction.mentions("@") if role_of(each.name))
        for position, mention in enumerate(markers):
            how = instruction.opcode if site.role and not position else "address"
            _check_mention(run, site.place, mention, how)
        if site.call:
            _check_call(run, site, site.call)


def _check_mention(run: Run, place: Offset, mention: Mention, how: str) -> None:
    if role_of(mention.name):
        use = MarkerUse(mention.name, how, mention.symbol in place.module.globals)
        run.check(place, points.mentioning_marker, use, run.release)


def _check_call(run: Run, site: Site, call: Operation) -> None:
    place, bundles, seen = site.place, site.instruction.bundles, Counter[str]()
    if call.callee.kind == "local":
        run.check(place, points.on_signature, None, call, run.release)
    run.check(place, points.calling, site)
    for tag, operands in bundles:
        run.check(place, points.on_bundle(tag), Tagged(tag, operands, site, seen[tag]), run.release)
        seen[tag] += 1
    arguments = [each for each in call.arguments if site.role or each.type.kind == "token"]
    for operand in (*arguments, *(each for bundle in bundles for each in bundle.operands)):
        run.check(place, points.using, operand, site)
