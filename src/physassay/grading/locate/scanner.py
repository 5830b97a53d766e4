"""Finds what a reply states: its boxes, its final-answer lines and the results of its sections.

The text that is scanned has each formula between dollar signs and each outermost box between
BOX_OPEN and BOX_CLOSE. `prepared` makes it so and keeps the TeX, and `normalise` does for numbers.
"""

import bisect
import enum
import re
from collections.abc import Iterator
from typing import NamedTuple

from physassay.grading.locate import cues
from physassay.notation.plain_text import BOX_CLOSE, BOX_OPEN

MOST_MARKERS = 50
_LONGEST = 200_000  # characters at the end of a reply
_BOX = re.compile(r"\\(?:boxed|fbox)\s*\{|\\[{}\\]|[{}]")
_DISPLAY = re.compile(
    r"\$\$([^$]{1,4000})\$\$|(?<!\\)\\\[(.{1,4000}?)\\\]|\\\((.{1,4000}?)\\\)"
    r"|(\\begin\{(?:equation|align|gather)\*?\}.{1,4000}?\\end\{(?:equation|align|gather)\*?\})",
    re.DOTALL,
)
SPAN = re.compile(rf"\$([^$]+)\$|{BOX_OPEN}([^{BOX_CLOSE}]*){BOX_CLOSE}")
_BOXED = re.compile(rf"{BOX_OPEN}([^{BOX_CLOSE}]*){BOX_CLOSE}")
_SYMBOL = re.compile(r"\\?[a-zA-Z]+(?:_\S+)?|")
_PART = re.compile(
    r"(?m)^(?:[^\S\n]|[#*>•$-])*(?:(?i:(?:(?:final )?(?:answer|solution) )?(?:for |to )?"
    r"(?:part|step(?= \())) \(?(?P<worded>[a-h])\b\)?|\(?(?P<bare>[a-h])\)"
    r"|(?=\((?:i|ii|iii|iv|v)\)))[ *]*(?:\((?P<sub>i|ii|iii|iv|v)\))?"
)
_SUMMARY = re.compile(
    r"(?im)\bfinal[ _]+(?:\w+ )?(?:answer|result)s?\b(?! for part)|^[ #*]*(?:in |to )?summar\w+"
    r"|^[ #*]*(?:answer|result)s?[ *]*(?::|$)|\b(?:answers|results) are\b"
)
_RELATION = re.compile(r"[=≈≃∝<>≤≥]|\\(?:approx|sim|simeq|propto|[lg]eq?|to|equiv)(?![a-zA-Z])")
# The words that make a formula a definition or a condition, and so no result.
_SUBORDINATE = re.compile(
    r"(?i)\b(?:where|with|for|if|when|at|since|because|as|than|using|assuming|let|given|unless"
    r"|from|in|of|to|on|substituting|setting|taking)[\s*(:,]*\Z"
)
_JOINED = re.compile(r"[\s*,;]*(?:and\b[\s*]*)?")
_PLAIN_LEAD = re.compile(r".*(?::|\b(?!sin|cos|tan|exp|log)[a-zA-Z][a-z]{2,},? |\bis |\b[Ss]o,? )")
_BULLET = re.compile(r"\s*(?:[-*•] |\d{1,2}[.)] )?[\s*]*")


class Rank(enum.IntEnum):
    """How firmly a reply puts a result forward."""

    SECTION = 0  # the last formula of a labelled section
    SUMMARY = 1  # under "Final answer" or the like
    BOX = 2


class Statement(NamedTuple):
    text: str
    start: int
    end: int
    rank: Rank
    label: str = ""  # of the part that it stands in


class _Section(NamedTuple):
    start: int  # of its heading
    body: int
    label: str
    summary: bool


def prepared(reply: str) -> str:
    """The reply with each formula on one line between dollar signs, and its boxes marked."""
    text = re.sub(f"[{BOX_OPEN}{BOX_CLOSE}`]|</answer>", "", reply[-_LONGEST:].replace("\r", ""))
    text = _DISPLAY.sub(lambda m: f"${' '.join(m[m.lastindex or 0].split())}$", text)
    pieces, closers, position = [], list[str](), 0
    for mark in _BOX.finditer(text):
        inside, between, token = bool(closers), text[position : mark.start()], mark[0]
        pieces.append(re.sub(r"[\n$]", " ", between) if inside else between)
        position = mark.end()
        if token == "}":
            token = closers.pop() if closers else "}"
        elif len(token) != 2:
            opens = token != "{" and not inside
            if inside or opens:
                closers.append(BOX_CLOSE if opens else "}")
            token = BOX_OPEN if opens else "{"
        pieces.append(token)
    return "".join(pieces) + text[position:]


def markers(text: str, label: re.Pattern[str] = cues.LABEL) -> list[re.Match[str]]:
    """Where each box opens, and each label such as "Final Answer:" stands."""
    return list(label.finditer(text))[-MOST_MARKERS:]


def boxes(text: str) -> list[Statement]:
    found = [Statement(box[1], *box.span(), Rank.BOX) for box in _BOXED.finditer(text)]
    return found[-MOST_MARKERS:]


def bare(text: str) -> str:
    return text.replace(BOX_OPEN, "").replace(BOX_CLOSE, "").strip()


