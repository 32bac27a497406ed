from pathlib import Path
from typing import Annotated

import typer

from certificates.command import run
from verify.terminal import JsonFlag
from verify.upgrade import opened


def command(
    paths: Annotated[list[Path], typer.Argument(help="Certificates, or folders of them.")],
    show: Annotated[bool, typer.Option("--show", help="Print each checked statement.")] = False,
    jobs: Annotated[
        int | None, typer.Option(min=1, help="Processes to use (up to 4 for many files).")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """Re-check certificates with the standard-library checker. One of format 1 is upgraded first."""
    raise typer.Exit(run(paths, as_json=as_json, show=show, decide=opened, jobs=jobs))
