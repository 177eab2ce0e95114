"""Finds the command, and turns expected failures into a message and exit status 2."""

import errno
from typing import Any

import click

from iroracle_cli import commands
from iroracle_cli.groups import PackageGroup
from iroracle_cli.output import Failure
from iroracle_grammar.errors import InputError
from iroracle_toolchains.toolchain import ToolchainError

INTERRUPTED = 130


class _Commands(PackageGroup):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (InputError, ToolchainError) as error:
            raise Failure(str(error)) from None
        except OSError as error:
            if error.errno == errno.EPIPE:
                raise
            place = f"{error.filename}: " if error.filename else ""
            raise Failure(f"{place}{error.strerror or error}") from None
        except KeyboardInterrupt:
            ctx.exit(INTERRUPTED)


@click.group(
    cls=_Commands,
    package=commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="iroracle")
def main() -> None:
    """LLVM IR's rules as an executable reference, and a harness that holds toolchains to them.

    \b
    To qualify a toolchain:       iroracle conformance --toolchain /opt/my-llvm
    To see what a change breaks:  iroracle fuzz --toolchain 22 --toolchain build/
    To check loop pragmas:        iroracle audit -- clang -O2 -c kernel.c
    To mend an LTO link:          iroracle explain -- LINK COMMAND

    Exit status: 0 all is well; 1 a rule is broken or something unexpected was found; 2 bad usage,
    an unreadable input or no such toolchain.
    """