def after_formula(text: str, position: int) -> int:
    """The position itself, or the end of the formula that it lies in."""
    if text.count("$", 0, position) % 2:
        return max(position, text.find("$", position) + 1)
    return position


def formulas(text: str, start: int, end: int) -> list[tuple[str, int, int]]:
    """The formulas that begin in this stretch, less the mere mentions of a symbol."""
    found = []
    for span in SPAN.finditer(text, after_formula(text, start), end + cues.WINDOW):
        if span.start() >= end:
            break
        if not _SYMBOL.fullmatch(formula := bare(span[1] or span[2])):
            found.append((formula, *span.span()))
    return found


def statements(text: str) -> list[Statement]:
    """All that the reply states, in its order. The working that leads there is left out."""
    sections, boxed = _sections(text), boxes(text)
    starts = [section.start for section in sections]
    found = [
        box._replace(label=sections[bisect.bisect(starts, box.start) - 1].label) for box in boxed
    ]
    for section, end in zip(sections, [*starts[1:], len(text)], strict=True):
        if not section.label and not section.summary:
            continue
        has_box = any(section.start <= box.start < end for box in boxed)
        if has_box and not section.summary:
            continue
        stated = list(_stated(text, max(section.body, end - 2 * cues.WINDOW), end, section))
        found += stated if section.summary else _concluding(text, stated)
    return sorted(found, key=lambda statement: statement.start)


def _sections(text: str) -> list[_Section]:
    """A summary lasts until the reply goes on to a part that it has not yet treated."""
    marks = [*_PART.finditer(text), *_SUMMARY.finditer(text)]
    marks = sorted(marks, key=re.Match.start)[-2 * MOST_MARKERS :]
    letters = [(m["worded"] or m["bare"] or "") if m.re is _PART else "" for m in marks]
    sections, letter, furthest, summary = [_Section(0, 0, "", False)], "", "", False
    for index, mark in enumerate(marks):
        if mark.re is _SUMMARY:
            following = next(filter(None, letters[index:]), "")
            if not letter or following <= furthest:  # or else it closes only its own part
                letter = ""
            sections.append(_Section(*mark.span(), letter, summary := True))
            continue
        if letters[index] > furthest and letter and not _is_listed(text, sections[-1], mark):
            summary = False
        letter = letters[index] or letter
        furthest = max(furthest, letter)
        label = f"{letter}({mark['sub']})" if letter and mark["sub"] else letter or mark["sub"]
        sections.append(_Section(*mark.span(), label, summary))
    return sections


def _is_listed(text: str, previous: _Section, mark: re.Match[str]) -> bool:
    """Whether a label is the next line of a summary's list, and not the heading of more work."""
    return text.count("\n", previous.body, mark.start()) <= 4 and "#" not in mark[0]


def _stated(text: str, start: int, end: int, section: _Section) -> Iterator[Statement]:
    """The unboxed formulas of a stretch that are neither definitions nor conditions."""
    rank = Rank.SUMMARY if section.summary else Rank.SECTION
    subordinate, position = False, start
    for formula, begin, stop in _written(text, start, end):
        lead = text[position:begin]
        if not _JOINED.fullmatch(lead) or "\n" in lead:
            subordinate = bool(_SUBORDINATE.search(lead[-40:])) and "given by" not in lead
        position = stop
        introduced = re.search(r"(?:\A|:|\bis|\bare|\bbe|\bately)[\s*]*\Z", lead[-20:])
        is_result = _RELATION.search(formula) or introduced
        if is_result and not subordinate and BOX_OPEN not in text[begin:stop]:
            yield Statement(formula, begin, stop, rank, section.label)


def _written(text: str, start: int, end: int) -> list[tuple[str, int, int]]:
    """The formulas of a stretch, whether in TeX or on a line of plain text."""
    found = formulas(text, start, end)
    for line in re.compile(r"[^\n]+").finditer(text, start, end):
        if "$" in line[0] or BOX_OPEN in line[0] or len(line[0]) > 400:
            continue
        if relation := _RELATION.search(line[0]):
            lead = _PLAIN_LEAD.match(line[0], 0, max(0, relation.start() - 1))
        elif re.search(r"\d", line[0]) and (line.start() == start or ":" in line[0]):
            lead = re.match(r".*(?::|\bis )", line[0])
        else:
            continue
        bullet = _BULLET.match(line[0], lead.end() if lead else 0)
        begin = line.start() + (bullet.end() if bullet else 0)
        stop = min(cues.sentence_end(text, begin), line.end())
        if formula := text[begin:stop].strip(" *,;"):
            found.append((formula, begin, stop))
    joined: list[tuple[str, int, int]] = []
    for formula, begin, stop in sorted(found, key=lambda span: span[1]):
        goes_on = joined and formula[0] in "=≈+" and begin - joined[-1][2] < 20
        if goes_on:
            earlier, begin, _ = joined.pop()
            formula = f"{earlier} {formula}"
        joined.append((formula, begin, stop))
    return joined


def _concluding(text: str, stated: list[Statement]) -> list[Statement]:
    """A section's last formula, with any that "and" or a comma joins to it."""
    first = len(stated) - 1
    while first > 0:
        between = text[stated[first - 1].end : stated[first].start]
        if not (_JOINED.fullmatch(between) and between.strip(" \n*")):
            break
        first -= 1
    return stated[max(first, 0) :]
