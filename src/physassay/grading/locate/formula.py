"""Finds the formula that a reply gives as its answer, and whatever it offers beside it."""

import re
from dataclasses import dataclass, field

from physassay.grading.locate import afterwords, cues
from physassay.notation import unit_syntax
from physassay.notation.plain_text import BOX_CLOSE, BOX_OPEN

_BOX = re.compile(r"\\(?:boxed|fbox)\s*\{|\\[{}\\]|[{}]")
_DISPLAY = re.compile(
    r"\$\$([^$]{1,4000})\$\$|(?<!\\)\\\[(.{1,4000}?)\\\]|\\\((.{1,4000}?)\\\)"
    r"|(\\begin\{(?:equation|align|gather)\*?\}.{1,4000}?\\end\{(?:equation|align|gather)\*?\})",
    re.DOTALL,
)
_SPAN = re.compile(rf"\$([^$]+)\$|{BOX_OPEN}([^{BOX_CLOSE}]*){BOX_CLOSE}")
_LEAD = re.compile(r"[\s*_:]*(?:(?:given by|equal to|then|therefore)\b[\s:]*)?")
_JOINS = re.compile(
    r"[ *]*(?:[,;]|,? and)[ *]*|\s*\n\s*(?:[-*] |\(?\w[.)] )?(?:[^$\n:]{1,40}:)?[ *]*"
)
_MOST_BOXES = 50
_LONGEST = 200_000  # characters at the end of a reply


@dataclass
class Found:
    """No text and no `problem` means that the reply gives no answer."""

    text: str = ""
    marked: bool = True  # by a box or a label
    rivals: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    problem: str = ""
    unsure: str = ""


def _prepared(reply: str) -> str:
    """With each formula on one line between dollar signs, and each outermost box marked."""
    text = re.sub(f"[{BOX_OPEN}{BOX_CLOSE}`]|</answer>", "", reply[-_LONGEST:].replace("\r", ""))
    text = _DISPLAY.sub(lambda m: f"${' '.join(m[m.lastindex or 0].split())}$", text)
    pieces, closers, position = [], list[str](), 0
    for mark in _BOX.finditer(text):
        inside, between, token = BOX_CLOSE in closers, text[position : mark.start()], mark[0]
        pieces.append(re.sub(r"[\n$]", " ", between) if inside else between)
        position = mark.end()
        if token == "}":
            token = closers.pop() if closers else "}"
        elif len(token) != 2:
            opens = token != "{" and not inside
            closers += [BOX_CLOSE if opens else "}"] if inside or opens else []
            token = BOX_OPEN if opens else "{"
        pieces.append(token)
    return "".join(pieces) + text[position:]


def _spans(text: str, start: int, end: int) -> list[tuple[str, int, int]]:
    """The formulas that begin in this stretch, less the mere mentions of a symbol."""
    start += text.count("$", 0, start) % 2 and text.find("$", start) + 1 - start
    found = _SPAN.finditer(text, max(start, 0), end + cues.WINDOW)
    spans = ((_bare(m[1] or m[2]), m.start(), m.end()) for m in found if m.start() < end)
    return [span for span in spans if not re.fullmatch(r"\\?[a-zA-Z]+(?:_\S+)?|", span[0])]


def _bare(text: str) -> str:
    return re.sub(f"[{BOX_OPEN}{BOX_CLOSE}]", "", text).strip()


def find(reply: str, count: int) -> Found:
    """`count` says how many items the gold has."""
    text = _prepared(reply)
    markers = list(cues.LABEL.finditer(text))[-_MOST_BOXES:]
    for marker in reversed(markers):
        if marker[0] == BOX_OPEN:
            return _boxed(text, [m for m in markers if m[0] == BOX_OPEN], count)
        if found := _labelled(text, marker, count):
            return found
    text = re.sub(r"(?<= )\*\*([^*$\n]{1,200})\*\*\.?\s*\Z", r"$\1$", text).strip().rstrip(".*")
    last = list(_SPAN.finditer(text))[-1:]
    if not last or "$" not in text.strip("$"):
        return Found(text, marked=False)
    lead = text[cues.sentence_start(text, last[0].start()) : last[0].start()]
    unfit = cues.DENIAL.search(lead) or cues.HEDGE.search(lead) or cues.GIVING_UP.search(lead)
    return Found(last[0][1] if last[0].end() == len(text) and not unfit else "", marked=False)


def _content(text: str, box: re.Match[str]) -> tuple[str, int]:
    end = text.find(BOX_CLOSE, box.end())
    return (text[box.end() : end], end + 1) if end >= 0 else ("", len(text))


