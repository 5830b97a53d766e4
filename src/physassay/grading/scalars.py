"""Compares two expressions as they were written, and says `wrong` only where that is earned."""

import copy
import dataclasses
import itertools
import re
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

from physassay.grading import customs, equations, precision, sorts
from physassay.grading.bounded import BoundedWorker
from physassay.grading.customs import replaced
from physassay.grading.matching import Matcher
from physassay.grading.names import kinship, spelling
from physassay.grading.precision import Margins
from physassay.grading.question import Question
from physassay.grading.verdict import PARTLY, Verdict, undecided
from physassay.notation.resolve import PER_CENT, negated
from physassay.notation.vocabulary import (
    CONSTANTS,
    COORDINATES,
    inferred_domains,
    is_vector,
    operators,
)
from physassay.values.render import text
from physassay.values.tree import (
    LEAVES,
    MINUS_ONE,
    ONE,
    ZERO,
    Tree,
    heads,
    inverse,
    symbols_of,
    walk,
)

_PLAIN = re.compile(r"(?!vec|hat|d?dot|nabla|partial|int|sum)[a-zA-Z]+(?:_\w+)?")
ONLY_THE_SIGN = "only the sign differs, which may be a convention"

_AXES = {"hatx", "haty", "hatz"}
_CLOSE = Fraction(1, 10)
_DIRECTION = re.compile(r"(?:and|what|which|[Ff]ind the|is the|its) direction")
_NOTHING = Fraction(0)


