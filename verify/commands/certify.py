from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from certificates.command import FAILED, OK, UNDECIDED
from certificates.errors import InputError
from certificates.fields import Json
from certificates.reals import round_up
from verify.arguments import keyed
from verify.notation import short_number
from verify.terminal import JsonFlag, print_json, print_table, progress_bar, say, warn

if TYPE_CHECKING:
    from verify.certificate import Certificate

SHOWN_PREDICTIONS = 10
EXACT_PLACES = 12
FLOAT64_UNIT = Fraction(1, 2**53)
SYMBOLS = {
    "alpha": "α",
    "beta": "β",
    "lambda": "λ",
    "eps": "ε",
    "kappa": "κ",
    "B_x": "B_x",
    "B_y": "B_y",
    "B_w": "B_w",
}
FITTED = ("alpha", "beta", "B_x", "B_y", "B_w")
SHOWN_CHARACTERS = 20
READING = "Reading the table"


def _reading(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=help, rich_help_panel=READING)


def command(
    problem: Annotated[
        str,
        typer.Argument(metavar="PROBLEM", help="ridge, lasso, logistic, select, or your own FILE.py:NAME."),
    ],
    data: Annotated[
        Path,
        typer.Argument(
            metavar="DATA.csv", help="A header, then an example a row. Also .gz, .xlsx, .parquet, .npy."
        ),
    ],
    target: Annotated[str, typer.Option(metavar="COLUMN", help="The column to predict.")],
    penalty: Annotated[
        list[str] | None,
        typer.Option("--lambda", metavar="X", help="The penalty. For select, several: 0.01,0.1,1."),
    ] = None,
    eps: Annotated[
        str | None,
        typer.Option(
            metavar="X", help="The error allowed: in the target's units; for lasso, in the objective."
        ),
    ] = None,
    headroom: Annotated[
        bool, typer.Option(help="Widen the constants, so that the weights also serve tables like this one.")
    ] = True,
    like: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Certify the weights of this certificate on the table."),
    ] = None,
    constants: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="KEY=X", help="State a constant, like B_x=3, in place of the fitted one."
        ),
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the certificate here.")] = None,
    method: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="Ridge: printed, gd-optimal, chebyshev, newton-schulz. Lasso: printed, fista. "
            "Default: the shallowest.",
        ),
    ] = None,
    standardize: Annotated[
        bool, typer.Option("--standardize", help="Centre the target; centre and scale the features.")
    ] = False,
    query: Annotated[
        Path | None, typer.Option(metavar="Q.csv", help="Rows to predict. Default: the last row, held out.")
    ] = None,
    drop: Annotated[list[str] | None, _reading("COLUMN", "Leave out columns, like name,city.")] = None,
    decimal: Annotated[
        str | None, _reading("MARK", "The decimal mark, where the file leaves it open.")
    ] = None,
    above: Annotated[
        str | None, typer.Option(metavar="X", help="Logistic: the label is 1 where the target is above X.")
    ] = None,
    validation: Annotated[
        str | None,
        typer.Option(
            metavar="X", help="Select: the share or count of last rows to validate on. Default: 0.2."
        ),
    ] = None,
    gamma: Annotated[
        str | None, typer.Option(metavar="X", help="Select: the slack in validation loss. Default: eps.")
    ] = None,
    keep: Annotated[list[str] | None, _reading("COLUMN", "A feature that looks like row numbers.")] = None,
    skip_rows: Annotated[list[str] | None, _reading("ROWS", "Leave out these rows, like 2,9-11.")] = None,
    keep_rows: Annotated[list[str] | None, _reading("ROWS", "Data that look like totals.")] = None,
    skip_incomplete: Annotated[
        bool,
        typer.Option("--skip-incomplete", help="Leave out rows that lack a value.", rich_help_panel=READING),
    ] = False,
    positive: Annotated[str | None, _reading("LABEL", "Logistic: the one of two labels that is 1.")] = None,
    header: Annotated[str | None, _reading("ROW", "The header's row, or none.")] = None,
    sheet: Annotated[str | None, _reading("NAME", "The workbook's sheet.")] = None,
    encoding: Annotated[str | None, _reading("NAME", "Like cp1251, if not Unicode or Windows-1252.")] = None,
    query_header: Annotated[str | None, _reading("ROW", "As --header, for the queries.")] = None,
    query_sheet: Annotated[str | None, _reading("NAME", "As --sheet, for the queries.")] = None,
    query_decimal: Annotated[str | None, _reading("MARK", "As --decimal, for the queries.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Build the transformer that solves a problem on your table in context, and certify it."""
    from verify.construction.proofs import cached_proofs
    from verify.regression import certify

    if out:
        _check_destination(out, [data, query, like])
    with cached_proofs(), progress_bar("Enclosing the forward pass") as progress:
        certificate = certify(
            problem,
            data,
            target=target,
            penalty=penalty or None,
            eps=eps,
            constants=keyed(constants or ()),
            headroom=headroom,
            like=like,
            method=method,
            standardize=standardize,
            query=query,
            drop=drop or (),
            decimal=decimal,
            above=above,
            validation=validation,
            gamma=gamma,
            progress=progress,
            keep=keep or (),
            skip_rows=skip_rows or (),
            keep_rows=keep_rows or (),
            skip_incomplete=skip_incomplete,
            positive=positive,
            header=header,
            sheet=sheet,
            encoding=encoding,
            query_header=query_header,
            query_sheet=query_sheet,
            query_decimal=query_decimal,
        )
    if out:
        certificate.save(out)
    if as_json:
        print_json(_summary(certificate, out))
    else:
        _show(certificate, out)
    if caution := _about_floats(certificate.document):
        warn(caution)
    raise typer.Exit({"certified": OK, "unknown": UNDECIDED}.get(certificate.verdict, FAILED))


def _check_destination(out: Path, sources: list[Path | None]) -> None:
    if out.is_dir():
        raise InputError(f"{out} is a folder; --out takes the name of the certificate's file")
    if out.exists() and any(source and source.exists() and out.samefile(source) for source in sources):
        raise InputError(f"--out would overwrite the table {out}; choose another name")


def _summary(certificate: "Certificate", out: Path | None) -> Json:
    evidence = certificate.document["evidence"]
    summary = {
        key: value for key, value in certificate.document.items() if key not in ("evidence", "environment")
    }
    summary |= {key: evidence[key] for key in ("method", "parameters")}
    return summary | {"features": evidence["data"]["features"], "path": out and str(out)}


def _show(certificate: "Certificate", out: Path | None) -> None:
    evidence, result = certificate.document["evidence"], certificate.result
    data, parameters = evidence["data"], evidence["parameters"]
    sizes = (f"{len(data[part]):,} {part}" for part in ("training", "validation") if data[part])
    short = [
        key for key, value in parameters.items() if isinstance(value, str) and len(value) <= SHOWN_CHARACTERS
    ]
    shown_keys = (
        short if evidence["problem"] == "construction" else [key for key in FITTED if key in parameters]
    )
    rows = [
        ("rows", ", ".join(sizes)),
        ("features", ", ".join(data["features"])),
        ("constants", ", ".join(f"{SYMBOLS.get(key, key)} = {parameters[key]}" for key in shown_keys)),
        ("method", evidence["method"]),
        ("layers", f"{result['layers']:,}"),
        ("heads", f"{result['heads']:,}"),
        ("width", result["width"]),
    ]
    if "norm_bound" in result:
        rows.append(("parameter norm", f"≤ {short_number(result['norm_bound'])}"))
    if evidence["problem"] == "select":
        losses = zip(parameters["lambdas"], result["validation_losses"], strict=True)
        rows.append(("validation loss", ", ".join(f"{float(loss):.6g} at λ = {at}" for at, loss in losses)))
        rows.append(("selected λ", ", ".join(result["selected"])))
    predictions = [
        _value(lower, upper, certificate.finding.tolerances[0].required)
        for lower, upper in result["predictions"]
    ]
    more = len(predictions) - SHOWN_PREDICTIONS
    shown = ", ".join(predictions[:SHOWN_PREDICTIONS]) + (f", and {more:,} more" if more > 0 else "")
    rows.append((f"predicted {'log-odds' if evidence['problem'] == 'logistic' else data['target']}", shown))
    print_table(["", ""], [row for row in rows if row[1] != ""])
    say()
    checks = [*certificate.document["tolerances"], *certificate.document.get("float_runs", ())]
    print_table(
        ["quantity", "at most", "allowed", "met", "arithmetic"],
        (
            (
                c["quantity"],
                short_number(c["achieved"]),
                short_number(c["required"]),
                "yes" if c["met"] else "NO",
                c["arithmetic"],
            )
            for c in checks
        ),
    )
    say()
    if certificate.note:
        say(certificate.note)
    for remark in certificate.finding.remarks:
        say(remark)
    say(
        f"{certificate.verdict}: {out}"
        if out
        else f"{certificate.verdict} (--out FILE saves the certificate)"
    )


def _about_floats(document: Json) -> str:
    advice = "" if "scales" in document["evidence"]["data"] else " --standardize often helps."
    if runs := document.get("float_runs"):
        lost = "In float64 these weights lose ε. The certificate is about real arithmetic."
        return "" if runs[0]["met"] else lost + advice
    skipped = "The float64 run was skipped, since it would take long."
    values = document["evidence"]["parameters"]
    if document["evidence"]["problem"] != "ridge":
        return skipped
    alpha, beta, penalty, b_x, b_w, eps = (
        Fraction(values[key]) for key in ("alpha", "beta", "lambda", "B_x", "B_w", "eps")
    )
    kappa = (beta + penalty) / (alpha + penalty)
    if kappa * b_x * b_w * FLOAT64_UNIT <= eps:
        return skipped
    return f"{skipped} At κ = {short_number(str(kappa))}, float64 may well lose ε.{advice}"


def _value(lower: str, upper: str, eps: Fraction) -> str:
    """The middle, to two places past ε. Where the interval is wider than ε explains, its radius too."""
    radius = (Fraction(upper) - Fraction(lower)) / 2
    if eps > 0 and radius > 2 * eps:
        return f"{_value(lower, upper, radius)} ± {round_up(radius, 3):f}"
    places = 2 + len(str(int(1 / eps))) if eps > 0 else EXACT_PLACES
    middle = round((Fraction(lower) + Fraction(upper)) / 2 * 10**places)
    return f"{Decimal(f'{middle}e-{places}'):f}"
