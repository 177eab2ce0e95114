import click

from iroracle import Result
from iroracle.areas import named_findings
from iroracle.dialect import Dialect
from iroracle.extending.model import Extension
from iroracle.flags.prediction import predict
from iroracle.named_lists import NamedLists
from iroracle_builds.explaining.inputs import check_code
from iroracle_cli import options
from iroracle_cli.oracle_io import finish, read_inputs


@click.command("link")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@options.extended_dialect
@options.as_json
@click.option("-S", is_flag=True, expose_value=False, help="Ignored, as is `-o -`, for lit tests.")
@click.option("-o", type=click.Choice(["-"]), expose_value=False, hidden=True)
def command(
    files: tuple[str, ...],
    llvm: int,
    proposals: tuple[str, ...],
    extensions: tuple[Extension, ...],
    strict: bool,
    as_json: bool,
) -> None:
    """Predict the module flags and named metadata that llvm-link gives, and print them as IR.

    It links no code. Each FILE is text IR, bitcode, an object, archive or bundle that holds some,
    a folder, or an @response file; - is standard input.
    """
    dialect = Dialect(
        release=llvm, proposals=frozenset(proposals), strict=strict, extensions=extensions
    )
    inputs = read_inputs(files, dialect)
    flags = predict("link", [each.module for each in inputs], dialect)
    named = named_findings([NamedLists(each.name, each.named) for each in inputs], dialect)
    finish([Result(flags, *check_code(inputs, dialect), *named)], as_json=as_json, show_ir=True)