class ScalarMatcher:
    """`signs` are those of the gold's relations and of the answer's, such as ≈."""

    def __init__(
        self, question: Question, worker: BoundedWorker, signs: tuple[frozenset[str], ...]
    ) -> None:
        self.question, self._worker = question, worker
        self.context = customs.context_of(question.context)
        self._approximate = [not own.isdisjoint(("≈", r"\sim")) for own in signs]
        self._estimate = r"\sim" in signs[0] or (question.written and self.context.estimate)
        self._inferred: dict[str, dict[str, Any]] = {}
        self._rough = r"\sim" in signs[0] or (self._estimate and self._approximate[0])
        self.stated = _NOTHING, _NOTHING  # rtol and atol

    def limits(self, gold: Tree, answer: Tree, unit: bool = False) -> Margins:
        """To be taken before any conversion, which would hide the digits."""
        numeric = not symbols_of(gold)
        measured = numeric and (unit or self._approximate[0])
        written = precision.limits(gold, answer, measured, self._estimate and numeric)
        rtol = self.stated[0]
        if self.question.written:
            return written
        if not self.question.typed or not numeric:
            return Margins(rtol, rtol)
        if self._estimate or rtol < precision.ROUGH:
            return Margins(rtol, max(rtol, written.near * self._estimate))
        if (distance := precision.distance_from_one(gold)) and distance < rtol:
            return Margins(written.passes, rtol)
        return Margins(rtol, max(rtol, precision.rounding(gold)))

    def match(self, gold: Tree, answer: Tree, limits: Margins | None = None) -> Verdict:
        if gold == answer:
            return Verdict("correct", "identical")
        limits = limits or self.limits(gold, answer)
        if "Order" in heads(["List", gold, answer]):
            return self._series(gold, answer, limits)
        gold, answer = self.reconciled(gold, answer)
        if self.are_unrelated(gold, answer) and (excuse := self.other_symbols(gold, answer)):
            settled = self._by_the_question(gold, answer, limits)
            return undecided(excuse) if settled is None else settled
        verdict = self.plain(gold, answer, limits.passes)
        if verdict and answer == ZERO and symbols_of(gold) and not self.question.domains:
            return undecided("the gold would be zero only by what is assumed of its symbols")
        if verdict.outcome != "wrong":
            return verdict
        if (settled := self._by_the_question(gold, answer, limits)) is not None:
            return settled
        return self._unless_excused(gold, answer, limits, verdict)

    def are_unrelated(self, gold: Tree, answer: Tree) -> bool:
        """Whether each has symbols that the other lacks, so that no evaluation is worthwhile."""
        ours, theirs = _atoms(gold), _atoms(answer)
        crossed = heads(["List", gold, answer]) & {"Dot", "Cross"}  # which may turn an axis
        return bool(self.question.written and ours - theirs and theirs - ours and not crossed)

    def reconciled(self, gold: Tree, answer: Tree) -> tuple[Tree, Tree]:
        gold, answer = sorts.with_lengths(gold), sorts.with_lengths(answer)
        if self.question.written:
            gold, answer = (_unevaluated(_without_constant(tree)) for tree in (gold, answer))
        return customs.reconciled(gold, answer, self.question.domains, self.context)

    def plain(self, gold: Tree, answer: Tree, rtol: Fraction | None = None) -> Verdict:
        """Whether the two are equal, with each symbol independent of all others."""
        declared = self.question.domains
        rtol = self.limits(gold, answer).passes if rtol is None else rtol
        if ordered := operators([gold, answer], declared):
            gold, answer = (sorts.with_operators(tree, ordered) for tree in (gold, answer))
        if heads(["List", gold, answer]) & {"Dot", "Cross"}:
            try:
                if ordered:
                    raise sorts.Unsorted("vectors and operators are mixed")
                gold, answer = (sorts.in_components(tree, declared) for tree in (gold, answer))
            except sorts.Unsorted:
                gold, answer = _as_functions(gold), _as_functions(answer)
                verdict = self._evaluated(gold, answer, rtol)
                return verdict or undecided("the products of vectors differ in form")
        return self._evaluated(gold, answer, rtol)

    def within(self, domains: dict[str, dict[str, Any]]) -> "ScalarMatcher":
        """The same, for formulas made from those that these domains were inferred from."""
        other = copy.copy(self)
        other._inferred = domains | {f"{name}″": domain for name, domain in domains.items()}
        return other

    def _evaluated(self, gold: Tree, answer: Tree, rtol: Fraction) -> Verdict:
        declared = self.question.domains
        declared = declared | {f"{name}″": domain for name, domain in declared.items()}
        names = symbols_of(["List", gold, answer])
        domains = inferred_domains([gold, answer], declared)
        domains |= {name: self._inferred[name] for name in domains if name in self._inferred}
        # A formula with no sum in it may be the leading term of one that has.
        leading = ("Add" in heads(gold)) != ("Add" in heads(answer))
        approximate = self.question.written and (leading or any(self._approximate))
        manner = "approximate" if approximate else "inferred"
        domains |= {name: declared[name] for name in sorted(names & declared.keys())}
        question = dataclasses.replace(self.question, domains=dict(sorted(domains.items())))
        matcher = Matcher(question, self._worker, manner if names - declared.keys() else "declared")
        verdict = matcher.match(gold, answer, rtol, self.stated[1])
        signed = {n for n, domain in domains.items() if "positive" not in domain["assumptions"]}
        if verdict.reason.startswith(f"{PARTLY}:") and signed and signed <= COORDINATES:
            sure = "Abs" in heads(gold) and not self.question.written
            return verdict._replace(outcome="wrong") if sure else verdict
        return verdict

    def _by_the_question(self, gold: Tree, answer: Tree, limits: Margins) -> Verdict | None:
        """They may agree by the question's definitions, or but for a letter that each chose."""
        declared = self.question.domains
        directed = is_vector(gold, declared) and not is_vector(answer, declared)
        if directed and self.context.words and not _DIRECTION.search(self.context.words):
            gold, answer = self.reconciled(_magnitude(gold, declared), answer)
            if gold[:2] != ["Mul", MINUS_ONE] and self.plain(gold, answer, limits.passes):
                return Verdict("correct", "equal in magnitude, and no direction is asked for")
        ours, theirs = symbols_of(gold), symbols_of(answer)
        defined = {
            name: tree
            for name, tree in self.context.definitions.items()
            if name in ours ^ theirs and len(symbols_of(tree)) > 1 and tree[0] in ("Mul", "Pow")
        }
        if defined:
            pair = self.reconciled(replaced(gold, defined), replaced(answer, defined))
            if verdict := self.plain(*pair, limits.passes):
                return verdict
        for renamed in self.renamed(gold, answer):
            if self.plain(gold, renamed, limits.passes):
                return undecided("the two agree only if letters that differ mean the same")
        return None

    def renamed(self, gold: Tree, answer: Tree) -> Iterator[Tree]:
        """The answer with the gold's letters for what each of the two names in its own way."""
        ours, theirs = symbols_of(gold), symbols_of(answer)
        missing, foreign = sorted(ours - theirs), sorted(theirs - ours)
        few = len(missing) == len(foreign) in (1, 2) and len(ours & theirs) >= 2
        for order in itertools.permutations(missing) if few and self.context.symbols else ():
            if all(map(self._may_stand_for, order, foreign)):
                pairs = zip(foreign, order, strict=True)
                yield replaced(answer, {old: ["Symbol", new] for old, new in pairs})

    def _may_stand_for(self, one: str, other: str) -> bool:
        """Whether two letters may be two authors' choices for one quantity."""
        pair = {one, other}
        if pair & CONSTANTS or not all(map(_PLAIN.fullmatch, pair)):
            return False
        given = [spelling(name) in self.context.symbols for name in pair]
        if not any(given):
            return pair not in ({"r", "d"}, {"R", "D"}, {"R", "d"}, {"r", "D"})
        # Beside a given ω or m, an ω₀ or a μ is another frequency or mass.
        apart = one.partition("_")[0] == other.partition("_")[0] or "mu" in pair
        return not all(given) and not apart and kinship(one, other) in ("alike", "akin")

    def _unless_excused(self, gold: Tree, answer: Tree, limits: Margins, wrong: Verdict) -> Verdict:
        excuse = next(filter(None, self._excuses(gold, answer, limits)), "")
        return undecided(excuse) if excuse else wrong

    def _excuses(self, gold: Tree, answer: Tree, limits: Margins) -> Iterator[str]:
        """Each reason, if any, why a difference does not show that the answer is wrong."""
        declared, written = self.question.domains, self.question.written
        close = min(limits.near, _CLOSE)
        vectors = [is_vector(tree, declared) for tree in (gold, answer)]
        if vectors[0] != vectors[1] and ZERO not in (gold, answer):
            gold, answer = self.reconciled(_magnitude(gold, declared), _magnitude(answer, declared))
            if any(self.plain(gold, x, close) for x in (answer, negated(answer))):
                yield "only one of the two has a direction"
        yield self.other_symbols(gold, answer)
        if written and gold[0] == "Symbol":
            yield "the gold is only a name"
        periodic = heads(["List", gold, answer]) & {"sin", "cos", "exp"}
        if written and periodic and "t" in symbols_of(gold) ^ symbols_of(answer):
            yield "only one of the two depends on time, and the other may be an amplitude"
        if written and heads(["List", gold, answer]) & {"atan", "asin", "acos", "acot"}:
            turns = (["Mul", ["Rational", n], ["Const", "pi"]] for n in ("2", "-2", "1", "-1"))
            if any(self.plain(gold, ["Add", answer, turn], limits.passes) for turn in turns):
                yield "the angles differ by a multiple of π"
        if limits.near > limits.passes and self._is_near(gold, answer, limits.near):
            yield "it is near the gold, but not within the digits that the gold is written with"
        if gold == ZERO and self._approximate[0] and not symbols_of(answer):
            yield "the gold is only roughly zero"
        if written and PER_CENT in walk(["List", gold, answer]):
            scaled = (["Mul", answer, factor] for factor in (PER_CENT, inverse(PER_CENT)))
            if any(self.plain(gold, tree, close) for tree in scaled):
                yield "it matches only if the per cent sign is a unit"
        if self._rough and symbols_of(gold) and self.proportional(gold, answer, symbols_of(gold)):
            yield "only a factor differs, and the gold is an estimate"
        if not symbols_of(["List", gold, answer]) <= declared.keys():
            for pair in customs.in_other_systems(gold, answer):
                if self.plain(*pair, limits.passes):
                    yield "it matches in another system of units"
        yield self._commutation(gold, answer)
        if written and any(self.plain(gold, moved, limits.passes) for moved in _shifted(answer)):
            yield "it matches with another origin"
        if written and self.context.words and self.plain(gold, negated(answer), close):
            yield ONLY_THE_SIGN

    def _is_near(self, gold: Tree, answer: Tree, near: Fraction) -> bool:
        if near < 1:
            return self.plain(gold, answer, near).correct
        return bool(self.plain(gold, answer, near) and self.plain(answer, gold, near))

    def other_symbols(self, gold: Tree, answer: Tree) -> str:
        """Symbols that only one side has may be tied to the rest in a way that is not known."""
        ours, theirs, declared = _atoms(gold), _atoms(answer), self.question.domains.keys()
        foreign, missing = theirs - ours - declared - {"±"}, ours - theirs - declared - {"±"}
        if not self.question.written:
            foreign -= _like_states(foreign, ours)
            if foreign:
                return f"the answer has {min(foreign)[:40]}, which the gold lacks"
            if unknown := [name for name in missing if re.search(r"[(/]|nabla|int|sum", name)]:
                return f"nothing is known of {min(unknown)[:40]}, which the answer lacks"
            numeric = missing and not theirs and "Float" in heads(answer)
            return "the answer is a number, and the gold a formula" if numeric else ""
        if not foreign and not missing:
            return ""
        if ZERO in (gold, answer) and not any("(" in name for name in ours | theirs):
            return ""
        if not ours or not theirs:
            return "only one of the two is a number"
        for name in sorted(foreign | missing):
            if name not in CONSTANTS and not self.context.gives(name):
                return f"only one of the two has {name[:40]}, which the question does not give"
        if foreign and missing and len(foreign) == len(missing) == 1:
            renamed = replaced(answer, {min(foreign): ["Symbol", min(missing)]})
            if self.plain(gold, renamed).outcome != "wrong":
                return f"it matches only if {min(foreign)[:40]} is {min(missing)[:40]}"
        return ""

    def _commutation(self, gold: Tree, answer: Tree) -> str:
        """A random operator obeys no commutation relation, and a real one may."""
        if not (names := operators([gold, answer], self.question.domains)):
            return ""
        if sorts.have_same_words(gold, answer, names) and "Commutator" not in heads(
            ["List", gold, answer]
        ):
            return ""
        if sorts.may_commute(names):
            return "it differs in the order of operators that may commute"
        states = all("⟩" in name or "⟨" in name for name in names)
        ours, theirs = sorts.as_commuting(gold), sorts.as_commuting(answer)
        reordered = states or (
            ZERO not in (gold, answer) and self._evaluated(ours, theirs, _NOTHING)
        )
        return "" if reordered else "the two may be equal by a commutation relation"

    def proportional(self, gold: Tree, answer: Tree, names: set[str]) -> Verdict:
        """The ratio is free of these symbols if it is the same with each of them renamed."""
        renamed = {name: ["Symbol", f"{name}″"] for name in names}
        crossed = ["Mul", gold, replaced(answer, renamed)], ["Mul", replaced(gold, renamed), answer]
        if operators([gold, answer], self.question.domains) or self.plain(ZERO, answer):
            return undecided("the relations differ in form")
        return self.plain(*crossed)

    def _series(self, gold: Tree, answer: Tree, limits: Margins) -> Verdict:
        (ours, *shorter), (theirs, *cut) = _truncations(gold), _truncations(answer)
        if "Order" in heads(["List", ours, theirs]):
            verdict = self.plain(_as_functions(gold), _as_functions(answer))
            return verdict or undecided("the remainder of the series is not understood")
        verdict = self.match(ours, theirs, limits)
        if verdict and _orders(gold) and _orders(answer) and _orders(answer) < _orders(gold):
            return undecided("the answer claims a lower order than the gold")
        if verdict.outcome != "wrong":
            return verdict
        for tree in cut:
            if self.plain(ours, tree, limits.passes):
                if _are_beyond(theirs, tree, gold):
                    return Verdict("correct", "equal to the gold's order")
                return undecided("the answer has further terms of the series")
        if any(self.plain(tree, theirs, limits.passes) for tree in shorter):
            return undecided("the answer has fewer terms of the series")
        closed = any("Order" not in heads(x) and _is_closed_form(x) for x in (gold, answer))
        return undecided("only one of the two is a series") if closed else verdict


