"""Aligns the results that a reply states with a question's items: by label, name, then value."""

import bisect
import functools
import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

from physassay.grading.formulas import value_of
from physassay.grading.judging import Helpers
from physassay.grading.locate import cues, pieces, remarks, scanner
from physassay.grading.locate.scanner import Passage, Rank
from physassay.grading.question import ItemQuestion
from physassay.grading.results import judge_result, name_of, same_name, split_results
from physassay.grading.verdict import DOUBT, HEDGE, Verdict
from physassay.values.tree import heads, symbols_of

_MOST_RESULTS, _MOST_OFFERS, _MOST_STEPS = 60, 8, 40
_SERIES = (list("abcdefgh"), [str(n) for n in range(1, 100)], ["i", "ii", "iii", "iv", "v", "vi"])
_WORDS = re.compile(r"\\(?:text\w*|mbox)\s*\{[^{}]*\}|[\s.,;]|\\q?quad")
_LAST_SIDE = re.compile(r"(.*(?:[=≈]|\\approx|\\simeq))?\s*(-?)(.*)", re.DOTALL)
_CHAIN = re.compile(r"[=≈]|\\approx|\\simeq")
_same_name = functools.lru_cache(4096)(same_name)  # each pair is asked about many times


class StatedResult(NamedTuple):
    text: str
    label: str
    name: str
    words: str  # that introduce it inside its box
    statement: Passage

    @property
    def rank(self) -> Rank:
        return self.statement.rank


class Aligned(NamedTuple):
    verdict: Verdict
    result: StatedResult | None = None


def results(text: str, items: Sequence[ItemQuestion]) -> list[StatedResult]:
    """Each result of each statement of a prepared reply."""
    found, stated = [], scanner.statements(text)[-_MOST_RESULTS:]
    boxes = [statement for statement in stated if statement.rank == Rank.BOX]
    for statement in stated:
        parts = [
            pieces.without_opening(part)._replace(label=piece.label, words=piece.words)
            for piece in pieces.divided(statement.text)[-_MOST_RESULTS:]
            for part in split_results(piece.text)[-_MOST_RESULTS:]
            if _WORDS.sub("", part) or re.search(r"\d", part)
        ]
        # The only box may sum up every part, though it stands under the last.
        inherited = "" if boxes == [statement] and len(parts) > 1 else statement.label
        for part in parts:
            if len(parts) == 1 and (outside := scanner.given_name(text, statement)):
                named = f"{outside} = {part.text}"
                part = part._replace(text=named) if name_of(f"{outside} = 1") else part
            name, label = name_of(part.text), part.label or inherited
            branches = pieces.branches(part.text)
            if branches and (branch := name_of(branches[0])):
                name = branch
            if len(branches) < 2 or sum(bool(_same_name(name, item.name)) for item in items) < 2:
                branches = [part.text]
            found += [
                StatedResult(branch, label, name, part.words, statement) for branch in branches
            ]
    return found[-_MOST_RESULTS:]


def _within(one: str, other: str) -> bool:
    """Whether two labels may be of one part. No label may be of any."""
    short, long = sorted((one, other), key=len)
    unlike = short[:1].isdigit() != long[:1].isdigit()
    return unlike or short in ("", long, long.partition("(")[0]) or long.endswith(f"({short})")


def _under(label: str, result: StatedResult) -> bool:
    """Whether the reply gives a result this label, or one of its part."""
    alike = label[:1].isdigit() == result.label[:1].isdigit()
    return bool(label and result.label and alike and _within(label, result.label))


def negated(text: str) -> str:
    """A result with the sign of its last side's first term changed."""
    side = _LAST_SIDE.fullmatch(text)
    assert side
    name = text.partition("=")[0] + "=" if side[1] and "=" in text else ""
    return f"{name} {'' if side[2] else '-'}{side[3]}"


