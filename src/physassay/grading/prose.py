"""Finds the final answer in a model's prose, with every rival value that is offered beside it."""

import re
from dataclasses import dataclass, field

from physassay.grading.notation import BOX_CLOSE, BOX_OPEN, normalise
from physassay.grading.number_syntax import NAME, PLAIN, Parser, Unreadable, plain_number
from physassay.values.tree import Tree

_WINDOW = 2_000  # characters around the answer that are searched for hedges
_MOST_MARKERS = 50

_LABEL = re.compile(
    rf"{BOX_OPEN}|<answer>|final[ _]+(?:numerical +)?(?:answer"
    rf"|result)[ *_$\"]*(?:\([^()\n]{{0,60}}\))?"
    r"[ *_]*(?:(?P<verb>is\b:?)|[:=≈：]|-(?= )|(?=\n))"
    r"|\b(?P<verb2>correct(?:ed)? (?:answer|value|result))(?: is\b|:)",
    re.IGNORECASE,
)
_WEAK_LABEL = re.compile(r"\b(?:answer|result)[ *_\"]*(?P<verb>is\b:?|[:=≈]|(?=\n))", re.IGNORECASE)
_MAYBE_LABEL = re.compile("box|answer|result|correct", re.IGNORECASE)
_CONCLUSION = re.compile(
    r"[ *]*(?:so|thus|therefore|hence|we (?:get|find|obtain))\b", re.IGNORECASE
)
_LEAD = re.compile(
    r"(?:[\s$*_:\"≈=#\x02]|(?<=\n)> |(?<=\n)- (?=\D)"
    r"|(?:approximately|approx\.|about"
    r"|roughly|exactly|equal to|given by|then|therefore|thus)(?=\W))*+",
    re.IGNORECASE,
)
_INTRODUCER = re.compile(r"\b(?:is|are|be|equals|get|gives|obtain|find)\b|:|(?P<sign>[=≈])")
_SENTENCE_END = re.compile(r"(?<!i\.e)(?<!e\.g)(?<!approx)(?<!\.\.)[.!?][*$\x03)\"]*(?:\s|\Z)|\n")
_DENIAL = re.compile(
    r"\b(?:not|cannot|unable|never|no|than|least|most|between|below|above|under|over|minus"
    r"|negative|half|twice)\b|n't\b|[<>≤≥≠]|\\(?:[lg]eq?|neq?|ll|gg)\b",
    re.IGNORECASE,
)
_HEDGE = re.compile(
    r"\b(?:or|either|alternatively|otherwise|depending|possibly|perhaps|maybe|could|might"
    r"|conventions?|versus|vs)\b",
    re.IGNORECASE,
)
_CORRECTION = re.compile(
    r"\b(?:wait|actually|correct(?:ion|ing|ed)|mistake|oops|sorry|second thoughts?|reflection"
    r"|should (?:be|have))\b",
    re.IGNORECASE,
)
_WITHDRAWAL = re.compile(
    r"\b(?:that|this|above|answer)(?: answer| value| result)?(?: is| was|'s) (?:wrong|incorrect)"
    r"|\bI (?:withdraw|retract)\b",
    re.IGNORECASE,
)
_CONDITION = re.compile(r"\b(?:if|unless|instead|but|however)\b", re.IGNORECASE)
_NUMBER_START = re.compile(
    r"(?<![\w.^{\\)\]}/])(?<!\^-)(?:-?\.?[0-9]|-?\\(?:[dt]?frac|sqrt|pi)|\[)"
)
# What follows a number that counts or describes something, as in "12 sites".
_NOUN = re.compile(
    r"[ $]*-?(?!(?:if|when|for|in|otherwise|or|and|depending|with|without|under|unless|is|as"
    r"|instead|assuming|using|would|could|might)\b)[a-zA-Z]{2,}|[ $]*(?:s\.f|d\.p)"
)
_DESCRIBED = re.compile(
    r"(?:(?:eq|equation|step|section|order|within|error|tolerance|precision|accuracy|accurate to"
    r"|by)s?\b(?: of| is)?[ .($≈]*|[<≤] *)\Z",
    re.IGNORECASE,
)
_ATTACHED = re.compile(
    r"[ $\x03*]*(?:or (?:more|less|fewer|so|higher|lower|greater|above|below)\b|, *\.\.\."
    r"|, *\\[lc]?dots)"
    r"|[a-zA-Z0-9_^'{\[]|[,.:][0-9]|\((?!\s)|[ $\x03]*(?:[\\^/<>≤≥]|\*[ \w]\w"
    r"|[-+] *[a-zA-Z]\b(?! \w)|[-+] *\\)"
    r"| +(?:[b-zA-HJ-Z](?![a-zA-Z.'-])|[^\W\da-zA-Z]"
    r"|(?:hundred|thousand|[mb]illion|trillion|percent|times|squared|cubed|over|plus|minus)\b)"
)
_RELATION = re.compile(
    r"[ $\x03*]*(?:[=≈]|[(,] *\$? *(?:≈|=|i\.e\.,?|approximately|about|exactly))"
)


