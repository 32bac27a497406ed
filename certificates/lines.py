"""Breaking text into lines. A formula comes with BREAK where a line may end, and OPEN and CLOSE around its parts.

A line that continues another has an odd indent in plain text, and a \\qquad in LaTeX.
"""

import re
import textwrap
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from certificates.logic.work import spend

BREAK, OPEN, CLOSE = "¦", "⟦", "⟧"

WIDTH = 112
"""So that a line stays within 120 characters where a command indents it."""
LATEX_WIDTH = 84
"""The glyphs that fit across a page."""
_INDENT, _CONTINUED = r"\quad ", r"\qquad "
_MOST_LEVELS = 6

_UNMARKED = str.maketrans("", "", BREAK + OPEN + CLOSE)
_UNSEEN = re.compile(r"\\(?:math[a-z]+|text|operatorname|left|right|big[lr]|frac|,)|[{}^_]")
_COMMAND = re.compile(r"\\[A-Za-z]+|\\.")
_CONTINUATION = re.compile(r"(  )+ (?! )|(\\quad )*(\\qquad )+")
_TEX_GROUPS = re.compile(r"(?P<opens>(?<!\\)\{|\\left\b)|(?<!\\)\}|\\right\b")


def flat(text: str) -> str:
    """On one line."""
    return text.translate(_UNMARKED)


def glyphs(latex: str) -> int:
    """Roughly how wide it is once typeset."""
    return len(_COMMAND.sub("x", _UNSEEN.sub("", flat(latex))))


def wrapped(prose: str, indent: str = "") -> str:
    """With each of its lines broken at spaces."""
    spend(len(prose) // 16)
    wrapper = textwrap.TextWrapper(WIDTH, indent, indent + "   ", break_on_hyphens=False)
    return "\n".join(map(wrapper.fill, prose.split("\n")))


@dataclass
class _Piece:
    text: str
    width: int
    depth: int
    """How many parts of the formula a break before this piece would cut."""


def _pieces(text: str, latex: bool) -> Iterator[_Piece]:
    depth, groups, pending, pending_depth = 0, 0, "", 0
    for part in text.split(BREAK):
        spend()
        pending += flat(part)
        depth += part.count(OPEN) - part.count(CLOSE)
        if latex:
            groups += sum(1 if found["opens"] else -1 for found in _TEX_GROUPS.finditer(part))
        if groups:  # TeX cannot end a row inside a group.
            continue
        if latex:
            yield _Piece(pending, glyphs(pending), pending_depth)
        else:
            room = WIDTH - 4 * _MOST_LEVELS
            for start in range(0, len(pending), room):
                yield _Piece(bit := pending[start : start + room], len(bit), pending_depth)
        pending, pending_depth = "", depth


def fitted(text: str, indent: int = 0, *, latex: bool = False) -> list[str]:
    """Each line ends at the outermost break that leaves it a fair length. A deeper break is indented further."""
    pieces, lines = list(_pieces(text, latex)), list[str]()
    start, cut = 0, list[int]()
    while start < len(pieces):
        levels = min(len(cut), _MOST_LEVELS)
        margin = 2 * (indent + levels) + bool(cut)
        end = _line_end(pieces, start, (LATEX_WIDTH if latex else WIDTH) - margin)
        line = "".join(piece.text for piece in pieces[start:end]).strip(" ")
        if latex:
            lines.append(folded(_INDENT * indent + _CONTINUED * min(levels, 2) + line))
        else:
            lines.append(" " * margin + line)
        if end < len(pieces):
            cut = [depth for depth in cut if depth < pieces[end].depth] + [pieces[end].depth]
        start = end
    return lines


def _line_end(pieces: list[_Piece], start: int, room: int) -> int:
    used, ends, depth = pieces[start].width, [], pieces[start].depth
    for end in range(start + 1, len(pieces)):
        if used >= room // 5:
            if pieces[end].depth < depth:  # The part that was cut ends here.
                return end
            ends.append(end)
        used, depth = used + pieces[end].width, min(depth, pieces[end].depth)
        if used > room:
            return min(ends or [end], key=lambda end: (pieces[end].depth, -end))
    return len(pieces)


def folded(latex: str) -> str:
    """Its source on short lines. TeX reads the end of one as a space."""
    return textwrap.fill(latex, WIDTH, break_long_words=False, break_on_hyphens=False)


def aligned(rows: Iterable[str]) -> str:
    """For a document that loads amsmath and amssymb."""
    return "\\begin{align*}\n" + " \\\\\n".join(f"& {row}" for row in rows) + "\n\\end{align*}"


def unbroken(lines: Iterable[str]) -> list[str]:
    """For a reader that breaks lines by itself."""
    whole: list[str] = []
    for line in lines:
        if whole and (margin := _CONTINUATION.match(line)):
            whole[-1] += " " + line[margin.end() :]
        else:
            whole.append(line)
    return [line.replace("\n", " ") for line in whole]