def _boxed(text: str, boxes: list[re.Match[str]], count: int) -> Found:
    content, end = _content(text, boxes[-1])
    start = cues.sentence_start(text, boxes[-1].start())
    lead, found = text[start : boxes[-1].start()], Found(content)
    if text.count("$", 0, end) % 2:
        # The rest of the formula that the box stands in.
        outside = re.sub(
            r"\\tag\{.*?\}|\\[,;: ]|\\q?quad|[\s.,;]", "", text[end:].partition("$")[0]
        )
        before = re.sub(r"\\[,;: ]|\\q?quad|\\displaystyle|[\s&]", "", lead.rpartition("$")[2])
        if outside or not re.search(
            rf"(?:\A|[=≈,:{BOX_CLOSE}]|approx|arrow|implies|\}})\Z", before
        ):
            found.unsure = "the box is only part of a formula"
    if re.search(r"(?:\bnot|than|least|most)[ $*]*\Z", lead):
        return Found(problem="the boxed formula is a bound or a denial")
    if re.search(r"\bor[ $*]*\Z", lead):
        found.rivals += [span for span, *_ in _spans(text, start, boxes[-1].start() - 1)]
    if len(boxes) > 1:
        earlier, after = _content(text, boxes[-2])
        between = text[after : boxes[-1].start()]
        near = len(between) < 400 and not cues.CORRECTION.search(between)
        if near and (cues.HEDGE.search(between) or cues.CONDITION.search(lead)):
            found.rivals.append(earlier)
        elif count > 1 and not re.search(r",|\\\\|and", content):
            found.text = " ; ".join(_content(text, box)[0] for box in boxes[-count:])
        elif near and not re.search(r"[^\W\d_]{2}", between):
            names = {
                piece.partition("=")[0].strip() for piece in (earlier, content) if "=" in piece
            }
            if len(names) < 2:
                found.doubts.append(earlier)
    return _followed(text, end, found)


def _labelled(text: str, marker: re.Match[str], count: int) -> Found | None:
    lead = _LEAD.match(text, marker.end())
    start = lead.end() if lead else marker.end()
    end = cues.sentence_end(text, start)
    span = _SPAN.search(text, start, end + cues.WINDOW)
    if not span or span.start() >= end:
        line = text[start:end].strip(" *")
        prose = marker.lastgroup and re.search(r"\b[a-z]{3,} [a-z]{2,}\b", line)
        return None if prose else _followed(text, end, Found(re.sub(r"^<(.*)>$", r"\1", line)))
    introduction = text[start : span.start()]
    if marker.lastgroup and re.search("[a-z]{3}", introduction):
        return None  # "The answer is consistent with…"
    if re.search(r"[-+\d^/]", introduction.lstrip("-*1.) ")) or introduction.strip() == "-":
        return _followed(text, end, Found(text[start:end]))
    if cues.DENIAL.search(introduction):
        return Found(problem="the formula is a bound or a denial")
    # In "the speed $v$ is $…$", the first is only a name.
    while (verb := re.compile(r" (?:is|equals) (?=\$)|[ ]*= *(?=\$)").match(text, span.end())) and (
        following := _SPAN.match(text, verb.end())
    ):
        span = following
    pieces = [_bare(span[0].strip("$"))]
    while count > 1 and (join := _JOINS.match(text, span.end())):
        if not (following := _SPAN.match(text, join.end())):
            break
        span = following
        pieces.append(_bare(span[0].strip("$")))
    return _followed(text, span.end(), Found(" ; ".join(pieces)))


def _followed(text: str, end: int, found: Found) -> Found:
    end += text.count("$", 0, end) % 2 and text.find("$", end) + 1 - end
    alternative = re.compile(r"[\s*]*\bor\b\s*").match(text, max(end, 0))
    stop = cues.sentence_end(text, alternative.end() if alternative else max(end, 0))
    rest = text[end:stop]
    if re.match(r"[ *]*(?:[-+/^×·]|times\b|plus\b|minus\b|divided|squared|up to)", rest):
        found.unsure = f"`{rest.strip()[:30]}` may change the formula"
    if (unit := re.fullmatch(r" +([^\s$]{1,12})[ *]*", rest)) and unit_syntax.factors(unit[1]):
        found.text += rf" \text{{{unit[1]}}}"
    for span, at, _ in _spans(text, end, stop):
        before = text[end:at]
        if cues.HEDGE.search(before):
            found.rivals.append(span)
        elif not re.search(r"\b(?:where|with|for|which|since|as|than|when|in|at|of|if)\b", before):
            found.doubts.append(span)
    after = afterwords.read(text, end, "", lambda a, b: _spans(text, a, b))
    if after.last and after.replaces:
        return Found(after.last)
    if after.withdrawn:
        return Found(problem="the answer is withdrawn")
    if after.admitted:
        found.unsure = "the reply goes on to revise its answer"
    found.rivals += after.rivals
    found.doubts += [*after.doubts, *filter(None, [after.last])]
    return found
