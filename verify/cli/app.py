"""The ``hcverify`` command: arguments in, exit status out."""

import atexit
import gc
import io
import pkgutil
import sys
from importlib import import_module
from typing import Annotated

import typer

from verify import __version__, interrupts
from verify.cli import commands
from verify.cli.help import Command, Commands
from verify.cli.options import with_option_groups
from verify.errors import ON_COMMAND_LINE

app = typer.Typer(
    cls=Commands, add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None
)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"hcverify {__version__}")
        raise typer.Exit


@app.callback()
def hcverify(
    version: Annotated[bool, typer.Option("--version", callback=_print_version, help="Print the version.")] = False,
) -> None:
    """Prove things about hidden communities. Each answer comes with a proof that check verifies."""


for _module in pkgutil.iter_modules(commands.__path__):
    app.command(_module.name, cls=Command)(with_option_groups(import_module(f"{commands.__name__}.{_module.name}").run))


def main(arguments: list[str] | None = None) -> None:
    """Run the command line, and exit with the status that docs/commands.md lists."""
    atexit.register(gc.freeze)  # Collecting every module's objects on the way out takes a tenth of a small command.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    spelling = ON_COMMAND_LINE.set(True)
    try:
        with interrupts.immediate(interrupts.TERMINATING):
            app(arguments, prog_name="hcverify")
    except Exception as error:
        from verify.cli.console import failure, say

        status, message = failure(error)
        say(f"error: {message}")
        sys.exit(status)
    finally:
        ON_COMMAND_LINE.reset(spelling)