@dataclass
class Reading:
    """What a reply offers. No forms and no `problem` means that it gives no answer."""

    forms: list[Tree] = field(default_factory=list)  # joined by = or ≈, as in π/4 ≈ 0.785
    rivals: list[Tree] = field(default_factory=list)  # offered as alternatives
    asides: list[Tree] = field(default_factory=list)  # harmless if they only restate the answer
    error_bar: Tree | None = None
    units: list[str] = field(default_factory=list)
    problem: str = ""  # why the final answer is not one number
    unknown: bool = False  # it may be a number, in a notation that the grader lacks
    end: int = 0


def read(reply: str, listed: bool) -> Reading:
    """`listed` says that the gold is a list, so that commas separate elements."""
    work, _, last_line = reply.strip().rpartition("\n")
    number = last_line.removeprefix("Final Answer: ")
    # The commonest replies need no search: a bare number, or one label with no other before it.
    alone = not work or (number != last_line and not _MAYBE_LABEL.search(work))
    if alone and PLAIN.fullmatch(number):
        return Reading([plain_number(number)])
    text = normalise(reply)
    for pattern in (_LABEL, _WEAK_LABEL):
        markers = list(pattern.finditer(text))[-_MOST_MARKERS:]
        for index in reversed(range(len(markers))):
            marker = markers[index]
            reading = _at_marker(text, marker, listed)
            # "The final answer is consistent with…" is a remark, not an answer.
            if reading.forms or not marker.lastgroup:
                if reading.forms:
                    _look_back(text, marker, markers[index - 1] if index else None, reading, listed)
                    _look_ahead(text, reading, listed)
                return reading
    return _unmarked(text, listed)


def _sentence_end(text: str, position: int) -> int:
    match = _SENTENCE_END.search(text, position, position + _WINDOW)
    return match.start() if match else min(len(text), position + _WINDOW)


def _sentence_start(text: str, position: int) -> int:
    start = max(0, position - _WINDOW)
    return max((m.end() for m in _SENTENCE_END.finditer(text, start, position)), default=start)


def _after_lead(text: str, position: int) -> int:
    lead = _LEAD.match(text, position)
    assert lead
    return lead.end()


def _value(text: str, position: int, listed: bool) -> Reading | None:
    """The chain of equal forms that starts here, if one does."""
    reading = Reading()
    position = _after_lead(text, position)
    while len(reading.forms) < 8:
        parser = Parser(text, position, listed)
        try:
            form = parser.value()
        except Unreadable:
            if (name := NAME.match(text, position)) and not reading.forms:
                position = name.end()
                continue
            break
        if form[0] == "Const" and re.compile(r" [a-z]{2}|'|\.\w").match(text, parser.position):
            break  # the word "I", or "i.e."
        reading.forms.append(form)
        reading.units += parser.units
        reading.end = parser.position
        if not (relation := _RELATION.match(text, reading.end)):
            break
        position = _after_lead(text, relation.end())
    return reading if reading.forms else None


