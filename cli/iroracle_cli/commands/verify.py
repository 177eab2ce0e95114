import click

import iroracle
from iroracle.extending.model import Extension
from iroracle_cli import options
from iroracle_cli.oracle_io import finish, read_whole


@click.command("verify")
@click.argument("file")
@options.extended_dialect
@options.as_json
def command(
    file: str,
    llvm: int,
    proposals: tuple[str, ...],
    extensions: tuple[Extension, ...],
    strict: bool,
    as_json: bool,
) -> None:
    """Check a module against every rule that iroracle covers.

    It is not a whole IR verifier, and says nothing if all is well. FILE is anything that `link`
    takes, and each module in it is checked; - is standard input.
    """
    results, bitcode = [], set()
    for found in read_whole(file, llvm):
        source = iroracle.Source(found.origin.name, found.text("verify", llvm))
        results.append(
            iroracle.verify(
                source, llvm=llvm, proposals=proposals, strict=strict, extensions=extensions
            )
        )
        if found.origin.is_bitcode:
            bitcode.add(source.name)
    finish(results, as_json=as_json, show_ir=False, bitcode=bitcode)
