"""Ranks the parts whose gold deserves a second look."""

import contextlib
import dataclasses
import math
import operator
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

from msgspec.structs import replace

from physassay.corpus.item_lines import tag
from physassay.gold.checks import agreement
from physassay.grading import Grader, Question
from physassay.grading.formulas import value_of
from physassay.grading.results import read_key
from physassay.records import Graded, Record
from physassay.scoring.answer_key import AnswerKey, Item
from physassay.scoring.reviews import Reviews
from physassay.storage.files import digest, write_bytes
from physassay.storage.lines import encoded, parsed
from physassay.storage.versions import code_version
from physassay.values.exact import NotExact, exact
from physassay.values.render import brief
from physassay.values.tree import CONTAINERS, NO_GOLD, Tree, rational

_DECIDING = operator.attrgetter(
    "entry", "track", "protocol", "run", "outcome", "answer_id", "review", "trap"
)
_STATUS_ORDER = ("open", "trap", "upheld")
_NARROW = 10  # times the tolerance
_ROUGHEST = 0.5  # the relative tolerance of a key that is written with one digit
_MOST_CLUSTERS = 12  # comparing expressions is costly, and a rare answer proves nothing
_PI: Tree = ["Const", "pi"]
_FACTORS: dict[str, Tree] = {
    "sign": rational(-1),
    "factor 2": rational(2),
    "factor 1/2": rational(Fraction(1, 2)),
    "factor 2π": ["Mul", rational(2), _PI],
    "factor 1/(2π)": ["Pow", ["Mul", rational(2), _PI], rational(-1)],
}


class Dispute(Record, frozen=True):
    """A row of disputes.csv, as far as `other_answers`. Its signals are of one answer alone."""

    rank: int
    status: str
    family: str
    variant: str
    part: str
    level: str
    split: str
    score: float
    signals: str
    models: int
    entries: str
    attempts: int
    correct_attempts: int
    answer: str
    answer_id: str
    gold: str
    trap: str
    basis: str
    other_answers: int  # that raise a doubt too, and have no row of their own
    excerpt: str
    answers: list[str]  # the id of each spelling of the answer


@dataclass
class _Cluster:
    """Wrong attempts that gave the same value, to within the part's tolerance."""

    value: Tree
    size: float | None
    attempts: list[Graded]


def build(
    attempts: list[Graded], key: AnswerKey, reviews: Reviews, models: dict[str, str], cache: Path
) -> tuple[list[Dispute], list[Dispute]]:
    """The disputes in order, and every doubt that lies behind them.

    `models` gives each entry's model, since two entries of one model are not two opinions.
    """
    known, cached = dict[str, list[Dispute]](), {}
    with contextlib.suppress(OSError, ValueError):
        known = parsed(cache.read_bytes(), dict[str, list[Dispute]])
    by_item = defaultdict(list)
    for attempt in attempts:
        if not attempt.control and not attempt.awaiting:
            by_item[attempt.family, attempt.variant, attempt.part].append(attempt)
    found, every = list[Dispute](), list[Dispute]()
    with Grader() as grader:
        for where, group in by_item.items():
            item = key[where]
            name = digest(
                [
                    code_version("values", "notation", "grading", "scoring"),
                    item.version,
                    item.family.data_key,
                ],
                [
                    item.evidence.gold,
                    item.evidence.basis,
                    where,
                    models,
                    list(map(_DECIDING, group)),
                ],
            )
            doubts = known[name] if name in known else list(_doubts(item, group, models, grader))
            if not grader.take_caveat():
                cached[name] = doubts
            every += doubts
            found += _strongest(doubts, upheld=bool(reviews.upholding(item)))
    write_bytes(cache, encoded(cached))
    found.sort(
        key=lambda d: (
            _STATUS_ORDER.index(d.status),
            -d.score,
            d.level,
            d.family,
            d.variant,
            d.part,
        )
    )
    return [replace(dispute, rank=rank) for rank, dispute in enumerate(found, 1)], every


def _strongest(doubts: list[Dispute], upheld: bool) -> Iterator[Dispute]:
    """The strongest doubt speaks for the part. One that a trap explains is listed apart."""
    for status in ("open", "trap"):
        if alike := [doubt for doubt in doubts if doubt.status == status]:
            first = max(alike, key=lambda doubt: doubt.score)
            others = len(alike) - 1
            yield replace(first, status="upheld" if upheld else status, other_answers=others)


def _doubts(
    item: Item, group: list[Graded], models: dict[str, str], grader: Grader
) -> Iterator[Dispute]:
    tries = Counter(attempt.entry for attempt in group)
    correct = sum(attempt.outcome == "correct" for attempt in group)

    def doubt(attempts: list[Graded], signals: dict[str, float]) -> Dispute:
        entries = sorted({attempt.entry for attempt in attempts})
        # Answers that match the gold are evidence for it.
        weight = 0.5 + 0.5 * len(attempts) / (len(attempts) + correct)
        first = attempts[0]
        return Dispute(
            rank=0,
            status="trap" if first.trap else "open",
            family=first.family,
            variant=first.variant,
            part=first.part,
            level=first.level,
            split=first.split,
            score=round(sum(signals.values()) * weight, 3),
            signals="; ".join(signals),
            models=len({models.get(entry, entry) for entry in entries}),
            entries="; ".join(entries),
            attempts=len(attempts),
            correct_attempts=correct,
            answer=first.answer,
            answer_id=first.answer_id,
            gold=_gold(item) if item.has_gold else "",
            trap=first.trap,
            basis=item.evidence.basis,
            other_answers=0,
            excerpt=first.excerpt,
            answers=list(dict.fromkeys(attempt.answer_id for attempt in attempts)),
        )

    unreviewed = [attempt for attempt in group if not attempt.review]
    undecided = defaultdict(list)
    for attempt in unreviewed:
        if attempt.outcome == "undecided":
            undecided[attempt.answer_id].append(attempt)
    yield from (doubt(alike, {"undecided": 2}) for alike in undecided.values())
    for where, question, wrong in _misses(item.question, unreviewed):
        for cluster in _clusters(wrong, question, grader):
            given = Counter(attempt.entry for attempt in cluster.attempts)
            agreeing = len({models.get(entry, entry) for entry in given})
            signals: dict[str, float] = (
                {f"{agreeing} models agree": 4 * agreeing} if agreeing > 1 else {}
            )
            if any(count >= 3 and 5 * count >= 4 * tries[entry] for entry, count in given.items()):
                signals["one model in nearly every run"] = 3
            if slip := _slip(cluster.value, question, grader):
                signals[slip] = 2
            if signals:
                yield doubt(cluster.attempts, {name + where: n for name, n in signals.items()})