def _at_marker(text: str, marker: re.Match[str], listed: bool) -> Reading:
    start = marker.end()
    if marker[0] == BOX_OPEN:
        # A sign or a factor outside the box is still part of the answer.
        outside = re.search(
            r"(?:[=$≈] *-|[\d)}] ?(?:\\times|\\cdot|[*/^+])) *\Z", text[: marker.start()][-20:]
        )
        if outside and not outside[0].rstrip().endswith("-"):
            return Reading(problem="the box is only part of a formula", unknown=True)
        start = marker.start() - len(outside[0]) + 1 if outside else start
    reading = _value(text, start, listed)
    if marker.lastgroup and not reading:
        return Reading()
    start = _after_lead(text, start)
    end = text.find(BOX_CLOSE, start) if marker[0] == BOX_OPEN else -1
    end = end if end >= 0 else _sentence_end(text, start)
    reading = reading or _in_sentence(text, start, end, listed)
    if reading and not _ATTACHED.match(text, reading.end):
        return reading
    given = text[start:end]
    if not reading and not re.search(r"[0-9]|\\[a-z]", given):
        return Reading()
    unknown = bool(re.search(r"\\(?:int|sum|prod|lim|overline|gamma)|[a-zA-Z}]\([\d\\]", given))
    return Reading(problem=f"{given.strip()[:80]!r} is not one number", unknown=unknown)


def _in_sentence(text: str, start: int, end: int, listed: bool) -> Reading | None:
    """The value in "The Page time for d = 3 is 5.5". A verb outranks an equals sign."""
    introducers = list(_INTRODUCER.finditer(text, start, end))[:20]
    for introducer in sorted(introducers, key=lambda match: bool(match["sign"])):
        if reading := _value(text, introducer.end(), listed):
            before = text[start : introducer.start()]
            if _DENIAL.search(before) or "±" in before:
                return None
            if _HEDGE.search(before):
                reading.rivals += [v for v, _ in _numbers(text, start, introducer.start(), listed)]
            return reading
    return None


def _numbers(text: str, start: int, end: int, listed: bool) -> list[tuple[Tree, int]]:
    """Values in a stretch of prose that could be answers, each with where it starts."""
    found: list[tuple[Tree, int]] = []
    while (match := _NUMBER_START.search(text, start, end)) and len(found) < 20:
        parser = Parser(text, match.start(), listed)
        try:
            value = parser.value()
        except Unreadable:
            start = match.end()
            continue
        start = parser.position
        before = text[max(0, match.start() - 30) : match.start()]
        offered = re.search(r"\bor[ $*\x02]*\Z", before)
        describes = _NOUN.match(text, start) or _DESCRIBED.search(before)
        if (offered or not describes) and listed == (value[0] in ("List", "Matrix")):
            found.append((value, match.start()))
    return found


def _is_setting(text: str, position: int, start: int = 0, answer_end: int = 0) -> bool:
    """Whether a number is a parameter's value, as in "for d = 3"."""
    before = text[max(0, position - 60) : position]
    setting = (
        r"\b(?:for|at|with|when|where|if|using|and|taking|setting|since|of|in) [^=]{1,40}= *\Z"
    )
    # "x = 3 for even n and x = 6 for odd n" gives the same unknown a second value.
    name = re.search(r"(\S+) *= *\Z", before)
    if name and re.search(rf"(?<!\S){re.escape(name[1])} *[=≈]", text[start:answer_end]):
        return False
    return bool(re.search(setting, before) or re.search(r"\([^=()]{1,25}= *\Z", before))


