"""Terms as readable mathematics, in plain text or LaTeX. f[i] and f(i) both apply f, and indices start at 0.

Terms with the same plain text are equal, whatever 1/0 is. LaTeX is not hashed, and writes a/b/c as one fraction.
"""

import itertools
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from certificates.logic.marks import erased
from certificates.logic.notation import ONE, ZERO, both, iff, implies, index_bound, nat, split_guard
from certificates.logic.notions import NOTIONS
from certificates.logic.terms import (
    PROP,
    REAL,
    VECTOR,
    Sort,
    Term,
    as_term,
    close_body,
    make,
    open_body,
    spine,
    subterms,
    variable,
)
from certificates.logic.work import spend

BINDER, IMPLIES, OR, AND, RELATION, SUM, BIG, PRODUCT, POWER, ATOM = range(10)

_GREEK_NAMES = (
    "alpha beta gamma delta eps eta theta kappa lambda mu nu xi rho sigma tau phi psi "
    "Gamma Delta Theta Lambda Phi Psi Omega"
)
GREEK = dict(zip(_GREEK_NAMES.split(), "αβγδεηθκλμνξρστφψΓΔΘΛΦΨΩ", strict=True))

# op: (level of the result, level needed of the arguments, plain, LaTeX)
_FORMS = {
    "relu": (ATOM, BINDER, "relu({0})", r"\operatorname{relu}({0})"),
    "exp": (ATOM, BINDER, "exp({0})", r"\exp({0})"),
    "log": (ATOM, BINDER, "log({0})", r"\log({0})"),
    "sqrt": (ATOM, BINDER, "√({0})", r"\sqrt{{0}}"),
    "abs": (ATOM, BINDER, "|{0}|", r"\left|{0}\right|"),
    "ceil": (ATOM, BINDER, "⌈{0}⌉₊", r"\left\lceil {0}\right\rceil_{+}"),
    "max": (ATOM, IMPLIES, "max({0}, {1})", r"\max({0}, {1})"),
    "min": (ATOM, IMPLIES, "min({0}, {1})", r"\min({0}, {1})"),
    "indicator": (ATOM, BINDER, "𝟙[{0}]", r"\mathbf 1[{0}]"),
    "nat": (RELATION, SUM, "{0} ∈ ℕ", r"{0} \in \mathbb{N}"),
    "le": (RELATION, SUM, "{0} ≤ {1}", r"{0} \le {1}"),
    "lt": (RELATION, SUM, "{0} < {1}", "{0} < {1}"),
    "eq": (RELATION, SUM, "{0} = {1}", "{0} = {1}"),
    "ne": (RELATION, SUM, "{0} ≠ {1}", r"{0} \ne {1}"),
    "not": (RELATION, ATOM, "¬{0}", r"\neg {0}"),
    "implies": (IMPLIES, OR, "{0} ⟹ {1}", r"{0} \implies {1}"),
    "iff": (IMPLIES, OR, "{0} ⟺ {1}", r"{0} \iff {1}"),
    "pair": (ATOM, IMPLIES, "({0}, {1})", "({0}, {1})"),
    "first": (ATOM, BINDER, "first({0})", r"\operatorname{first}({0})"),
    "second": (ATOM, BINDER, "second({0})", r"\operatorname{second}({0})"),
    "counting": (ATOM, BINDER, "counting({0})", r"\operatorname{counting}({0})"),
    "weighted": (PRODUCT, ATOM, "{1}⊙{0}", r"{1} \odot {0}"),
    "push": (PRODUCT, ATOM, "{1}♯{0}", r"{1}_{\sharp} {0}"),
}
RESERVED = frozenset(("relu", "exp", "log", "max", "min", "first", "second", "counting", "true", "false"))

_SYMBOLS = {
    "group": ("({0})", r"\left({0}\right)"),
    "index": ("{0}[{1}]", "{0}[{1}]"),
    "call": ("{0}({1})", "{0}({1})"),
    "times": ("·", r"\,"),
    "times number": ("·", r" \cdot "),
    "over": ("{0}/{1}", r"\frac{{0}}{{1}}"),
    "pow": ("{0}^{1}", "{{0}}^{{1}}"),
    "square": ("{0}²", "{{0}}^2"),
    "minus": ("−", "-"),
    "and": (" ∧ ", r" \wedge "),
    "or": (" ∨ ", r" \vee "),
    "sum": ("Σ_{{0}<{1}} {2}", r"\sum_{{0}<{1}} {2}"),
    "dot": ("⟨{0}, {1}⟩_{2}", r"\langle {0}, {1} \rangle_{{2}}"),
    "norm": ("‖{0}‖²_{1}", r"\left\| {0} \right\|^2_{{1}}"),
    "integral": ("∫ {0} d{1}({2})", r"\int {0} \, \mathrm{d}{1}({2})"),
    "lam": ("{0} ↦ {1}", r"{0} \mapsto {1}"),
    "set": ("{{0} : {1}}", r"\left\{ {0} : {1} \right\}"),
    "forall": ("∀{0}: {1}", r"\forall {0}:\; {1}"),
    "exists": ("∃{0}: {1}", r"\exists {0}:\; {1}"),
    "in": ("{0} ∈ {1}", r"{0} \in {1}"),
    "real": ("ℝ", r"\mathbb{R}"),
    "prop": ("Prop", r"\mathrm{Prop}"),
    "vector": ("ℝ^ℝ", r"\mathbb{R}^{\mathbb{R}}"),
    "function": ("{0} → {1}", r"{0} \to {1}"),
    "product": ("{0} × {1}", r"{0} \times {1}"),
    "measure": ("Measure({0})", r"\mathrm{Measure}({0})"),
    "by": ("×", r" \times "),
}

