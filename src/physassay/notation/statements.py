"""Reads a whole formula: one or more relations or expressions, with their units and conditions.

Besides the heads of any tree, the result may have these:

    Chain(a, b, …)          a = b = …
    Greater(a, b, strict)   and And(…) for a < x < b
    Relation(sign, a, b)    any other, such as ∝
    Items(…), Either(…)     joined by commas, or by "or"
    Quantity(a, unit)
    Qualified(a, words)     as with "for r > R"
"""

import itertools
import re
from collections.abc import Collection, Iterator, Mapping

from physassay.notation import unit_syntax
from physassay.notation.expressions import ExpressionReader
from physassay.notation.number_syntax import Unreadable
from physassay.notation.tokens import OPENERS, Token, spelt, tokenise
from physassay.values.tree import Tree, validate

_ORDERS = ("<", ">", "≤", "≥")
_RELATIONS = ("=", r"\sim", *_ORDERS, "≠", r"\propto", r"\to", r"\ll", r"\gg", r"\in")
_CONDITION = re.compile(r"[(,]? ?(?:for|where|with|when|if|at|as|in|inside|outside|along)\b")
_LABEL = re.compile(r"\(?(?:[a-h]|[ivx]{1,3}|\d)\) ?|.{1,40}:")
_MOST_WORDS = 5  # of a remark that is no condition, such as "to the left"


def _spellings(declared: Collection[str]) -> dict[str, str]:
    """Each declared name, by the forms that TeX may give it, less their underscores."""
    found = {}
    for name in declared:
        plain = re.sub(r"[\\{}_ ]", "", name).replace("lamda", "lambda").replace("prime", "'")
        found[re.sub(r"^(\w+?)(d?dot|hat|bar|vec|tilde)$", r"\2\1", plain)] = name
        found[re.sub("^var(?=epsilon|phi|theta)", "", plain)] = name
    return found | {name.replace("_", ""): name for name in declared}


def parse(text: str, declared: Collection[str] = (), other_way: bool = False) -> Tree:
    """Raises Unreadable or LimitError."""
    if "\\" not in text and re.search(r"\b[a-z]{3,} [a-z]{3,}\b", re.sub("sin|cos|tan", "", text)):
        words = set(re.findall("[a-z]{3,}", text))
        if not any(tokenise(word, declared)[0].text[1:] == word for word in words):
            raise Unreadable("it is prose")
    tokens = tokenise(text, declared)
    return validate(_Statements(_spellings(declared), other_way).whole(tokens))


def _outer(tokens: list[Token]) -> Iterator[tuple[int, Token]]:
    """The tokens in no brackets and in no script, with each outermost opening bracket."""
    depth = 0
    for index, token in enumerate(tokens):
        if not depth and (not index or tokens[index - 1].text not in ("_", "^")):
            yield index, token
        if not token.words:
            depth += token.text in OPENERS or token.text.startswith(r"\begin{")
            depth -= token.text in OPENERS.values() or token.text.startswith(r"\end{")


def _split(tokens: list[Token], cuts: list[int]) -> list[list[Token]]:
    return [tokens[a + 1 : b] for a, b in itertools.pairwise([-1, *cuts, len(tokens)])]


def _signs(tokens: list[Token]) -> list[int]:
    return [n for n, token in _outer(tokens) if token.text in _RELATIONS and not token.words]


def _is_word(token: Token, *words: str) -> bool:
    return token.words and token.text.strip(", ").lower() in words


def _unwrapped(tokens: list[Token]) -> list[Token]:
    """Without a box, a brace or a stop around the whole, and without marks of alignment."""
    while tokens:
        outer = [token.text for _, token in _outer(tokens)]
        rows = outer[0] in (r"\begin{cases}", r"\begin{array}") and len(outer) == 1
        if tokens[-1].text in (".", ",", ";", "⏎", r"\quad"):
            tokens = tokens[:-1]
        elif tokens[0].text in ("⏎", r"\quad", "="):
            tokens = tokens[1:]
        elif outer == ["{"] and tokens[-1].text == "}":
            tokens = tokens[1:-1]
        elif rows and any(token.text == "=" for token in tokens):
            columns = next((n for n, t in enumerate(tokens) if t.text == "}"), 0)
            tokens = tokens[1 + columns * (outer[0] == r"\begin{array}") : -1]
        else:
            break
    aligned = {n for n, token in _outer(tokens) if token.text == "&"}
    return [token for n, token in enumerate(tokens) if n not in aligned]