def _atoms(tree: Tree) -> set[str]:
    """Its symbols, and the values of the functions that nothing is known of."""
    applied = {f"{node[1][1]}({node[2:]})" for node in walk(tree) if node[0] == "Apply"}
    return {name.replace("^dagger", "") for name in symbols_of(tree)} | applied


def _like_states(foreign: set[str], known: set[str]) -> set[str]:
    """|n − 1⟩ is not |n + 1⟩, nor one axis another, but |↑⟩ may well be |+⟩."""

    def pattern(name: str) -> str:
        return re.sub(r"^⟨(.*)\|$", r"|\1⟩", re.sub(r"[-+]?\d", "0", name))

    states = {pattern(name) for name in known if name[0] == "|"}
    axes = foreign & _AXES if known & _AXES else set()
    return axes | {name for name in foreign if pattern(name) in states}


def _magnitude(tree: Tree, declared: dict[str, dict[str, object]]) -> Tree:
    vectors = {name for name in symbols_of(tree) if is_vector(["Symbol", name], declared)}
    lengths = {
        n: ONE if spelling(n).startswith("hat") else ["Symbol", n.removeprefix("vec")]
        for n in vectors
    }
    return tree if len(vectors) > 1 or heads(tree) & {"Dot", "Cross"} else replaced(tree, lengths)


