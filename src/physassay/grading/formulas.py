"""Matches a formula against the gold: its names, relations, units and conditions.

The expressions in them go to the same ball arithmetic as those that code returns.
"""

import dataclasses
import re
from collections.abc import Callable

from physassay.grading import equations, quantities
from physassay.grading.bounded import BoundedWorker
from physassay.grading.matching import Matcher, every
from physassay.grading.question import Question, Tolerance
from physassay.grading.verdict import Verdict
from physassay.notation.expressions import CHARGE, COMPOUND, EITHER_SIGN, EULER
from physassay.values.render import brief
from physassay.values.tree import MINUS_ONE, ONE, Tree, heads, substituted, symbols_of

OTHER_NAME = "the names differ in a sign"
POSITIVE = {"assumptions": ["positive", "real"]}
_RELATIONS = ("Chain", "Greater", "And", "Relation")
_SEQUENCES = ("Items", "Tuple", "List", "Matrix")
_DIRECTION = re.compile(
    r"(?:directed|pointing|radially|vertically|(?:to|into|outof|towards?|awayfrom)the[a-z]{3,8}"
    r"|(?:up|down|in|out)(?:wards?)?|(?:counter|anti)?clockwise|attractive|repulsive)+"
)
_HARMLESS = re.compile(
    r"(?:for|where|with|when|\w{1,2}(?:=[-±]?\d.*…|inmathbb))(?!.*(?:for|other))"
)


def _undecided(reason: str) -> Verdict:
    return Verdict("undecided", reason)


def _best(verdicts: list[Verdict]) -> Verdict:
    return min(verdicts, key=lambda found: ("correct", "undecided", "wrong").index(found.verdict))


def _is_name(tree: Tree) -> bool:
    listed = tree[0] in ("Tuple", "List") and all(map(_is_name, tree[1:]))
    return listed or tree[0] == "Symbol"


def named(tree: Tree) -> tuple[Tree | None, list[Tree]]:
    """The name that a formula defines, if it does, and the forms of its value."""
    defines = tree[0] == "Chain" and _is_name(tree[1])
    if defines and not symbols_of(tree[1]) & symbols_of(["List", *tree[2:]]):
        return tree[1], tree[2:]
    return None, [tree]


def value_of(tree: Tree) -> Tree:
    return named(tree)[1][-1]