class Alignment:
    def __init__(self, text: str, items: Sequence[ItemQuestion], helpers: Helpers) -> None:
        self.text, self.items, self._helpers = text, items, helpers
        self.results = results(text, items)
        self._verdicts: dict[tuple[int, str], Verdict] = {}
        self._cpu_left = float(helpers.cpu_seconds)  # one allowance for the whole reply
        labels = scanner.labels(text) | {result.label for result in self.results}
        self._parts = {label.partition("(")[0] for label in labels}
        self._matched: dict[int, StatedResult] = {}

    def verdicts(self) -> list[Aligned]:
        indices = range(len(self.items))
        # Those that the reply labels or names choose first, so that no other takes their result.
        for index in sorted(
            indices, key=lambda n: not any(self.is_named(n, r) for r in self.results)
        ):
            if match := self._match(index):
                self._matched[index] = match
        for index in indices:
            if index not in self._matched and (match := self._concluded(index)):
                self._matched[index] = match
                bisect.insort(self.results, match, key=lambda result: result.statement.start)
        return [self._aligned(index) for index in indices]

    def leaves_out_a_box(self, aligned: list[Aligned]) -> bool:
        used = {result.statement for _, result in aligned if result}
        return any(r.rank == Rank.BOX and r.statement not in used for r in self.results)

    def judged(self, index: int, text: str) -> Verdict:
        question = self.items[index].question
        if not question or self._cpu_left <= 0:
            return Verdict("undecided", "the comparison exceeded its time")
        if (index, text) not in self._verdicts:
            worker = self._helpers.renewed()
            self._verdicts[index, text] = judge_result(text, question, self._helpers)
            self._cpu_left -= self._helpers.cpu_seconds - worker.cpu_left
        return self._verdicts[index, text]

    def is_named(self, index: int, result: StatedResult) -> bool:
        name = self.items[index].name
        return bool(name and result.name and _same_name(name, result.name))

    def _agrees(self, index: int, result: StatedResult) -> bool:
        names = (self.items[index].name, result.name)
        # A compound left side may be that of the same equation, rearranged.
        other = _same_name(*names) is False and not re.search(r"[/*]", "".join(names))
        return not other and self.judged(index, result.text).correct

    def _part(self, index: int) -> str:
        """An item's label. Failing that, its place tells, if there is a part for each item."""
        if any(item.label for item in self.items):
            return self.items[index].label
        for series in _SERIES:
            labels = series[: len(self.items)]
            if len(labels) == len(self.items) and self._parts & set(series) == set(labels):
                return labels[index]
        return ""

    def _open_to(self, index: int, result: StatedResult) -> bool:
        """Whether the reply has not given a result to another item, by its label or its name."""
        if not _within(self.items[index].label, result.label):
            return False
        others = (n for n, item in enumerate(self.items) if _within(item.label, result.label))
        return self.is_named(index, result) or not any(self.is_named(n, result) for n in others)

    def _match(self, index: int) -> StatedResult | None:
        """The firmest result that agrees with an item, and is not another item's."""
        part = self._part(index)
        candidates = sorted(
            (result for result in self.results if self._open_to(index, result)),
            key=lambda r: (-r.rank, not self.is_named(index, r), not _within(part, r.label)),
        )
        for result in candidates if self.items[index].question else ():
            taken = any(result is other for other in self._matched.values())
            # A chain may give a formula for one item and its number for the next.
            shared = len(_CHAIN.findall(result.text)) > 1 and self.is_named(index, result)
            if (not taken or shared) and self._agrees(index, result):
                return result
        return None

    @functools.cached_property
    def _working(self) -> list[StatedResult]:
        found = []
        for statement in scanner.working(self.text):
            left, *rest = _CHAIN.split(statement.text, maxsplit=1)
            name = name_of(f"{left} = 1") if rest and len(left) < 60 else ""
            found.append(StatedResult(statement.text, statement.label, name, "", statement))
        return found

    def _concluded(self, index: int) -> StatedResult | None:
        """A reply that marks only some of its results may conclude a step with another.

        That counts only by its name, and only as the last value that the reply gives the name.
        """
        if len(self.items) < 2 or not self._matched or not self.items[index].name:
            return None
        if any(self.is_named(index, result) for result in self.results):
            return None
        named = [r for r in self._working if self.is_named(index, r) and self._open_to(index, r)]
        if named and scanner.concludes(self.text, named[-1].statement):
            return named[-1] if self.judged(index, named[-1].text) else None
        return None

    def _is_spare(self, result: StatedResult) -> bool:
        """Whether a result is neither matched nor a repetition of one that is."""
        if result in self._matched.values():
            return False
        return not any(self._open_to(n, result) and self._agrees(n, result) for n in self._matched)

    def _aligned(self, index: int) -> Aligned:
        if not self.items[index].question:
            return Aligned(Verdict("undecided", "the key is not a formula, so a person decides"))
        if result := self._matched.get(index):
            verdict = self.judged(index, result.text)
            if doubt := self._disordered(index, result) or self._contradicted(index, result):
                return Aligned(Verdict("undecided", doubt, verdict.answer), result)
            return Aligned(self._qualified(index, result), result)
        offered = self._surely_offered(index)
        if not offered:
            return Aligned(Verdict("undecided", "no result of the reply is surely this one"))
        verdicts = [self._qualified(index, result) for result in offered]
        for verdict, result in zip(verdicts, offered, strict=True):
            if verdict.outcome == "undecided":
                return Aligned(verdict, result)
        if any(verdicts) and (len(verdicts) > 1 or self.judged(index, offered[0].text)):
            return Aligned(Verdict("undecided", "one result would have to serve for two items"))
        return Aligned(verdicts[-1], offered[-1])

    def _disordered(self, index: int, result: StatedResult) -> str:
        """Where neither a label nor a name tells two results apart, their order must."""
        for other, theirs in self._matched.items():
            told = any(
                (_under(self.items[own].label, r) and not _under(self.items[rest].label, r))
                or (self.is_named(own, r) and not self.is_named(rest, r))
                for own, rest, r in ((index, other, result), (other, index, theirs))
            )
            if other == index or told or theirs is result:
                continue
            if result.label and theirs.label and result.label != theirs.label:
                before = result.label < theirs.label
            elif result.rank == theirs.rank:
                before = self.results.index(result) < self.results.index(theirs)
            else:
                continue
            if before != (index < other) and not self.judged(index, theirs.text):
                return "it matches only in another order"
        return ""

    def _contradicted(self, index: int, result: StatedResult) -> str:
        """Another result that may be for the same item, and that the match does not outrank."""
        for other in self.results:
            earlier = other.statement.end <= result.statement.start
            between = self.text[other.statement.end : result.statement.start]
            outranked = other.rank < result.rank or cues.CORRECTION.search(between)
            if other is result or (earlier and outranked) or not self._open_to(index, other):
                continue
            label = result.label or self.items[index].label
            same = self.is_named(index, other) or (other.name and other.name == result.name)
            if not _within(label, other.label) or (other.name and not same):
                continue
            if not same and other.rank < Rank.SUMMARY:
                continue
            if (not same and self._is_wanted(index, other)) or not self._is_spare(other):
                continue
            if other.rank > result.rank or self.judged(index, other.text).outcome == "wrong":
                return f"{DOUBT} {other.text[:80]}"
        return ""

    def _is_wanted(self, index: int, result: StatedResult) -> bool:
        """Whether another item, which has no match, may be what a result is for."""
        others = set(range(len(self.items))) - self._matched.keys() - {index}
        return any(self._open_to(other, result) for other in others)

    def _surely_offered(self, index: int) -> list[StatedResult]:
        """What the reply gives for an item that nothing matches, where that is beyond doubt."""
        free = [r for r in self.results if self._open_to(index, r) and self._is_spare(r)]
        offered = self._by_name(index, free) or self._by_label(index, free)
        if not offered or offered[0].rank < Rank.SUMMARY:
            offered = self._by_place(index, free) or offered or self._by_likeness(index, free)
        offered = offered or self._by_unit(index, free)
        return [result for result in offered if not self._is_stranger(index, result)]

    def _by_name(self, index: int, free: list[StatedResult]) -> list[StatedResult]:
        """Items that share a name take as many results of that name in their order."""

        def may_be(item: int, result: StatedResult) -> bool:
            return self.is_named(item, result) and _within(self._part(item), result.label)

        named = _firmest([result for result in free if may_be(index, result)])
        waiting = [n for n in self._unmatched() if any(may_be(n, result) for result in named)]
        if len(waiting) < 2:
            return named
        return [named[waiting.index(index)]] if len(named) == len(waiting) else []

    def _by_label(self, index: int, free: list[StatedResult]) -> list[StatedResult]:
        part, others = self._part(index), set(range(len(self.items))) - {index}
        if any(self._part(n) and _within(part, self._part(n)) for n in others):
            return []
        found = _firmest([result for result in self.results if _under(part, result)])
        return found if len(found) == 1 and (self.items[index].label or found[0] in free) else []

    def _by_place(self, index: int, free: list[StatedResult]) -> list[StatedResult]:
        """From a list of the key's length, or the only box for the only item that is left."""
        listed, everyone = _firmest(self.results), list(range(len(self.items)))
        if not listed or listed[0].rank < Rank.SUMMARY:
            return []
        for places in (everyone, [n for n in everyone if self.items[n].question]):
            if len(places) == len(listed):
                placed = dict(zip(places, listed, strict=True))
                in_place = all(self.judged(n, placed[n].text) for n in self._matched)
                return [placed[index]] if in_place and placed[index] in free else []
        is_last = self._unmatched() == [index] == everyone[-1:]
        return listed if is_last and len(listed) == 1 and listed[0] in free else []

    def _by_likeness(self, index: int, free: list[StatedResult]) -> list[StatedResult]:
        """The one result that has the item's letter, as T has that of T_left, if no other has."""
        letters = [_letter(item.name) for item in self.items]
        found = _firmest([result for result in free if _letter(result.name) == letters[index]])
        alone = letters[index] and letters.count(letters[index]) == len(found) == 1
        return found if alone and found[0].rank > Rank.SECTION else []

    def _by_unit(self, index: int, free: list[StatedResult]) -> list[StatedResult]:
        """The one marked result of the item's dimension, if it fits no other item."""
        question = self.items[index].question
        if not question or not (question.unit or "Quantity" in heads(question.gold)):
            return []

        def differs(item: int, result: StatedResult) -> bool:
            return self._open_to(item, result) and self.judged(item, result.text).outcome == "wrong"

        marked = [result for result in _firmest(free) if result.rank > Rank.SECTION]
        found = [result for result in marked if differs(index, result)]
        if len(found) != 1 or any(differs(n, found[0]) for n in self._unmatched() if n != index):
            return []
        # The reply may have given the item without marking it.
        return [] if any(self._agrees(index, r) for r in self._working[-_MOST_STEPS:]) else found

    def _is_stranger(self, index: int, result: StatedResult) -> bool:
        """Whether a pure number has another letter, so that nothing shows it to be the item."""
        item = self.items[index]
        if item.label or not item.question or not result.name:
            return False
        gold = item.question.gold
        if not item.name:
            return bool(gold[0] == "Symbol")
        pure = not (item.question.unit or "Quantity" in heads(gold) or symbols_of(value_of(gold)))
        return pure and _letter(item.name) != _letter(result.name)

    def _unmatched(self) -> list[int]:
        return [n for n, item in enumerate(self.items) if item.question and n not in self._matched]

    def _qualified(self, index: int, result: StatedResult) -> Verdict:
        """The verdict on a result, after all that the reply says of it."""
        statement = result.statement
        later = [r.statement.start for r in self.results if r.statement.start >= statement.end]
        end = cues.sentence_start(self.text, later[0]) if later else len(self.text)
        if later and end <= statement.end:
            end = later[0] - (self.text[later[0] - 1] == "$")
        found = remarks.around(self.text[:end], statement)
        if found.problem or cues.DENIAL.search(" ".join(result.words.split()[-3:])):
            plain = found.problem and len(self.items) == 1 and not later
            problem = found.problem or "the formula is a bound or a denial"
            return Verdict("wrong" if plain else "undecided", problem)
        if found.replaced and (later or len(self.items) > 1):
            return Verdict("undecided", "the reply goes on to revise its answer")
        own = [other for other in self.results if other.statement is statement]
        unit = found.text.removeprefix(statement.text) if result is own[-1] else ""
        found.text = found.text if found.replaced else result.text + unit
        found.words += result.words
        if later:
            found.doubts = []  # they are the working of the next result
            found.unsure = found.unsure or self._later_revision(later[0], statement)
        for offers in (found.rivals, found.doubts):
            offers[:] = [offer for offer in offers if self._bears_on(index, result, offer)]
        return weighed(found, lambda text: self.judged(index, text))

    def _later_revision(self, following: int, statement: Passage) -> str:
        """A reply that takes something back at its end may mean any of its results."""
        if re.search(r"\b(?:or|alternatively)\W*\Z", self.text[statement.end : following], re.I):
            return "the reply offers an alternative"
        last = remarks.around(self.text, self.results[-1].statement)
        revised = last.problem or last.replaced or "revise" in last.unsure
        return "the reply goes on to revise its answer" if revised else ""

    def _bears_on(self, index: int, result: StatedResult, offer: str) -> bool:
        name = name_of(offer)
        return not name or name == result.name or bool(_same_name(name, self.items[index].name))


