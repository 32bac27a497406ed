"""A whole statement in words and formulas, a line at a time."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack

from certificates.logic.definitions import Definition, Equation
from certificates.logic.notation import ONE, ZERO, nat, plus
from certificates.logic.obligations import Obligation
from certificates.logic.printing import Printer
from certificates.logic.statement import Statement
from certificates.logic.terms import REAL, VECTOR, Term, open_body, spine, substitute, variable
from certificates.networks.description import LAYER, Layers
from certificates.networks.meaning import SLOT, Pass, Reading

_ACTIVATIONS = {
    "relu": "the mean of relu(score)·value",
    "linear": "the mean of score·value",
    "softmax": "the sum of softmax(score)·value",
}
_MASKS = {
    "none": "all tokens {1}",
    "causal": "the tokens {1} up to its own",
    "context": "all tokens {1} but the last",
}


def statement_printer(statement: Statement, *, latex: bool = False) -> Printer:
    arrays = [entry.name for entry in statement.variables if entry.shape]
    printer = Printer(
        statement.names, arrays + [name for name in statement.names if "." in name.data], latex=latex
    )
    for definition in statement.definitions:
        printer.arrays |= {equation.name for equation in definition if printer.is_array(equation.body)}
    return printer


def obligation_text(statement: Statement, obligation: Obligation) -> str:
    return statement_printer(statement).text(obligation.bare.formula)


def statement_lines(statement: Statement, *, unshown: Sequence[str] = (), latex: bool = False) -> list[str]:
    printer = statement_printer(statement, latex=latex)
    indent = r"\quad " if latex else "  "
    naturals = {
        entry.name
        for entry in statement.variables
        if entry.name.sort == REAL and nat(entry.name) in statement.hypotheses
    }
    lines = []
    for is_data, opening in (
        (False, "For all {0}"),
        (True, "and all data {0}" if len(statement.data) < len(statement.variables) else "For all data {0}"),
    ):
        declared = [
            printer.text(nat(entry.name))
            if entry.name in naturals
            else printer.declaration(entry.name, entry.shape)
            for entry in statement.variables
            if entry.is_data == is_data
        ]
        lines += [printer.words(opening, (r",\; " if latex else ", ").join(declared))] * bool(declared)
    conclusions = [c for c in statement.conclusions if not _slot_is_itself(c)] or statement.conclusions
    sections = {
        "let": list(_lets(statement, printer, indent)),
        "if": [
            printer.text(h) for h in statement.hypotheses if not (h.op == "nat" and h.args[0] in naturals)
        ],
        "then": [printer.text(conclusion) for conclusion in conclusions],
    }
    for heading, rows in sections.items():
        if rows:
            lines += [printer.words(heading)] * bool(lines or heading != "then") + [
                indent + row for row in rows
            ]
    if unshown:
        lines.append(printer.words("Format 1 did not ask for the following, which is not shown"))
        lines += [] if latex else [indent + text for text in unshown]
    return lines


def _slot_is_itself(term: Term) -> bool:
    """A slot that a stage leaves alone keeps its name, so "unchanged" is t = t. The stage's own line says it."""
    while term.op in ("forall", "implies"):
        term = open_body(term.args[0]) if term.op == "forall" else term.args[1]
    return term.op == "eq" and term.args[0] is term.args[1] and "." in str(spine(term.args[0])[0].data)


def _lets(statement: Statement, printer: Printer, indent: str) -> Iterator[str]:
    shown: set[Definition] = set()
    for let in statement.lets:
        for definition in let.description.definitions if isinstance(let, Pass) else (let,):
            if definition not in shown:
                shown.add(definition)
                for equation in definition:
                    yield from _equation(equation, printer)
        if isinstance(let, Pass):
            yield from _pass(let, printer, indent)


def _equation(equation: Equation, printer: Printer) -> Iterator[str]:
    if equation.start is None:
        yield _defining(equation.name, equation.body, printer)
        return
    yield _defining(equation.name(0), equation.start, printer)
    with printer.binding(equation.body, "natural") as k:
        step = _defining(equation.name(k + 1), equation.body(k), printer)
        yield printer.words("{0} for {1}", step, printer.text(nat(k)))