# The letters for a bound variable, by its role or else by its sort.
_POOLS = {
    "token": "i j k m l n p q r s",
    "coordinate": "a b c e l m p q r s",
    "natural": "k n m l p q K M J I",
    "real": "s t r c b a tau sigma delta xi",
    "vector": "v u w x p q y g f h",
    "matrix": "U V W A B M P Q K G",
    "set": "S T A B U E",
    "function": "f g h F G phi psi Phi Psi Gamma",
    "measure": "mu nu rho P Q",
    "product": "z y x u v w",
    "prop": "p q P Q",
}


def _fill(template: str, parts: tuple[str, ...]) -> str:
    return re.sub(r"\{([0-9])\}", lambda match: parts[int(match[1])], template)


class Printer:
    def __init__(
        self, variables: Iterable[Term] = (), arrays: Iterable[Term] = (), *, latex: bool = False
    ) -> None:
        """Bound variables avoid the names of `variables`. `arrays` take square brackets."""
        self.latex = latex
        self.arrays = set(arrays)
        self._taken = {name.data for name in variables}

    def symbol(self, name: str, *parts: str) -> str:
        return _fill(_SYMBOLS[name][self.latex], parts)

    def words(self, template: str, *parts: str) -> str:
        """Fixed words around formulas."""
        if self.latex:
            pieces = re.split(r"(\{[0-9]\})", template)
            template = "".join(p if i % 2 or not p else rf"\text{{{p}}}" for i, p in enumerate(pieces))
        return _fill(template, parts)

    def name(self, name: str) -> str:
        if name[0] == "%":  # Made by `_vector`, and printed already.
            return name[1:]
        state, _, slot = name.rpartition(".")
        if state and slot:
            return f"{self.name(state)}.{self.name(slot)}"
        stem, _, suffix = name.partition("_")
        if not self.latex:
            return GREEK.get(stem, stem) + name[len(stem) :]
        if stem and suffix.isalnum():
            return rf"{self.name(stem)}_{{\mathrm{{{suffix}}}}}"
        if name in GREEK:
            return r"\varepsilon " if name == "eps" else f"\\{name} "
        return name if len(name) == 1 and name.isalpha() else r"\mathrm{" + name.replace("_", r"\_") + "}"

    def sort(self, sort: Sort, bare: tuple[str, ...] = ("product",)) -> str:
        """→ groups to the right, and binds less tightly than ×. The kinds in `bare` need no parentheses."""
        kind, *parts = ("vector",) if sort == VECTOR else sort
        last = () if kind == "product" else ("product", "function")
        first = ("product",) if kind == "function" else last
        text = self.symbol(kind, *map(self.sort, parts, (first, last)))
        return self.symbol("group", text) if len(parts) == 2 and kind not in bare else text

    def argument(self, name: Term) -> str:
        """A function's argument is real unless its sort is given."""
        return self.text(name) if name.sort == REAL else self.declaration(name)

    def declaration(self, name: Term, shape: tuple[Term, ...] = ()) -> str:
        sizes = self.symbol("by").join(self.text(size, ATOM) for size in shape)
        bare = self.latex or len(shape) == 1
        space = self.symbol("pow", self.symbol("real"), sizes if bare else self.symbol("group", sizes))
        return self.symbol("in", self.text(name), space if shape else self.sort(name.sort))

    @contextmanager
    def binding(self, function: Term, pool: str | None = None) -> Iterator[Term]:
        """A variable for the function's argument, with a name that is not in use."""
        sort = function.sort[1]
        if pool is None:
            pool = "coordinate" if self.is_array(function) else _sort_pool(sort)
        letters = _POOLS[pool].split()
        names = itertools.chain(letters, (f"{letters[0]}_{n}" for n in itertools.count(1)))
        taken = self._taken | {name.data for name in function.free}
        spend(len(taken) // 8)
        name = next(name for name in names if name not in taken)
        self._taken.add(name)
        try:
            yield variable(name, sort)
        finally:
            self._taken.remove(name)

    def is_array(self, function: Term) -> bool:
        """Whether its argument is used as the index of an array. This only chooses letters and brackets."""
        if function.sort[:2] != ("function", REAL):
            return False
        index = variable("%index")
        parts = list(subterms(function(index)))
        spend(len(parts) // 8)
        return any(spine(p)[0] in self.arrays for p in parts if p.op == "app" and p.args[1] is index)

    def text(self, term: Term, needed: int = BINDER) -> str:
        level, text = self._form(term)
        spend(1 + len(text) // 16)
        return text if level >= needed else self.symbol("group", text)

    def _form(self, term: Term) -> tuple[int, str]:
        term = _trimmed(erased(term))
        op, args = term.op, term.args
        if op == "not" and args[0].op == "eq":
            op, args = "ne", args[0].args
        if op == "and" and args and args[0].op == "implies" and term is iff(*args[0].args):
            op, args = "iff", args[0].args
        if op in _FORMS:
            level, needed, *templates = _FORMS[op]
            return level, _fill(templates[self.latex], tuple(self.text(arg, needed) for arg in args))
        match op:
            case "var":
                return ATOM, self.name(term.data)
            case "num" if term.data.denominator == 1 and term.data >= 0:
                return ATOM, str(term.data)
            case "num" | "mul" | "inv":
                negative, level, text = self._product(term)
                return (SUM, self.symbol("minus") + text) if negative else (level, text)
            case "add":
                return self._addition(term)
            case "pow" if args[1] is as_term(2):
                return POWER, self.symbol("square", self.text(args[0], ATOM))
            case "pow":
                exponent = self.text(args[1], BINDER if self.latex else ATOM)
                return POWER, self.symbol("pow", self.text(args[0], ATOM), exponent)
            case "and" | "or":
                return AND if op == "and" else OR, self._connected(op, args)
            case "app":
                head, arguments = spine(term)
                needed = IMPLIES if arguments[1:] else BINDER
                listed = ", ".join(self.text(argument, needed) for argument in arguments)
                return ATOM, self.symbol(
                    "index" if head in self.arrays else "call", self.text(head, ATOM), listed
                )
            case "notion":
                wording = NOTIONS[term.data].wording
                level = IMPLIES if term.sort == PROP else ATOM
                return level, self.words(wording, *(self.text(arg, SUM) for arg in args))
            case "sum":
                return self._sum(*args)
            case "integral":
                with self.binding(args[1], "product") as point:
                    measure = self.text(args[0], ATOM if args[0].op == "var" else ATOM + 1)
                    parts = self.text(args[1](point), BIG), measure, self.text(point)
                    return BIG, self.symbol("integral", *parts)
            case "lam":
                with self.binding(term) as name:
                    if term.sort[2] == PROP:
                        return ATOM, self.symbol("set", self.declaration(name), self.text(term(name)))
                    return BINDER, self.symbol("lam", self.argument(name), self.text(term(name)))
        return BINDER, self.symbol(op, *self._quantified(op, args[0]))

    def _connected(self, op: str, args: tuple[Term, ...]) -> str:
        """a ≤ b ∧ b < c is written a ≤ b < c."""
        text, previous = "", None
        for part in (part for arg in args for part in _flattened(op, arg)):
            ordering = op == "and" and part.op in ("le", "lt")
            if ordering and part.args[0] is previous:
                text += _fill(_FORMS[part.op][2:][self.latex], ("", self.text(part.args[1], SUM)))
            else:
                text += self.symbol(op) * bool(text) + self.text(part, RELATION)
            previous = part.args[1] if ordering else None
        return text or self.words("true" if op == "and" else "false")

    def _addition(self, term: Term) -> tuple[int, str]:
        text = ""
        for part in _flattened("add", term):
            if _is_zero(part):
                continue
            negative, _, unsigned = self._product(part)
            sign = self.symbol("minus") if negative else "+"
            text += f" {sign} {unsigned}" if text else (sign if negative else "") + unsigned
        return SUM, text or "0"

    def _product(self, term: Term) -> tuple[bool, int, str]:
        """The sign, and the level and text of the rest."""
        negative, above, below = False, [], []
        for factor in _flattened("mul", term):
            if factor.op == "num":
                negative ^= factor.data < 0
                above += [as_term(abs(factor.data.numerator))] * (abs(factor.data.numerator) != 1)
                below += [as_term(factor.data.denominator)] * (factor.data.denominator != 1)
            elif factor.op == "inv":
                below += [factor.args[0]] * (factor.args[0] is not ONE)
            else:
                above.append(factor)
        if not below:
            level = BIG if above and above[-1].op in ("sum", "integral") else PRODUCT
            return negative, level, self._factors(above, BIG)
        if self.latex:
            return (
                negative,
                PRODUCT,
                self.symbol(
                    "over", *(self._factors(p, BINDER if len(p) == 1 else BIG) for p in (above, below))
                ),
            )
        # One divisor at a time, since 1/a/b and 1/(a·b) may differ where a is 0.
        return (
            negative,
            PRODUCT,
            "/".join([self._factors(above, PRODUCT), *(self.text(b, POWER) for b in below)]),
        )

    def _factors(self, factors: list[Term], last_needs: int) -> str:
        text = ""
        for position, factor in enumerate(factors, 1):
            part = self.text(factor, last_needs if position == len(factors) else PRODUCT)
            text += self.symbol("times number" if part[0].isdigit() else "times") + part if text else part
        return text or "1"

    def _sum(self, size: Term, function: Term) -> tuple[int, str]:
        with self.binding(function, _index_pool(size)) as index:
            body, length = function(index), self.text(size, BINDER if self.latex else ATOM)
            factors = body.args if body.op == "mul" else body.args[:1] * 2 if body.op == "pow" else ()
            if len(factors) == 2 and (body.op == "mul" or body.args[1] is as_term(2)):
                first, second = (self._vector(factor, index) for factor in factors)
                if first is not None and second is not None:
                    if first is second:
                        return POWER, self.symbol("norm", self.text(first), length)
                    return POWER, self.symbol("dot", self.text(first), self.text(second), length)
            return BIG, self.symbol("sum", self.text(index), self.text(size), self.text(body, BIG))

    def _vector(self, entry: Term, index: Term) -> Term | None:
        """v, if the entry is v(index); sums and multiples of vectors likewise. For printing only."""
        if entry.op == "app" and entry.args[1] is index and index not in entry.args[0].free:
            return variable(f"%{self.text(entry.args[0], ATOM)}")
        varying = [arg for arg in entry.args if index in arg.free]
        if (entry.op == "add" and len(varying) == len(entry.args) > 0) or (
            entry.op == "mul" and len(varying) == 1
        ):
            parts = [self._vector(arg, index) if index in arg.free else arg for arg in entry.args]
            vectors = [part for part in parts if part is not None]
            return make(entry.op, *vectors) if len(vectors) == len(parts) else None
        return None

    def _quantified(self, op: str, function: Term) -> tuple[str, str]:
        """The variables of a run of like quantifiers, and its body."""
        probe = variable("%probe", function.sort[1])
        size = index_bound(split_guard(op, function(probe))[0], probe)
        natural = probe.sort == REAL and _without(nat(probe), op, function(probe)) is not None
        pool = _index_pool(size) if size is not None else "natural" if natural else None
        with self.binding(function, pool) as name:
            if size is not None:
                scope, body = f"{self.text(name)} < {self.text(size, SUM)}", function(name).args[1]
            elif natural and (rest := _without(nat(name), op, function(name))) is not None:
                scope, body = self.text(nat(name)), rest
            else:
                scope, body = self.declaration(name), function(name)
            if body.op != op:
                return scope, self.text(body)
            inner, text = self._quantified(op, body.args[0])
            return f"{scope}, {inner}", text


def _without(guard: Term, op: str, body: Term) -> Term | None:
    """A quantifier's body less one of its guards, which may stand behind further like quantifiers."""
    if body.op == op:
        rest = _without(guard, op, open_body(body.args[0]))
        return None if rest is None else make(op, close_body(body.args[0].sort[1], rest))
    if op == "forall" and body.op != "implies":
        return None
    guards = list(_flattened("and", body if op == "exists" else body.args[0]))
    if guard not in guards:
        return None
    guards.remove(guard)
    return both(*guards) if op == "exists" else implies(*guards, body.args[1])


def _sort_pool(sort: Sort) -> str:
    if sort[0] == "function" and sort[2] == PROP:
        return "set"
    return "vector" if sort == VECTOR else "matrix" if sort == ("function", REAL, VECTOR) else str(sort[0])


def _index_pool(size: Term) -> str:
    return "coordinate" if size.op == "var" and size.data[0] in "dD" else "token"


def _is_zero(term: Term) -> bool:
    """0, −0 or 0·n. A longer product with a factor 0 is shown, since it may be the point."""
    return term is ZERO or (term.op == "mul" and ZERO in term.args and term.depth == 2)


def _trimmed(term: Term) -> Term:
    """n, from n + 0."""
    while term.op == "add" and len(rest := [arg for arg in term.args if not _is_zero(arg)]) == 1:
        term = rest[0]
    return term


def _flattened(op: str, term: Term) -> Iterator[Term]:
    spend()
    term = _trimmed(term)
    if term.op == op:
        for arg in term.args:
            yield from _flattened(op, arg)
    else:
        yield term