def _letter(name: str) -> str:
    return re.split(r"[_^'(]", name)[0]


def _firmest(found: list[StatedResult]) -> list[StatedResult]:
    """The distinct results of the highest rank. A summary that repeats one adds nothing."""
    top = max((result.rank for result in found), default=Rank.BOX)
    distinct: dict[str, StatedResult] = {}
    for result in found:
        if result.rank == top:
            value = re.sub(r"\s|\\[,;! ]|(?<=\\)[dt](?=frac)", "", result.text)
            repeats = not result.name and any(key.endswith(f"={value}") for key in distinct)
            if not repeats:
                distinct[value] = result
    return list(distinct.values())


def weighed(found: remarks.Found, judge: Callable[[str], Verdict]) -> Verdict:
    """The verdict on a formula, given its rivals and the doubts about it."""
    verdict, unsure = judge(found.text), found.unsure
    offers = found.rivals + found.doubts
    for other in offers[:_MOST_OFFERS] if verdict else ():
        if not (second := judge(other)):
            hedge = other in found.rivals and second.outcome == "wrong"
            reason = f"{HEDGE}: the reply also offers" if hedge else DOUBT
            answer = f"{verdict.answer} or {second.answer}"
            return Verdict("wrong" if hedge else "undecided", f"{reason} {other[:80]}", answer)
    if verdict.outcome == "wrong" and not found.rivals:
        for other in found.doubts[:_MOST_OFFERS]:
            if second := judge(other):
                answer = f"{verdict.answer} or {second.answer}"
                return Verdict("undecided", f"{DOUBT} {other[:80]}", answer)
        if (word := cues.SIGNED.search(found.words)) and judge(negated(found.text)):
            unsure = f"`{word[0]}` may carry the sign"
    if len(offers) > _MOST_OFFERS:
        unsure = "the reply goes on with many more formulas"
    return Verdict("undecided", unsure, f"{verdict.answer} ({unsure})") if unsure else verdict
