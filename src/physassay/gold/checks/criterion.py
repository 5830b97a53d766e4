"""When a second program confirms the gold: by a margin, or within the errors that both report."""

import math
from dataclasses import dataclass
from decimal import ROUND_DOWN, ROUND_UP, Context, Decimal
from fractions import Fraction
from statistics import NormalDist

from physassay.gold.checks import agreement
from physassay.gold.checks.error_bars import Measured, Pair, decimal, pairs
from physassay.grading import Grader, Question
from physassay.grading.kinds.number import Number
from physassay.grading.question import tightest
from physassay.records import Digits
from physassay.values.tree import Tree, walk

GOLD_ERRORS = 3  # so many of the gold's own errors must fit in the tolerance
_ROUND = 6  # a decimal with fewer digits than this is taken for a round value


def threshold(sigmas: float, comparisons: int) -> Decimal:
    """Bonferroni's bound: all together are as unlikely to pass it as one is to pass `sigmas`."""
    chance = math.erfc(sigmas / math.sqrt(2)) / max(comparisons, 1)
    return Decimal(f"{-NormalDist().inv_cdf(chance / 2):.3f}")


def _up(value: Decimal) -> str:
    return f"{float(Context(2, ROUND_UP).plus(value)):g}"


def _down(value: Decimal) -> str:
    return f"{float(Context(2, ROUND_DOWN).plus(value)):g}"


def _tolerance_for(needed: list[Decimal], found: list[Pair]) -> str:
    """The setting under which each number's tolerance is at least what it needs."""
    if all(pair.size for pair in found):
        return f"rtol: {_up(max(n / pair.size for n, pair in zip(needed, found, strict=True)))}"
    return f"atol: {_up(max(needed))}"


@dataclass(frozen=True)
class Criterion:
    grader: Grader
    margin: Fraction
    threshold: Decimal | None  # of errors, for one comparison

    def _statistical(self, found: list[Pair]) -> bool:
        return bool(self.threshold) and any(pair.error for pair in found)

    def _allowed(self, pair: Pair) -> Decimal:
        return max((self.threshold or 0) * pair.error, pair.tolerance / decimal(self.margin))

    def steady(self, question: Question, gold: Measured, second: Measured) -> bool:
        if self._statistical(found := pairs(question, gold, second)):
            return all(pair.gap <= self._allowed(pair) for pair in found)
        return agreement.close(self.grader, question, second.value, self.margin)

    def compatible(self, question: Question, gold: Measured, second: Measured) -> bool:
        """Within the tolerance itself, widened by the errors if they count."""
        if agreement.close(self.grader, question, second.value):
            return True
        found, limit = pairs(question, gold, second), self.threshold or 0
        return self._statistical(found) and all(
            p.gap <= p.tolerance + limit * p.error for p in found
        )

    def disagreement(
        self, question: Question, gold: Measured, second: Measured
    ) -> tuple[str, str] | None:
        """How far apart they are, with what would pass, and the rule that they break."""
        if self.steady(question, gold, second):
            return None
        found = pairs(question, gold, second)
        apart = max((pair.gap / pair.error for pair in found if pair.error), default=None)
        distance = "" if apart is None else f"They are {_up(apart)} errors apart. "
        if self._statistical(found):
            return distance, (
                f"They may differ by {self.threshold:.1f} errors. Look for a bias, or for errors "
                "that are too small, as when correlated samples count as independent."
            )
        rule = f"They must agree {float(self.margin):g} times more closely than the tolerance."
        if self.threshold:
            rule += " To be compared within their errors, they must report them."
        if not any(pair.gap for pair in found):
            return distance, rule
        passing = [f"`{_tolerance_for([p.gap * decimal(self.margin) for p in found], found)}`"]
        room = min(pair.tolerance / pair.gap for pair in found if pair.gap)
        passing += [f"`agreement: {{margin: {_down(room)}}}`"] if room >= 1 else []
        if apart is not None and apart <= 4:
            passing.append("`agreement: {sigmas: 4}`")
        return f"{distance}They would agree under {' or '.join(passing)}", rule

    def doubt(
        self, question: Question, measured: Measured, is_gold: bool
    ) -> tuple[str, str] | None:
        """A solver that doubts its own digits does not prove them by agreeing."""
        if measured.error is None or (self.threshold and not is_gold):
            return None
        factor = Decimal(GOLD_ERRORS) if self.threshold else decimal(self.margin)
        factor = max(factor, Decimal(GOLD_ERRORS)) if is_gold else factor
        share = "" if factor == 1 else f"1/{float(factor):g} of "
        rule = f"That must be under {share}the tolerance."
        if not self.threshold and share:
            rule += " For a statistical error, set `agreement: {sigmas: 4}`."
        found = pairs(question, measured, measured._replace(error=None))
        if measured.error[0] != "List" and not self.threshold:
            # One error for a list is that of its largest number, and an expression has numbers too.
            leaves = [node for node in walk(measured.value) if node[0] in ("Float", "Rational")]
            rtol, atol = map(tightest, question.tolerances())
            flat = Question(Number.traits, ["List", *leaves], rtol, atol)
            both = (Measured(flat.gold, error) for error in (measured.error, None))
            found = sorted(pairs(flat, *both))[-1:] or found
        if not found:
            fine = measured.error[0] in ("Float", "Rational")  # too extreme to check cheaply
            return None if fine else ("", "Give one error, or one for each number.")
        if all(pair.errors[0] * factor <= pair.tolerance for pair in found):
            return None
        needed = [pair.errors[0] * factor for pair in found]
        most = _down(min(pair.tolerance for pair in found) / factor)
        return f"An error of {most} would pass, or `{_tolerance_for(needed, found)}`", rule

    def bluntness(
        self, question: Question, gold: Measured, second: Measured, traps: dict[str, Tree]
    ) -> tuple[str, str] | None:
        """A wrong answer that the second value cannot exclude, and the error that would."""
        found, limit = pairs(question, gold, second), self.threshold
        if not limit or not any(pair.errors[1] for pair in found):
            return None
        # A check that cannot even tell the gold from half of it confirms nothing.
        for pair in found:
            if pair.tolerance < pair.size / 2 <= limit * pair.errors[1]:
                return "half the gold", _down(pair.size / 2 / limit)
        for name, trap in traps.items():
            against = pairs(question, second, Measured(trap))
            if against and all(pair.gap <= limit * pair.errors[0] for pair in against):
                return f"the trap `{name}`", _down(max(pair.gap for pair in against) / limit)
        return None


def confirmed(question: Question, gold: Measured, second: Measured, digits: Digits) -> Digits:
    """The digits of agreement, less those that are luck: beyond an error, or not even printed."""
    bounds = [digits]
    for pair in pairs(question, gold, second):
        scale = max(pair.size, Decimal(1)) if question.atol else pair.size
        if pair.error and scale:
            bounds.append(max(0, math.floor((scale / pair.error).log10())))
    for value in (gold.value, second.value):
        decimals = (Decimal(node[1]) for node in walk(value) if node[0] == "Float")
        printed = max((len(number.as_tuple().digits) for number in decimals), default=0)
        bounds += [printed] if printed >= _ROUND else []
    return agreement.fewest(bounds)