class FormulaMatcher:
    def __init__(self, question: Question, worker: BoundedWorker) -> None:
        self.question, self._worker = question, worker

    def whole(self, gold: Tree, answer: Tree) -> Verdict:
        question, gold, answer = self.question, _from_code(gold), _from_code(answer)
        self._known = symbols_of(gold) | question.domains.keys() | {"±"}
        domains = dict.fromkeys(symbols_of(["List", gold, answer]), POSITIVE) | question.domains
        domains |= {f"{name}″": domain for name, domain in domains.items()}
        self._matcher = Matcher(dataclasses.replace(question, domains=domains), self._worker)
        self._positive = [n for n in domains if "positive" in domains[n].get("assumptions", ())]
        self._tolerances = question.tolerances()
        if question.comparison:
            return self._matcher.whole(gold, value_of(answer))
        verdict = self._statement(gold, answer)
        if verdict or "e" in question.domains or "e" not in symbols_of(["List", gold, answer]):
            return verdict
        # An undeclared e is a charge if the gold uses it as one, and may be Euler's number.
        if "e" in symbols_of(gold) and not heads(["List", gold, answer]) & {"exp", "Const"}:
            return verdict
        euler = self._statement(*(substituted(tree, CHARGE, EULER) for tree in (gold, answer)))
        return euler if euler or "e" not in symbols_of(gold) else verdict

    def _statement(self, gold: Tree, answer: Tree) -> Verdict:
        if gold == answer:
            return Verdict("correct", "identical")
        if "Qualified" in (gold[0], answer[0]):
            return self._qualified(gold, answer)
        if answer[0] == "Either" and gold[0] != "Either":
            verdict = every(self._statement(gold, offered) for offered in answer[1:])
            several = gold[0] == "Items" or "±" in symbols_of(gold)
            if not verdict and several:
                return _undecided("the alternatives may be the gold's several values")
            return verdict if verdict else verdict._replace(reason=f"a hedge: {verdict.reason}")
        if gold[0] == "Either":
            offered = answer[1:] if answer[0] in ("Either", "Items") else [answer]
            verdict = self._in_any_order(gold[1:], offered)
            return verdict if verdict else _undecided("the gold offers alternatives")
        if "Items" in (gold[0], answer[0]):
            return self._items(gold, answer)
        return self._item(gold, answer)

    def _qualified(self, gold: Tree, answer: Tree) -> Verdict:
        (ours, asked), (theirs, given) = (
            (tree[1], tree[2][1]) if tree[0] == "Qualified" else (tree, "")
            for tree in (gold, answer)
        )
        verdict = self._statement(ours, theirs)
        harmless = _HARMLESS.match(asked or given) and not (asked and given)
        direction = not asked and _DIRECTION.fullmatch(given)
        if asked == given or harmless or direction or verdict.verdict == "wrong":
            return verdict
        return _undecided(f"the words beside the formula are not understood ({given or asked})")

    def _items(self, gold: Tree, answer: Tree) -> Verdict:
        ours, theirs = _members(gold), _members(answer)
        if len(ours) != len(theirs):
            missing = len(theirs) < len(ours) and "±" not in symbols_of(answer)
            counts = f"{len(theirs)} values where the gold has {len(ours)}"
            return Verdict("wrong" if missing else "undecided", counts)
        names = [[repr(named(item)[0]) for item in items] for items in (ours, theirs)]
        if "None" not in names[0] and sorted(names[0]) == sorted(names[1]):
            ours, theirs = (sorted(x, key=lambda i: repr(named(i)[0])) for x in (ours, theirs))
            return self._in_order(ours, theirs, self._statement)
        verdict = self._in_order(ours, theirs, self._statement)
        if verdict or not self._in_any_order(ours, theirs):
            return verdict
        unordered = all(item[0] in _RELATIONS and not named(item)[0] for item in ours)
        return Verdict("correct" if unordered else "undecided", "it matches in another order")

    def _in_order(
        self, golds: list[Tree], answers: list[Tree], match: Callable[[Tree, Tree], Verdict]
    ) -> Verdict:
        whole, verdicts = self._tolerances, []
        for index, pair in enumerate(zip(golds, answers, strict=True)):
            self._tolerances = (_element(whole[0], index), _element(whole[1], index))
            verdict = match(*pair)
            verdicts.append(verdict._replace(reason=f"element {index + 1}: {verdict.reason}"))
        self._tolerances = whole
        return every(verdicts)

    def _in_any_order(self, golds: list[Tree], answers: list[Tree]) -> Verdict:
        left = list(answers)
        for gold in golds if len(golds) == len(answers) else ():
            verdicts = [self._statement(gold, answer) for answer in left]
            if not (best := _best(verdicts)):
                return best
            del left[verdicts.index(best)]
        return Verdict("wrong" if left else "correct", f"{len(answers)} elements, in any order")

    def _item(self, gold: Tree, answer: Tree) -> Verdict:
        (name, forms), (called, given) = named(gold), named(answer)
        if answer[0] == "Chain" and len(answer) == 3 and name == answer[2]:
            called, given = name, [answer[1]]
        # To name the value by one of the gold's own symbols is to state an equation.
        clash = called and name and symbols_of(called) & symbols_of(["List", *forms])
        if forms[0][0] not in _RELATIONS and given[0][0] not in _RELATIONS and not clash:
            verdict = self._forms(forms, given)
            labels = [re.sub("[-+±∓]", "", repr(label)) for label in (name, called)]
            if verdict and name != called and labels[0] == labels[1]:
                return _undecided(OTHER_NAME)
            return verdict
        if gold[0] != answer[0]:
            return self._unlike(gold, answer)
        if gold[0] == "Greater" or (gold[0] == "Chain" and len(gold) == len(answer) == 3):
            return self._relation(gold, answer)
        if gold[0] == "Chain":
            sides = self._value(gold[1], answer[1]) and self._forms(gold[2:], answer[2:])
            return sides or _undecided("the chains of equations differ")
        if gold[0] == "And":
            return self._in_any_order(gold[1:], answer[1:])
        if gold[0] == "Relation" and gold[1] == answer[1]:
            sides = self._in_order(gold[2:], answer[2:], self._value)
            return sides or _undecided("the relations differ in form")
        return self._unlike(gold, answer)

    def _unlike(self, gold: Tree, answer: Tree) -> Verdict:
        """One is a relation, and the other is of another kind."""
        ours, theirs = _as_interval(value_of(gold)), _as_interval(value_of(answer))
        if ours[0] == theirs[0] == "Interval":
            return self._value(ours, theirs)
        if gold[0] == "Chain" and answer[0] not in _RELATIONS and gold[-1] == ["Rational", "0"]:
            sides = self._value(gold[1], answer)
            return _undecided("it lacks `= 0`") if sides else Verdict("wrong", "it is no equation")
        bare = gold[0] not in _RELATIONS or named(gold)[0]
        if bare and answer[0] in ("Greater", "And") and value_of(gold)[0] not in COMPOUND:
            return Verdict("wrong", "the answer is only a bound")
        return _undecided("the answer and the gold are not statements of one kind")

    def _forms(self, golds: list[Tree], answers: list[Tree]) -> Verdict:
        """The last form must match. So must any other that the gold has a counterpart of."""
        verdicts = []
        for answer in answers:
            alike = [gold for gold in golds if symbols_of(gold) == symbols_of(answer)]
            if alike:
                verdicts.append(_best([self._value(gold, answer) for gold in alike]))
            elif answer is answers[-1] and (symbols_of(answer) or not verdicts):
                verdicts.append(_best([self._value(gold, answer) for gold in golds]))
        if len({verdict.correct for verdict in verdicts}) > 1:
            return _undecided("only some of the forms in the chain match")
        return every(verdicts) if len(verdicts) > 1 else verdicts[0]

    def _relation(self, gold: Tree, answer: Tree) -> Verdict:
        if (gold[1], gold[3:]) == (answer[1], answer[3:]) and self._value(gold[2], answer[2]):
            return Verdict("correct", "the same relation")
        if heads(["Add", *gold[1:], *answer[1:]]) & {*COMPOUND[:1], *COMPOUND[2:], "Quantity"}:
            if gold[2] == answer[2] and gold[3:] == answer[3:] and self._value(gold[1], answer[1]):
                return Verdict("correct", "the same relation")
            return _undecided("the relations differ in form")
        wholes = [equations.difference(*tree[1:3]) for tree in (gold, answer)]
        if len({"±" in symbols_of(whole) for whole in wholes}) > 1:
            return _undecided("only one of the relations has ±")
        verdict = equations.equivalent(
            wholes[0], wholes[1], gold[0] == "Greater", self._positive, self._scalar
        )
        if verdict and gold[3:] != answer[3:]:
            return _undecided("only one of the inequalities is strict")
        return self._unless_foreign(verdict, answer)

    def _value(self, gold: Tree, answer: Tree) -> Verdict:
        if gold == answer:
            return Verdict("correct", "identical")
        if answer[0] == "Quantity" or gold[0] == "Quantity":
            (ours, wanted), (theirs, given) = quantities.split(gold), quantities.split(answer)
            wanted, declared = wanted or self.question.unit, self.question.conventions
            return quantities.in_unit(
                theirs, given, wanted, declared, lambda x: self._value(ours, x)
            )
        if gold[0] in COMPOUND or answer[0] in COMPOUND:
            return self._compound(gold, answer)
        signs = ["±" in symbols_of(tree) for tree in (gold, answer)]
        if not any(signs):
            return self._unless_foreign(self._scalar(gold, answer), answer)
        ours, theirs = (
            [substituted(tree, EITHER_SIGN, sign) for sign in (ONE, MINUS_ONE)]
            for tree in (gold, answer)
        )
        verdict = every(map(self._value, ours, theirs))
        if not verdict and every(map(self._value, ours, theirs[::-1])):
            return _undecided("it matches with ± and ∓ exchanged")
        return verdict

    def _compound(self, gold: Tree, answer: Tree) -> Verdict:
        kinds = {gold[0], answer[0]}
        if "Interval" in kinds:
            gold, answer = _as_interval(gold), _as_interval(answer)
            if gold[0] == answer[0] and gold[3:] != answer[3:]:
                return Verdict("wrong", "the intervals differ in which ends they include")
            if gold[0] == answer[0]:
                return self._in_order(gold[1:3], answer[1:3], self._value)
        if kinds == {"Cases"}:
            asked, given = ({when[1]: value for _, value, when in x[1:]} for x in (gold, answer))
            if asked.keys() == given.keys() and len(asked) == len(gold) - 1 == len(answer) - 1:
                return every(self._value(asked[when], given[when]) for when in asked)
        if "Cases" in kinds or ("Symbol" in heads(answer) and _has_vectors(gold, answer)):
            return _undecided("the answer has another form than the gold")
        if gold[0] == "Set" and answer[0] in ("Set", *_SEQUENCES):
            return self._in_any_order(gold[1:], answer[1:])
        if not kinds <= {*_SEQUENCES}:
            return Verdict("wrong", f"the gold is {brief(gold)} and the answer {brief(answer)}")
        ours, theirs = (_entries(tree, flat=len(kinds) > 1) for tree in (gold, answer))
        if len(ours) != len(theirs):
            return Verdict("wrong", f"{len(theirs)} elements where the gold has {len(ours)}")
        verdict = self._in_order(ours, theirs, self._value)
        pair = len(ours) == 2 and self.question.kind.typeset
        if verdict and kinds == {"Tuple", "List"} and pair:
            return _undecided("the brackets differ, which matters if it is an interval")
        return verdict

    def _scalar(self, gold: Tree, answer: Tree) -> Verdict:
        rtol, atol = (_element(tolerance, 0, deep=True) for tolerance in self._tolerances)
        return self._matcher.match(gold, answer, rtol, atol)

    def _unless_foreign(self, verdict: Verdict, answer: Tree) -> Verdict:
        foreign = sorted(symbols_of(answer) - self._known)
        if foreign and verdict.verdict == "wrong":
            return _undecided(f"the answer has {foreign[0][:40]}, which the gold lacks")
        return verdict