def _look_back(
    text: str, marker: re.Match[str], earlier: re.Match[str] | None, reading: Reading, listed: bool
) -> None:
    start = _sentence_start(text, marker.start())
    lead = text[start : marker.start()]
    boxed = marker[0] == BOX_OPEN
    if boxed and re.search(r"(?:\bnot|than|least|most|[<>≤≥≠±]|\\[lgn]eq?)[ $*]*\Z", lead[-20:]):
        reading.forms, reading.problem = [], "the boxed value is a bound or a denial"
    if re.search(r"\bor\b[^\d]{0,30}\Z", lead[-40:]):
        before = _numbers(text, start, marker.start(), listed)
        reading.rivals += [value for value, at in before if not _is_setting(text, at)]
    if not earlier or marker.start() - earlier.end() > 400:
        return
    between = text[earlier.end() : marker.start()]
    previous = _at_marker(text, earlier, listed)
    same_sentence = earlier.start() >= start
    hedged = _HEDGE.search(lead) or (boxed and _CONDITION.search(lead))
    hedged = hedged or re.search(r"\bor\W*\Z", between[-20:], re.IGNORECASE)
    if previous.forms and not _CORRECTION.search(between):
        if hedged:
            reading.rivals.append(previous.forms[0])
        elif same_sentence and not _names_differ(text, earlier, marker):
            reading.asides.append(previous.forms[0])


def _names_differ(text: str, *boxes: re.Match[str]) -> bool:
    """Boxes such as [x = 2] and then [E = 5] are steps of a calculation, not rivals."""
    names = [NAME.match(text, box.end()) for box in boxes]
    return all(names) and len({name[0].strip(" $") for name in names if name}) > 1


def _look_ahead(text: str, reading: Reading, listed: bool) -> None:
    position = reading.end
    if bar := re.compile(r"[ $\x03]*±").match(text, position):
        error = _value(text, bar.end(), False)
        if not error or listed or _ATTACHED.match(text, error.end):
            reading.forms, reading.problem = [], "both signs are offered"
            return
        reading.error_bar, position = error.forms[0], error.end
    end = _sentence_end(text, position)
    for value, at in _numbers(text, position, end, listed):
        before = text[position:at]
        setting = _is_setting(text, at, _sentence_start(text, reading.end - 1), reading.end)
        if not setting and not re.search(r"\b(?:not|than)[ $]*\Z", before):
            restated = re.search(r"\(or\W*\Z|≈ *\Z", before) and not _HEDGE.search(text[at:end])
            rival = _HEDGE.search(before) and not (restated and value[0] != reading.forms[0][0])
            (reading.rivals if rival else reading.asides).append(value)
    limit = min(len(text), end + _WINDOW)
    if _WITHDRAWAL.search(text, position, limit):
        reading.forms, reading.problem = [], "the answer is withdrawn"
    while end < limit:
        start, end = end + 1, _sentence_end(text, end + 1)
        sentence = text[start:end]
        if _HEDGE.search(sentence) or _CORRECTION.search(sentence) or _CONDITION.search(sentence):
            for value, at in _numbers(text, start, end, listed):
                if re.search(_OFFER, text[start:at][-60:]) and not _is_setting(text, at):
                    reading.asides.append(value)


# The words that put a value forward in a later sentence: "Or 6", "it could also be 6".
_OFFER = re.compile(
    r"(?:\A\W*(?:or|alternatively|correction|actually)\b(?: possibly| perhaps| maybe)?"
    r"|\b(?:be|(?:it|answer|result|value)(?: is|'s)|gets?|gives|obtains?|becomes)(?: instead)?"
    r"|(?:alternatively|correction|actually|wait)\b[^=]{0,25}=)[ ,:$*]*\Z",
    re.IGNORECASE,
)


def _unmarked(text: str, listed: bool) -> Reading:
    """With no label or box: the whole text, its last line, or a closing "So x = 3."."""
    text = text.rstrip(" \t\n$*.")
    last_line = text.rfind("\n") + 1
    for start in dict.fromkeys((0, last_line)):
        reading = _value(text, start, listed)
        if reading and not text[reading.end :].strip(" \t\n$*.)"):
            above = text[:start].rstrip(" \t\n$*").rpartition("\n")[2]
            if start and (re.search(r"\bor\Z", above) or _value(above, 0, listed)):
                return Reading(problem="several values are given")
            return reading
    start = _sentence_start(text, len(text))
    if start == 0 or _CONCLUSION.match(text, start):
        reading = _in_sentence(text, start, len(text), listed)
        concluded = _CONCLUSION.match(text, start) or re.match(r"\W*The [^,;]*\Z", text)
        if reading and concluded and reading.end == len(text):
            return reading
    return Reading()
