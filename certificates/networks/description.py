"""The one description of a transformer's weights: block matrices over named slots, with symbolic sizes.

`meaning` turns it into the terms that proofs are about, and `instantiation` into the matrices that run.
A term in it may use the description's parameters and definitions, and where it makes sense the variables
LAYER (counted from 0 within a stage), COPY, ROW and COLUMN.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, is_dataclass
from functools import cached_property
from typing import Any, cast, get_args

from certificates.errors import InputError, LimitError
from certificates.fields import Field, Json, digest
from certificates.logic.definitions import Definition, check_definitions, definition_json, read_definition
from certificates.logic.encoding import NAME, TermTable, earlier, read_terms
from certificates.logic.normal import normal
from certificates.logic.terms import REAL, Term, variable
from certificates.logic.work import spend
from certificates.networks.weights import Activation, Mask

MAX_SLOTS = 200

LAYER, COPY, ROW, COLUMN = INDICES = tuple(map(variable, ("_layer", "_copy", "_row", "_column")))


@dataclass(frozen=True)
class Block:
    """The part of a matrix that reads or writes one slot. A diagonal block is zero where ROW ≠ COLUMN."""

    slot: str
    entry: Term
    diagonal: bool


@dataclass(frozen=True)
class Rows:
    """`size` rows of a matrix that acts on a token: the sum of the blocks, each applied to its slot."""

    size: Term
    blocks: tuple[Block, ...]


@dataclass(frozen=True)
class Heads:
    """`copies` heads. Q and K stack their rows alike; V has rows for each slot that it writes."""

    copies: Term
    query: tuple[Rows, ...]
    key: tuple[Rows, ...]
    value: tuple[tuple[str, Rows], ...]


@dataclass(frozen=True)
class Hidden:
    """`copies` groups of hidden units of a residual MLP: rows of W₁, and the blocks of W₂ that they feed."""

    copies: Term
    reads: Rows
    writes: tuple[Block, ...]


@dataclass(frozen=True)
class Layers:
    """A stage: `repeat` layers, each of attention and then an MLP."""

    repeat: Term
    activation: Activation
    mask: Mask
    heads: tuple[Heads, ...]
    mlp: tuple[Hidden, ...]


@dataclass(frozen=True)
class Description:
    slots: tuple[tuple[str, Term], ...]
    definitions: tuple[Definition, ...]
    stages: tuple[Layers, ...]

    def __post_init__(self) -> None:
        if len(self.slots) > MAX_SLOTS:
            raise LimitError(f"the token is past the limit of {MAX_SLOTS} slots")
        if len(self.sizes) != len(self.slots) or not all(map(_is_slot_name, self.sizes)):
            raise InputError("slots need distinct names of letters, digits and underscores")
        if not check_definitions(self.definitions).isdisjoint(INDICES) or self.defined & set(INDICES):
            raise InputError("a definition may not use the index of a layer, copy, row or column")
        for term, allowed in self._terms():
            spend()
            if term.sort != REAL or not term.free & set(INDICES) <= set(allowed):
                raise InputError("a size or entry is not a number, or uses an index that it does not have")
        # The hash spells bound variables so, and would not tell them from these.
        if any(name.data[0] == "_" for name in (*self.parameters.values(), *self.defined)):
            raise InputError("a name in the weights may not begin with _")

    @cached_property
    def sizes(self) -> dict[str, Term]:
        return dict(self.slots)

    @cached_property
    def defined(self) -> set[Term]:
        return {equation.name for definition in self.definitions for equation in definition}

    @cached_property
    def parameters(self) -> dict[str, Term]:
        used = check_definitions(self.definitions).union(*(term.free for term, _ in self._terms()))
        names = used - self.defined - set(INDICES)
        if len({name.data for name in names | self.defined}) != len(names | self.defined):
            raise InputError("two variables of the weights share a name")
        return {name.data: name for name in sorted(names, key=lambda name: name.data)}

    @cached_property
    def sha256(self) -> str:
        return digest(self.to_json())

    def changed(self, change: Callable[[Term], Term]) -> "Description":
        def walk(part: Any) -> Any:
            if isinstance(part, tuple):
                return tuple(map(walk, part))
            if is_dataclass(part):
                return type(part)(*map(walk, vars(part).values()))  # type: ignore[misc]
            return change(part) if isinstance(part, Term) else part

        return Description(walk(self.slots), walk(self.definitions), walk(self.stages))

    def blocks(self, stage: Layers) -> Iterator[tuple[Block, Term, Term, Term]]:
        """Each block of a stage, with its numbers of copies, rows and columns."""
        for heads in stage.heads:
            for rows in (*heads.query, *heads.key, *(rows for _, rows in heads.value)):
                yield from ((block, heads.copies, rows.size, self.sizes[block.slot]) for block in rows.blocks)
        for units in stage.mlp:
            hidden = units.reads.size
            yield from ((block, units.copies, hidden, self.sizes[block.slot]) for block in units.reads.blocks)
            yield from ((block, units.copies, self.sizes[block.slot], hidden) for block in units.writes)

    def _terms(self) -> Iterator[tuple[Term, tuple[Term, ...]]]:
        """Each term with the indices that it may use. Shapes are checked on the way."""
        yield from ((size, ()) for size in self.sizes.values())
        for stage in self.stages:
            yield stage.repeat, ()
            for heads in stage.heads:
                yield heads.copies, ()
                if [normal(rows.size) for rows in heads.query] != [normal(rows.size) for rows in heads.key]:
                    raise InputError("a head's query and key have different shapes")
                for slot, rows in heads.value:
                    self._fits(slot, rows.size)
                for rows in (*heads.query, *heads.key, *(rows for _, rows in heads.value)):
                    yield from self._block_terms(rows.size, rows.blocks)
            for units in stage.mlp:
                yield units.copies, ()
                yield from self._block_terms(units.reads.size, units.reads.blocks + units.writes)

    def _block_terms(self, size: Term, blocks: tuple[Block, ...]) -> Iterator[tuple[Term, tuple[Term, ...]]]:
        yield size, ()
        for block in blocks:
            self._fits(block.slot, size if block.diagonal else None)
            yield block.entry, INDICES

    def _fits(self, slot: str, size: Term | None) -> None:
        if slot not in self.sizes:
            raise InputError(f"there is no slot {slot[:80]!r}; the slots are {', '.join(self.sizes)}")
        if size is not None and normal(size) is not normal(self.sizes[slot]):
            raise InputError(f"a block's size is not that of the slot {slot}")

    def to_json(self) -> Json:
        table = TermTable()

        def write(part: Json) -> Json:
            if isinstance(part, Term):
                return table.add(part)
            if isinstance(part, tuple):
                return [write(element) for element in part]
            return part if isinstance(part, str | bool) else {key: write(v) for key, v in vars(part).items()}

        return {
            "slots": write(self.slots),
            "definitions": [definition_json(definition, table) for definition in self.definitions],
            "stages": write(self.stages),
            "terms": table.rows,
        }


def _is_slot_name(name: str) -> bool:
    return bool(NAME.fullmatch(name)) and name.isidentifier() and name[0] != "_" and len(name) <= 32


def read_description(field: Field, *, marks: bool = False) -> Description:
    field.only("slots", "definitions", "stages", "terms")
    terms = read_terms(field["terms"], marks=marks)

    def block(part: Field) -> Block:
        part.only("slot", "entry", "diagonal")
        return Block(part["slot"].text(), earlier(terms, part["entry"]), part["diagonal"].flag())

    def rows(part: Field) -> Rows:
        part.only("size", "blocks")
        return Rows(earlier(terms, part["size"]), tuple(map(block, part["blocks"].elements())))

    def heads(part: Field) -> Heads:
        part.only("copies", "query", "key", "value")
        query, key = (tuple(map(rows, part[matrix].elements())) for matrix in ("query", "key"))
        value = tuple((slot.text(), rows(entry)) for slot, entry in _pairs(part["value"]))
        return Heads(earlier(terms, part["copies"]), query, key, value)

    def units(part: Field) -> Hidden:
        part.only("copies", "reads", "writes")
        writes = tuple(map(block, part["writes"].elements()))
        return Hidden(earlier(terms, part["copies"]), rows(part["reads"]), writes)

    def stage(part: Field) -> Layers:
        part.only("repeat", "activation", "mask", "heads", "mlp")
        return Layers(
            earlier(terms, part["repeat"]),
            cast(Activation, part["activation"].choice(get_args(Activation))),
            cast(Mask, part["mask"].choice(get_args(Mask))),
            tuple(map(heads, part["heads"].elements())),
            tuple(map(units, part["mlp"].elements())),
        )

    with field.blamed():
        return Description(
            tuple((name.text(), earlier(terms, size)) for name, size in _pairs(field["slots"])),
            tuple(read_definition(definition, terms) for definition in field["definitions"].elements()),
            tuple(map(stage, field["stages"].elements())),
        )


def _pairs(field: Field) -> list[list[Field]]:
    return [pair.elements(2) for pair in field.elements()]
