from pathlib import Path
from typing import Annotated

import typer

from verify.files import write_atomically
from verify.terminal import JsonFlag, print_json, say

SHIPPED = Path(__file__).parents[1] / "examples"


def command(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A file that is there is kept.")] = Path(
        "examples"
    ),
    as_json: JsonFlag = False,
) -> None:
    """Write the table and the lemma files that the manual uses."""
    files: dict[str, list[str]] = {"written": [], "kept": []}
    for example in sorted(filter(Path.is_file, SHIPPED.iterdir())):
        copy = folder / example.name
        files["kept" if copy.exists() else "written"].append(str(copy))
        if not copy.exists():
            write_atomically(copy, example.read_bytes())
    if as_json:
        print_json(files)
    else:
        say("\n".join(f"{done:<8} {path}" for done, paths in files.items() for path in paths))