def _defining(left: Term, right: Term, printer: Printer, pools: tuple[str, ...] = ()) -> str:
    if right.op != "lam" and not pools:
        head, arguments = spine(left)
        listed = ", ".join(map(printer.argument, arguments))
        brackets = "index" if head in printer.arrays else "call"
        defined = printer.symbol(brackets, printer.text(head), listed) if arguments else printer.text(head)
        return f"{defined} := {printer.text(right)}"
    with printer.binding(right, *pools[:1]) as name:
        return _defining(left(name), right(name), printer, pools[1:])


def _pass(run: Pass, printer: Printer, indent: str) -> Iterator[str]:
    description = run.description
    slots = ", ".join(f"{printer.name(slot)} ({printer.text(size)})" for slot, size in description.slots)
    opening = "{0} := the transformer {1} on {2}, with slots {3}"
    yield printer.words(
        opening,
        run.name,
        printer.words(description.sha256[:12]),
        _counted(run.tokens, "token", printer),
        slots,
    )
    for (equation,) in run.unrolled[0][: len(run.inputs)]:
        yield indent + _defining(equation.name, equation.body, printer, ("token", "coordinate"))
    for number, stage in enumerate(description.stages, 1):
        written = {slot for heads in stage.heads for slot, _ in heads.value}
        written |= {block.slot for units in stage.mlp for block in units.writes}
        kept = ", ".join(printer.name(slot) for slot in description.sizes if slot not in written)
        name = printer.name(f"{run.name}{number}")
        heading = "{0}, indexed by layer, token and coordinate: {1}" + "; unchanged slots: {2}" * bool(kept)
        yield indent + printer.words(heading, name, _counted(stage.repeat, "layer", printer), kept)
        yield from (indent * 2 + line for line in _weights(run, stage, name, printer))


def _counted(count: Term, noun: str, printer: Printer) -> str:
    return printer.words("{0} " + noun + "s" * (count is not ONE), printer.text(count))


def _weights(run: Pass, stage: Layers, stage_name: str, printer: Printer) -> Iterator[str]:
    """Each head by its score and what it adds, with h.w for the slot w as it enters the attention or the MLP."""
    sizes = run.description.sizes
    state = {slot: variable("%" + printer.name(f"h.{slot}"), SLOT) for slot in sizes}
    printer.arrays |= set(state.values())
    reading = Reading(sizes, state)
    with ExitStack() as scope:
        unnamed = variable("%", VECTOR)
        pools = ("token", "token", "natural", "natural", "coordinate")
        i, j, layer, copy, a = (scope.enter_context(printer.binding(unnamed, pool)) for pool in pools)

        def shown(term: Term) -> str:
            return printer.text(substitute(term, {LAYER: layer}))

        def added(slot: str, amount: Term) -> str:
            return f"{shown(state[slot](i, ZERO if sizes[slot] is ONE else a))} += {shown(amount)}"

        def label(noun: str, copies: Term, *terms: Term) -> str:
            text = (
                printer.words(noun) if copies is ONE else printer.words(noun + " {0}", shown(copy < copies))
            )
            per_layer = any(LAYER in term.free for term in terms)
            return printer.words("{0} of layer {1}", text, shown(layer)) if per_layer else text

        if stage.heads:
            rule = f"each head adds to token {{0}} {_ACTIVATIONS[stage.activation]} over {_MASKS[stage.mask]}"
            yield printer.words(rule + ", giving {2}" * bool(stage.mlp), shown(i), shown(j), f"{stage_name}'")
        for heads in stage.heads:
            m = ZERO if heads.copies is ONE else copy
            score = reading.score(heads, m, i, j)
            values = [
                (slot, reading.row(rows, m, j, ZERO if sizes[slot] is ONE else a))
                for slot, rows in heads.value
            ]
            name = label("head", heads.copies, score, *(value for _, value in values))
            written = "; ".join(added(slot, value) for slot, value in values)
            yield printer.words("{0}: score {1}, value {2}", name, shown(score), written)
        amounts: dict[str, list[Term]] = {}
        for units in stage.mlp:
            for block in units.writes:
                amount = reading.fed(units, block, i, ZERO if sizes[block.slot] is ONE else a)
                amounts.setdefault(block.slot, []).append(amount)
        if totals := {slot: plus(*parts) for slot, parts in amounts.items()}:
            written = printer.words(", and at once ").join(added(*pair) for pair in totals.items())
            yield printer.words("{0}: {1}", label("MLP", ONE, *totals.values()), written)