class _Statements:
    def __init__(self, declared: Mapping[str, str], other_way: bool) -> None:
        self._declared, self._other_way = declared, other_way

    def whole(self, tokens: list[Token]) -> Tree:
        tokens = _unwrapped(tokens)
        cuts = [n for n, t in _outer(tokens) if _is_word(t, "or", "or equivalently")]
        if cuts:
            return ["Either", *(self._items(_unwrapped(part)) for part in _split(tokens, cuts))]
        return self._items(tokens)

    def _items(self, tokens: list[Token]) -> Tree:
        cuts = [
            index
            for index, token in _outer(tokens)
            if _is_word(token, "and") or token.text in (",", ";", "⏎", r"\quad", r"\Rightarrow")
        ]
        items: list[list[Token]] = []
        conditions: list[list[Token]] = []
        parts = _split(tokens, cuts)
        for cut, part in zip([None, *cuts], parts, strict=True):
            if not part:
                continue
            row = cut is not None and tokens[cut].text in ("⏎", r"\quad")
            if items and row and not conditions[-1] and self._goes_on(items[-1], part):
                items[-1] += part
            elif items and self._qualifies(items[-1], conditions[-1], part, tokens):
                conditions[-1] += part
            else:
                item, condition = self._cut(part)
                items.append(item)
                conditions.append(condition)
        found = [self._item(*pair) for pair in zip(items, conditions, strict=True) if any(pair)]
        if not found:
            raise Unreadable("it is empty")
        return found[0] if len(found) == 1 else ["Items", *found]

    def _goes_on(self, item: list[Token], part: list[Token]) -> bool:
        if not item or part[0].text in _RELATIONS or item[-1].text in _RELATIONS:
            return True
        return not _signs(part) and (part[0].text in ("+", "-", r"\times") or bool(_unit(part)))

    def _qualifies(
        self, item: list[Token], condition: list[Token], part: list[Token], whole: list[Token]
    ) -> bool:
        signs = {part[index].text for index in _signs(part)}
        if _is_remark(part) or (condition and not signs):
            return True
        counting = re.fullmatch(r"\w=[-±]?\d", spelt(part)) and "…" in (t.text for t in whole)
        equality = "=" in (item[index].text for index in _signs(item))
        return bool(counting or (equality and signs and signs <= {*_ORDERS, r"\in", "≠"}))

    def _cut(self, part: list[Token]) -> tuple[list[Token], list[Token]]:
        """An item without its label, and the words that follow it."""
        if part[0].words and _LABEL.fullmatch(part[0].text):
            part = part[1:]
        elif len(part) > 3 and part[0].words and part[1].text == ":":
            part = part[2:]
        elif _may_be_labelled(part):
            raise Unreadable(f"{spelt(part[:3])} may be a label or a factor")
        for index, _ in _outer(part):
            rest = part[index:]
            follows = index and part[index - 1].text not in (*_RELATIONS, "+", "-", "/", r"\cdot")
            if follows and _is_remark(rest) and not _unit(rest):
                return part[:index], rest
        return part, []

    def _item(self, tokens: list[Token], condition: list[Token]) -> Tree:
        cuts = _signs(tokens)
        sides = list(map(self._side, _split(tokens, cuts)))
        signs = [tokens[index].text.replace(r"\sim", "=") for index in cuts]
        if signs == [r"\in"] and sides[1][0] != "Symbol":
            signs = ["="]
        pairs = zip(signs, sides, sides[1:], strict=False)
        if set(signs) <= {"="}:
            found = ["Chain", *sides] if signs else sides[0]
        else:
            related = list(itertools.starmap(_related, pairs))
            found = related[0] if len(related) == 1 else ["And", *related]
        if not condition:
            return found
        words = " ".join(token.text for token in condition if token.words).strip("( ")
        if len(words.split()) > (12 if _CONDITION.match(words) else _MOST_WORDS):
            raise Unreadable("it is mostly prose")
        return ["Qualified", found, ["Str", spelt(condition).strip("().")]]

    def _side(self, tokens: list[Token]) -> Tree:
        for index, token in _outer(tokens):
            plain = token.text in ("°", r"\AA", r"\mathring") or token.text in (r"\mu", r"\Omega")
            number = not any(t.text[:1].isalpha() for t in tokens[:index])
            ohms = token.text == r"\Omega" and token.gap == 2 and number
            lone = token.text in (r"\mu", r"\Omega") and not ohms
            if lone and (
                token.text[1:] in self._declared or not any(t.words for t in tokens[index:])
            ):
                continue
            fraction = token.text == r"\frac" and any(t.words for t in tokens[index : index + 3])
            starts = token.words or fraction or (plain and (number or token.text != "°"))
            if index and starts and (unit := _unit(tokens[index:])):
                end = index - (tokens[index - 1].text == r"\cdot")
                return ["Quantity", self._read(tokens[:end]), ["Str", unit]]
        return self._read(tokens)

    def _read(self, tokens: list[Token]) -> Tree:
        return ExpressionReader(tokens, self._declared, self._other_way).whole()


def _may_be_labelled(tokens: list[Token]) -> bool:
    """As in "(i) mgh". With an equals sign, the label is only part of a name."""
    if len(tokens) < 4 or _signs(tokens) or not tokens[3].gap:
        return False
    operator = tokens[3].text in ("+", "-", "/", "^", "*", "(", r"\cdot", r"\times")
    return not operator and bool(re.fullmatch(r"\([a-i1-9]\)", spelt(tokens[:3])))


def _is_remark(tokens: list[Token]) -> bool:
    first = tokens[0]
    if first.words:
        named = (
            len(first.text) <= 2 or first.text.startswith("const") or _LABEL.fullmatch(first.text)
        )
        return bool(_CONDITION.match(first.text)) or not (named or _signs(tokens))
    bracketed = first.text == "(" and len(list(_outer(tokens))) == 1 and first.gap
    inner = tokens[1:-1]
    return bool(
        bracketed and (_signs(inner) or any(t.words and not _unit(inner) for t in inner[:1]))
    )


def _unit(tokens: list[Token]) -> str:
    text = "".join(" " * bool(token.gap or token.words) + token.text for token in tokens)
    text = re.sub(r"(\\[a-zA-Z]+?)(?<=\\cdot)|(\\mu|\\Omega)", r"\1\2 ", text).strip()
    marked = any(token.words or token.text[0] in "\\°" for token in tokens)
    return unit_syntax.plain(text) if marked and unit_syntax.factors(text) else ""


def _related(sign: str, left: Tree, right: Tree) -> Tree:
    if sign not in _ORDERS:
        return ["Relation", ["Str", sign.lstrip("\\")], left, right]
    larger, smaller = (left, right) if sign in ">≥" else (right, left)
    return ["Greater", larger, smaller, ["Const", str(sign in "<>")]]