def _as_functions(tree: Tree) -> Tree:
    if tree[0] in LEAVES:
        return tree
    rest = list(map(_as_functions, tree[1:]))
    return (
        ["Apply", ["Str", tree[0]], *rest]
        if tree[0] in ("Dot", "Cross", "Order")
        else [tree[0], *rest]
    )


def _without_constant(tree: Tree) -> Tree:
    """A constant of integration may be written or left out."""
    last = tree[-1]
    return (
        tree[:-1]
        if tree[0] == "Add" and last[0] == "Symbol" and spelling(last[1]) == "const"
        else tree
    )


def _shifted(tree: Tree) -> Iterator[Tree]:
    """With a coordinate measured from the middle or the other end of a length beside it."""
    for axis in sorted(symbols_of(tree) & {*"xyz"}):
        sums = (n for n in walk(tree) if n[0] == "Add" and ["Symbol", axis] in n)
        lengths = sorted(symbols_of(["List", *sums]) - COORDINATES)[:2]
        for length, share in itertools.product(lengths, ("1/2", "-1/2", "1", "-1")):
            step = ["Mul", ["Rational", share], ["Symbol", length]]
            yield replaced(tree, {axis: ["Add", ["Symbol", axis], step]})


def _unevaluated(tree: Tree) -> Tree:
    """With each integral or endless sum as a name. To evaluate one would take seconds."""
    if tree[0] == "Integral" or (tree[0] in ("Sum", "Product") and ["Const", "oo"] in tree[-1]):
        return ["Symbol", text(tree)]
    return tree if tree[0] in LEAVES else [tree[0], *map(_unevaluated, tree[1:])]


