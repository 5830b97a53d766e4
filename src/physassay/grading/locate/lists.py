"""Reads a list that a reply gives piece by piece: in boxes, labelled lines or a table."""

import itertools
import re

from physassay.grading.locate import cues, prose
from physassay.grading.locate.prose import Reading, Sought
from physassay.notation.number_syntax import without_units
from physassay.notation.plain_text import BOX_CLOSE, BOX_OPEN
from physassay.values.tree import Tree

_MOST_PIECES = 200
_BULLET = re.compile(r"[\s$]*(?:(?:[-*•] |\d{1,2}[.)] |\**\(?(?:[a-h]|[ivx]{1,3})\)\**:? ?)[ *]*)*")
_CLOSING_BULLETS = re.compile(r"(?:\n+ *(?:[-*•]|\(?\w{1,3}[.)]) [^\n]*+){2,}+\Z")
_RULE = re.compile(r"[\s|:-]*")
_HEADING = re.compile(r"(?i)(?:final[ _]+)?(?:answer|result)s?[ *_]*(?:are|is)?[ *_]*(?::|(?=\n))")


def read(text: str, count: int, unit: bool) -> Reading | None:
    """None if the reply gives no such list. `count` is the length of the gold."""
    sought, headings = Sought(unit=unit), list(_HEADING.finditer(text))
    boxes = [marker for marker in cues.LABEL.finditer(text) if marker[0] == BOX_OPEN]
    if headings and not (boxes and boxes[-1].start() >= headings[-1].end()):
        if found := _labelled(text, headings[-1].end(), sought):
            return found
        if not boxes:
            return None
    if not boxes:
        block = _CLOSING_BULLETS.search(text[-5 * cues.WINDOW :].rstrip())
        return _labelled(block[0] if block else text, 0, sought, to_the_end=True)
    summary = [box for box in boxes if headings and box.start() >= headings[-1].end()]
    boxes = summary if len(summary) >= count else boxes
    return _boxed(text, boxes[-_MOST_PIECES:], count, sought) if len(boxes) > 1 else None


def _joined(pieces: list[Reading]) -> Reading:
    """The list of the pieces. The words after the last piece bear on all of them."""
    for piece in pieces:
        if not piece.forms:
            return Reading(problem=piece.problem or "a part is no number", unknown=True)
    whole = Reading([["List", *map(_plainest, pieces)]], end=pieces[-1].end)
    whole.percent = any(piece.percent for piece in pieces)
    for piece in pieces:
        if piece.rivals or piece.error_bar:
            whole.unsure = "a part has an alternative or an error bar"
        whole.unsure = whole.unsure or piece.unsure or piece.word
    after = pieces[-1].after
    if after and (after.withdrawn or after.admitted or after.last or after.rivals):
        whole.unsure = "the reply goes on to revise its answer"
    return whole


def _plainest(piece: Reading) -> Tree:
    exact = [form for form in piece.forms if without_units(form)[0] != "Float"]
    return (exact or piece.forms)[0]


def _boxed(text: str, boxes: list[re.Match[str]], count: int, sought: Sought) -> Reading:
    pieces, hedged = [], False
    for box, following in zip(boxes, [*boxes[1:], None], strict=True):
        own = text[: following.start()] if following else text
        pieces.append(piece := prose.at_marker(own, box, sought))
        if piece.forms:
            prose.look_ahead(own, box.start(), piece, sought)
        between = own[box.end() :].partition(BOX_CLOSE)[2]
        hedged |= bool(following and re.search(r"\b(?:or|alternatively)\W*\Z", between, re.I))
        if following and piece.after and (piece.after.withdrawn or piece.after.admitted):
            piece.unsure = "a part is revised"
    forms = [piece.forms for piece in pieces]
    if len(pieces) == 2 * count and forms[:count] == forms[count:]:
        pieces = pieces[count:]  # a summary repeats them
    if hedged:
        return Reading(problem="the boxes are alternatives")
    if len(pieces) > count:
        return Reading(problem=f"{len(pieces)} boxes for {count} values", unknown=True)
    return _joined(pieces)


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.strip().strip("|").split("|")]


def _from_table(lines: list[str]) -> list[str] | None:
    """Each value as a labelled line. The values fill one column, or else the one row."""
    header, *rows = (_cells(line) for line in lines if not _RULE.fullmatch(line))
    if not rows or any(len(row) != len(header) for row in rows):
        return None
    if len(rows) == 1:
        return [f"{name}: {cell}" for name, cell in zip(header, rows[0], strict=True)]
    numeric = [
        n
        for n in range(1, len(header))
        if all(re.match(r"[\s$*≈]*(?:[-\d.]|\\[dt]?frac|\\sqrt)", row[n]) for row in rows)
    ]
    if len(numeric) != 1:
        return None
    (at,), units = numeric, [n for n, name in enumerate(header) if "unit" in name.lower()]
    beside = (" ".join(row[n].strip("-—") for n in units) for row in rows)
    return [f"{r[0]} {header[at]}: {r[at]} {u}" for r, u in zip(rows, beside, strict=True)]


def _labelled(text: str, start: int, sought: Sought, to_the_end: bool = False) -> Reading | None:
    block = text[start : start + 50 * cues.WINDOW].strip(" \n")
    lines = block.removeprefix("**").strip(" \n").split("\n")
    if lines[0].lstrip().startswith("|"):
        table = list(itertools.takewhile(lambda line: line.lstrip().startswith("|"), lines))
        lines = [*(_from_table(table) or [""]), "", *lines[len(table) :]]
    elif len(inline := _apart(lines[0])) > 1:
        lines = [*inline, *lines[1:]]
    pieces: list[Reading] = []
    for number, line in enumerate(lines[:_MOST_PIECES]):
        if not line.strip(" $*"):
            continue
        bullet = _BULLET.match(line)
        body = line[bullet.end() if bullet else 0 :]
        label = re.match(r"[^:=≈]{1,80}:|[a-zA-Z][a-zA-Z -]{3,80}=", body)
        piece = prose.value_at(body, label.end() if label else 0, sought)
        # After a blank line, only a further bullet goes on with the list.
        bulleted = bullet and bullet[0].strip(" $")
        apart = pieces and not lines[number - 1].strip() and not bulleted
        if not piece or cues.ATTACHED.match(body, piece.end) or (apart and label):
            goes_on = re.match(r"[\s$]*(?:\.\.\.|…|\\[lc]?dots|etc\b|so on)", body)
            if to_the_end or goes_on or (bulleted and re.search(r"\d", body)):
                return None
            break
        prose.look_ahead(body, 0, piece, sought)
        piece.rivals += piece.asides
        pieces.append(piece)
        rest = "\n".join([body, *lines[number + 1 :]])
    if len(pieces) < 2:
        return None
    pieces[-1].after = prose.afterwords_of(rest, pieces[-1].end, "", sought)
    return _joined(pieces)


def _apart(line: str) -> list[str]:
    """The parts of a line, which commas, semicolons or "and" divide outside any brackets."""
    parts, depth, start = [], 0, 0
    for mark in re.finditer(r"[(\[{)\]}]|[,;](?: and)? |\band ", line):
        depth += (mark[0] in "([{") - (mark[0] in ")]}")
        if not depth and len(mark[0]) > 1:
            parts.append(line[start : mark.start()])
            start = mark.end()
    return [*parts, line[start:]]
