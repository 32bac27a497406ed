"""The `icl-verify` program."""

import importlib
import io
import pkgutil
import sys
from typing import Annotated

import typer

from certificates.command import BAD_INPUT, FAILED, UNDECIDED
from certificates.errors import InputError, Rejected
from certificates.logic.work import set_up_process
from verify import commands


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"icl-verify {version('icl-verify')}")
        raise typer.Exit


def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


def application() -> typer.Typer:
    app = typer.Typer(
        help="Prove, refute and certify the theory of in-context learning in transformers.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
    )
    app.callback()(_options)
    for module in pkgutil.iter_modules(commands.__path__):
        app.command(module.name)(importlib.import_module(f"verify.commands.{module.name}").command)
    return app


def main() -> None:
    set_up_process()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        application()(prog_name="icl-verify")
    except Rejected as error:
        print(f"rejected: {error}", file=sys.stderr)
        sys.exit(FAILED)
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(BAD_INPUT)
    except MemoryError:
        print("undecided: the work ran into the limit on this process's memory", file=sys.stderr)
        sys.exit(UNDECIDED)