def _misses(
    question: Question, attempts: list[Graded]
) -> Iterator[tuple[str, Question, list[Graded]]]:
    """The wrong attempts with their values: at the whole, or at each item, which is then named."""
    wrong = [attempt for attempt in attempts if attempt.outcome == "wrong"]
    if not question.items:
        yield "", question, [attempt for attempt in wrong if attempt.value]
    for index, item in enumerate(question.items):
        if not (own := item.question):
            continue
        found = []
        for attempt in wrong:
            said = attempt.items[index]
            read = said.outcome == "wrong" and read_key(said.answer, own.context, own.unit)
            if read and read.unit == own.unit:
                found.append(replace(attempt, answer=said.answer, value=value_of(read.gold)))
        bare = dataclasses.replace(own, gold=value_of(own.gold))
        yield f" in {tag(item.label or str(index + 1))}", bare, found


def _gold(item: Item) -> str:
    if item.question.items:
        return "; ".join(own.key for own in item.question.items)[:2000]
    return brief(item.question.gold, 2000)


def _clusters(attempts: list[Graded], question: Question, grader: Grader) -> list[_Cluster]:
    same_text: dict[str, list[Graded]] = defaultdict(list)
    for attempt in attempts:
        same_text[attempt.answer_id].append(attempt)
    clusters: list[_Cluster] = []
    may_match = _screen(question, 1)
    for alike in sorted(same_text.values(), key=len, reverse=True):
        value = alike[0].value or NO_GOLD
        size = _size(value)
        # Plain numbers are screened by size, so all of them can be compared with each other.
        near = [c for c in clusters if may_match(size, c.size)]
        for cluster in near[:_MOST_CLUSTERS]:
            if _same(cluster.value, value, question, grader):
                cluster.attempts += alike
                break
        else:
            clusters.append(_Cluster(value, size, list(alike)))
    return clusters


def _size(value: Tree) -> float | None:
    while value[0] in ("List", "Matrix") and len(value) > 1:
        value = value[1]
    try:
        return float(value[1]) if value[0] == "Float" else abs(complex(*exact(value)))
    except (NotExact, OverflowError):
        return None


def _screen(question: Question, times: float) -> Callable[[float | None, float | None], bool]:
    """A quick test that two sizes pass if their values are within some times the tolerance."""
    if isinstance(question.rtol, list) or isinstance(question.atol, list) or question.comparison:
        return lambda *sizes: True
    rtol, atol = (4 * times * float(tolerance) for tolerance in (question.rtol, question.atol))
    rtol = max(rtol, _ROUGHEST) if question.written else rtol
    return lambda a, b: (
        a is None or b is None or math.isclose(abs(a), abs(b), rel_tol=rtol + 1e-12, abs_tol=atol)
    )


def _same(target: Tree, value: Tree, question: Question, grader: Grader) -> bool:
    try:
        return agreement.close(grader, dataclasses.replace(question, gold=target), value)
    except ValueError:  # the target does not have the shape of the tolerances
        return False


def _times(factor: Tree, value: Tree) -> Tree:
    if value[0] in CONTAINERS:
        return [value[0], *(_times(factor, item) for item in value[1:])]
    return value if value[0] == "Str" else ["Mul", factor, value]


def _slip(value: Tree, question: Question, grader: Grader) -> str:
    """How the value differs from the gold, if it is by one of the usual slips."""
    size, gold_size = _size(value), _size(question.gold)
    factors = dict(_FACTORS)
    powers = [-3, -2, -1, 1, 2, 3]
    if size and gold_size and 1e-300 < (ratio := abs(size / gold_size)) < 1e300:
        powers = [power for power in [round(math.log10(ratio))] if power]
        usual = {"sign": 1, "factor 2": 2, "factor 1/2": 0.5, "factor 2π": math.tau}
        expected, near = usual | {"factor 1/(2π)": 1 / math.tau}, _screen(question, 1)
        factors = {k: v for k, v in factors.items() if near(size, expected[k] * gold_size)}
        powers = [power for power in powers if near(size, 10.0**power * gold_size)]
    factors |= {f"factor 1e{power}": rational(Fraction(10) ** power) for power in powers}
    for name, factor in factors.items():
        if _same(_times(factor, question.gold), value, question, grader):
            return name
    if not _screen(question, _NARROW)(size, gold_size):
        return ""
    loose = dataclasses.replace(
        question,
        rtol=agreement.scaled(question.rtol, Fraction(_NARROW)),
        atol=agreement.scaled(question.atol, Fraction(_NARROW)),
    )
    return "narrow miss" if _same(question.gold, value, loose, grader) else ""