def _element(tolerance: Tolerance, index: int, deep: bool = False) -> Tolerance:
    if not isinstance(tolerance, list):
        return tolerance
    inner = tolerance[min(index, len(tolerance) - 1)]
    return _element(inner, index, deep) if deep else inner


def _members(tree: Tree) -> list[Tree]:
    listed = value_of(tree)
    return listed[1:] if listed[0] in ("Items", "Tuple", "List", "Set") else [tree]


def _entries(tree: Tree, flat: bool) -> list[Tree]:
    """With `flat`, a row or a column is a list."""
    rows = tree[1:]
    if flat and tree[0] == "Matrix" and (len(rows) == 1 or all(len(row) == 2 for row in rows)):
        return [item for row in rows for item in row[1:]]
    return rows


def _has_vectors(*trees: Tree) -> bool:
    """One gives components, and the other uses vectors' own symbols."""
    scalars = (tree for tree in trees if tree[0] not in COMPOUND)
    return any(name.startswith(("hat", "vec")) for tree in scalars for name in symbols_of(tree))


def _as_interval(tree: Tree) -> Tree:
    if tree[0] in ("Tuple", "List") and len(tree) == 3:
        return ["Interval", *tree[1:], *[["Const", str(tree[0] == "Tuple")]] * 2]
    if tree[0] == "And" and len(tree) == 3 and tree[1][0] == tree[2][0] == "Greater":
        for lower, upper in (tree[1:], tree[:0:-1]):
            if lower[1] == upper[2] and lower[1][0] == "Symbol":
                return ["Interval", lower[2], upper[1], lower[3], upper[3]]
    return tree


def _from_code(gold: Tree) -> Tree:
    """A relation that a solver returned, in the heads that TeX is read into."""
    orders = {"StrictGreaterThan": "True", "GreaterThan": "False"}
    reversed_orders = {"StrictLessThan": "True", "LessThan": "False"}
    if gold[0] in orders:
        return ["Greater", *gold[1:], ["Const", orders[gold[0]]]]
    if gold[0] in reversed_orders:
        return ["Greater", *gold[:0:-1], ["Const", reversed_orders[gold[0]]]]
    return ["Chain", *gold[1:]] if gold[0] == "Equality" else gold