def _is_closed_form(tree: Tree) -> bool:
    """Whether it has a series of its own, as a function or the root of a sum has."""
    sums = any(node[0] == "Pow" and "Add" in heads(node[1]) for node in walk(tree))
    return sums or bool(heads(tree) - {*LEAVES, "Add", "Mul", "Pow"})


def _is_remainder(term: Tree) -> bool:
    return "Order" in (term[0], term[0] == "Mul" and term[-1][0])


def _truncations(tree: Tree) -> list[Tree]:
    """A series without its remainder, and then without each of its last few terms in turn."""
    if tree[0] == "Add":
        terms = [term for term in tree[1:] if not _is_remainder(term)] or [ZERO]
        if len(terms) < len(tree) - 1 or "Order" not in heads(tree):
            return [["Add", *terms[:n]] for n in range(len(terms), max(0, len(terms) - 4), -1)]
    if tree[0] == "Mul" and tree[-1][0] == "Add":
        return [[*tree[:-1], last] for last in _truncations(tree[-1])]
    return [tree]


def _orders(tree: Tree) -> list[int]:
    bounds = [node[1] for node in walk(tree) if node[0] == "Order" and len(node) > 1]
    found = (equations.degrees(bound, name) for bound in bounds for name in symbols_of(bound))
    return [abs(min(powers)) for powers in itertools.islice(found, 1) if powers]


def _are_beyond(series: Tree, start: Tree, gold: Tree) -> bool:
    """Whether the terms of a series that follow its start lie within the gold's remainder."""
    bounds = [node[1] for node in walk(gold) if node[0] == "Order" and len(node) > 1]
    if len(bounds) != 1 or len(names := symbols_of(bounds[0])) != 1:
        return False
    while series[0] == "Mul":
        series, start = series[-1], start[-1]
    least, extra = (
        equations.degrees(t, min(names)) for t in (bounds[0], ["Add", *series[len(start) :]])
    )
    return bool(least and extra and min(extra) >= min(least) > 0)
