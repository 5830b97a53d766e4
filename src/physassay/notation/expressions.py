"""Reads one side of a relation: a sum, a tuple, an interval, a set or a matrix.

What has no value of its own, such as V(r), a derivative or a ket, becomes a symbol named by its
text. So it equals only itself, and another spelling leaves the answer undecided.
"""

import re
from collections.abc import Callable, Mapping

from physassay.notation.number_syntax import MAX_EXPONENT, MAX_NESTING, Unreadable, plain_number
from physassay.notation.tokens import FUNCTIONS, LETTERS, OPENERS, Token, spelt
from physassay.values.tree import (
    IMAGINARY,
    MINUS_ONE,
    LimitError,
    Tree,
    heads,
    inverse,
    symbols_of,
    walk,
)

EITHER_SIGN: Tree = ["Symbol", "±"]
CHARGE: Tree = ["Symbol", "e"]
EULER: Tree = ["Const", "E"]
COMPOUND = ("Tuple", "List", "Set", "Matrix", "Interval", "Cases")
_ACCENTS = ("hat", "bar", "tilde", "vec", "dot", "ddot", "dddot", "mathcal", "mathbb", "mathfrak")
_OPERATORS = (r"\nabla", r"\partial", r"\Box", r"\lim", r"\det", r"\oint", r"\iint")
_LIMITED = {r"\int": "Integral", r"\sum": "Sum", r"\prod": "Product"}
_MATRICES = {rf"\begin{{{kind}matrix}}" for kind in ("", "p", "b", "B", "small")}
_MARKS = re.compile(r"\*|dagger|[-+±∓]|\([\w+-]{1,3}\)|(?:mu|nu|rho|sigma|alpha|beta){2,4}|perp")
_UNORDERED = re.compile(r"hat[A-Zapxyzbc]|.*dagger|.*⟩|sigma_[xyz]|[LSJ]_[xyz]")
_END = Token("")


def negated(tree: Tree) -> Tree:
    return product([MINUS_ONE, tree])


def product(factors: list[Tree]) -> Tree:
    compound = [factor for factor in factors if factor[0] in COMPOUND]
    if len(factors) == 1 or not compound:
        return factors[0] if len(factors) == 1 else ["Mul", *factors]
    (whole, *more), rest = compound, [factor for factor in factors if factor[0] not in COMPOUND]
    if more or whole[0] in ("Interval", "Set"):
        raise Unreadable("a product of matrices, sets or intervals")
    if len(repr(rest)) * len(repr(whole)) > 10**7:
        raise LimitError("the formula is too large")
    if whole[0] == "Cases":
        return ["Cases", *([head, product([*rest, v]), when] for head, v, when in whole[1:])]
    return [whole[0], *(product([*rest, item]) for item in whole[1:])]


def _scalar(tree: Tree) -> Tree:
    if tree[0] in COMPOUND:
        raise Unreadable("arithmetic on a tuple, a matrix or cases")
    return tree


class ExpressionReader:
    """With `other_way`, a/bc is (a/b)c, and sin ab is (sin a)b."""

    def __init__(self, tokens: list[Token], declared: Mapping[str, str], other_way: bool) -> None:
        self.tokens, self.at = list(tokens), 0
        self.declared, self.other_way = declared, other_way
        self._depth = self._bars = self._integrals = 0

    def whole(self) -> Tree:
        value = self._sum()
        if self._peek() != _END:
            raise Unreadable(f"`{self._peek().text[:30]}` is not understood there")
        return value

    def _peek(self, ahead: int = 0) -> Token:
        index = self.at + ahead
        return self.tokens[index] if index < len(self.tokens) else _END

    def _take(self, *texts: str) -> str:
        token = self._peek()
        if token.words or token.text not in texts:
            return ""
        self.at += 1
        return token.text

    def _require(self, text: str) -> None:
        if not self._take(text):
            raise Unreadable(f"`{text}` is missing")

    def _nested(self, read: Callable[[], Tree]) -> Tree:
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise LimitError(f"the formula is nested more than {MAX_NESTING} deep")
        value = read()
        self._depth -= 1
        return value

    def _sum(self) -> Tree:
        terms = [self._term()]
        while self._peek().text in ("+", "-", "±", "∓"):
            terms.append(self._term())
        return terms[0] if len(terms) == 1 else ["Add", *map(_scalar, terms)]

    def _signs(self) -> list[Tree]:
        found: list[Tree] = []
        while sign := self._take("+", "-", "±", "∓"):
            if sign in "-∓":
                found.append(MINUS_ONE)
            if sign in "±∓":
                found.append(EITHER_SIGN)
        return found

    def _term(self) -> Tree:
        factors, between = [*self._signs(), self._power()], ""
        while self._peek() != _END:
            if self._take("/"):
                factors.append(inverse(_scalar(self._divisor(factors[-1]))))
            elif sign := self._take(r"\cdot", r"\times", "*"):
                before = _vectors(factors)
                factors += [*self._signs(), self._power()]
                if before and _vectors(factors[-1:]):
                    between += sign[1:]
            elif self._starts_factor():
                if self._peek().text[0].isdigit() and factors[-1][0] in ("Rational", "Float"):
                    raise Unreadable("two numbers stand side by side")
                if factors[-1][0] == "Rational" and self._is_proper_fraction():
                    raise Unreadable("a whole number and a fraction may be a sum or a product")
                factors.append(self._power())
            else:
                break
        return product([*factors, *_order(factors, between)])

    def _is_proper_fraction(self) -> bool:
        ahead = "".join(self._peek(n).text for n in range(7))
        return self._peek(7) == _END and bool(re.fullmatch(r"\\frac\{\d\}\{\d\}", ahead))

    def _divisor(self, before: Tree) -> Tree:
        """Physicists write ħ/2m for ħ/(2m), but 1/2 mv² for (1/2)mv²."""
        factors = [*self._signs(), self._power()]
        numeric = before[0] == factors[-1][0] == "Rational" and self._peek().gap
        tight = bool(numeric) != self.other_way or factors[0][0] == "Add"
        while not tight and self._continues() and self._peek().text != r"\frac":
            factors.append(self._power())
        return product(factors)

    def _starts_factor(self) -> bool:
        token = self._peek()
        if self._integrals and token.text == "d" and self._peek(1) != _END:
            return False
        if token.text == "|":
            return not self._bars
        stops = ("", "+", "-", "±", "∓", "/", "*", r"\cdot", r"\times", ",", ";", "&", "⏎")
        closes = token.text in OPENERS.values() or token.text.startswith(r"\end{")
        return token.words or not (token.text in stops or closes)

    def _continues(self) -> bool:
        """Whether an unbracketed divisor or argument goes on."""
        token = self._peek()
        ends = token.text[1:] in FUNCTIONS or token.text in (r"\hat", r"\vec", *_LIMITED)
        exponential = token.text == "e" and self._peek(1).text == "^" and self._peek(2).text == "{"
        return self._starts_factor() and not ends and not exponential and token.gap < 2

    def _power(self) -> Tree:
        base = self._nested(self._atom)
        while mark := self._take("^", "!", "°", "%"):
            if mark == "^":
                base = self._raised(_scalar(base), _scalar(self._exponent()))
            elif mark == "!":
                base = ["factorial2" if self._take("!") else "factorial", _scalar(base)]
            else:
                degree: Tree = ["Mul", ["Const", "pi"], ["Rational", "1/180"]]
                base = product([base, degree if mark == "°" else ["Rational", "1/100"]])
            if len(repr(base)) > 10**5 or (mark == "^" and self._peek().text == "^"):
                raise Unreadable("a double superscript")
        return base

    def _raised(self, base: Tree, exponent: Tree) -> Tree:
        if exponent[0] == "Rational" and len(exponent[1]) > len(str(MAX_EXPONENT)):
            raise LimitError(f"an exponent is beyond ±{MAX_EXPONENT}")
        # A charge is raised to a number, and never to a formula.
        if base == CHARGE and (symbols_of(exponent) or "Const" in heads(exponent)):
            return ["exp", exponent]
        return ["Pow", base, exponent]

    def _exponent(self) -> Tree:
        signs = self._signs()
        return product([*signs, self._nested(lambda: self._atom(scripts=False))])

    def _argument(self) -> Tree:
        """Of a TeX command: a group, or else a single digit or letter."""
        token = self._peek()
        if token.text.isdigit() and len(token.text) > 1 and not token.words:
            self.tokens[self.at : self.at + 1] = [Token(token.text[0]), Token(token.text[1:])]
        return _scalar(self._nested(lambda: self._atom(scripts=False)))

    def _group(self) -> list[Token]:
        """The next token, or all in the brackets that it opens, unread."""
        start, depth = self.at, 0
        while True:
            if (token := self._peek()) == _END:
                raise Unreadable("a bracket is not closed")
            self.at += 1
            depth += (token.text in OPENERS) - (token.text in OPENERS.values())
            if depth <= 0:
                return self.tokens[start : self.at]

    def _atom(self, scripts: bool = True) -> Tree:
        token, start = self._peek(), self.at
        text, command = token.text, token.text[1:] if token.text[:1] == "\\" else ""
        if token.words and not re.fullmatch("[a-zA-Z]{1,2}|const(?:ant)?", text):
            raise Unreadable(f"it has words in it ({text[:30]})")
        if text in ("or", "is", "if", "in", "of", "to", "at", "No", "no", "as") and token.words:
            raise Unreadable(f"it has words in it ({text})")
        symbolic = command in LETTERS or command in _ACCENTS or command in self.declared
        if symbolic or text[:1].isalpha() or text[-1:] == "⟩":
            return self._symbol(scripts)
        self.at += 1
        if re.match(r"\.?[0-9]", text):
            return plain_number("0" * (text[0] == ".") + text)
        if text in OPENERS or text == "|":
            return self._bracketed(text)
        if command in FUNCTIONS:
            return self._function(FUNCTIONS[command])
        if command == "frac":
            return self._fraction(start)
        if command == "binom":
            return ["binomial", self._argument(), self._argument()]
        if command == "sqrt":
            degree = self._nested(self._atom) if self._peek().text == "[" else ["Rational", "2"]
            return ["Pow", _scalar(self._nested(self._atom)), inverse(_scalar(degree))]
        if command == "infty":
            return ["Const", "oo"]
        if text in _MATRICES or text in (r"\begin{array}", r"\begin{cases}"):
            return self._table(text)
        if text in _LIMITED:
            return self._limited(start)
        if text in _OPERATORS:
            return self._acting(start)
        raise Unreadable(f"`{text[:30]}` is not understood" if text else "it ends too early")

    def _named(self, name: str) -> Tree:
        return ["Symbol", self.declared.get(name.replace("_", ""), name)]

    def _symbol(self, scripts: bool) -> Tree:
        first, name = self._peek(), self._letter()
        after = self._peek().text
        joins = name in ("Delta", "delta") and name not in self.declared and self._peek().gap < 2
        if scripts and joins and (after[:1].isalpha() or after[1:] in (*LETTERS, *_ACCENTS)):
            name += self._letter()
        name += self._scripts() if scripts else ""
        known = name.replace("_", "") in self.declared
        if first.text == "ⅈ" or (name in ("i", "pi") and not known):
            return ["Const", "pi"] if name == "pi" else IMAGINARY
        if not scripts or self._peek().text != "(" or self._peek().gap == 2 or name == "e":
            return self._named(name)
        start, inside = self.at, self._group()[1:-1]
        if name in ("Gamma", "zeta") and not known and not any(t.text == "," for t in inside):
            self.at = start
            return [name.lower(), _scalar(self._nested(self._atom))]
        applied = f"{name}({spelt(inside)})"
        simple = re.fullmatch(r"-?(?:[^\W\d_]|[0-9]+)(?:_\w+)?'*", _single(inside))
        listed = any(token.text in (",", ";") for token in inside)
        function = name.lower() in ("delta", "psi") or name == "Theta" or simple
        if listed or applied.replace("_", "") in self.declared or (function and not known):
            return self._named(applied)
        self.at = start
        return self._named(name)

    def _letter(self) -> str:
        token = self._peek()
        self.at += 1
        if token.text[1:] not in _ACCENTS or token.text[0] != "\\":
            return spelt([token])
        accented = spelt(self._group())
        # A unit vector is the same whether or not it is bold.
        return (token.text[1:] + accented).replace("hatvec", "hat").replace("vechat", "hat")

    def _scripts(self) -> str:
        """The subscript and the marks that belong to a symbol's name, in one order."""
        below, marks = "", ""
        while True:
            start = self.at
            if self._take("_"):
                below += spelt(self._group())
            elif self._take("'"):
                marks += "'"
            elif self._take("^") and self._peek() != _END:
                group = self._group()
                named = len(group) <= 3 and any(t.words and len(t.text) > 1 for t in group)
                signed = group[0].text in "+-" and self._peek().text[:1].isdigit()
                braced = group[0].text != "("
                exponential = self.tokens[start - 1].text == "e"
                mark = braced and not signed and not exponential and _MARKS.fullmatch(spelt(group))
                if named or mark:
                    marks += f"^{spelt(group)}"
                    continue
                # It is a power, which a subscript may follow, as in v^2_0.
                end = self.at
                if self._take("_"):
                    below += spelt(self._group())
                    del self.tokens[end : self.at]
                break
            else:
                break
        self.at = start
        return f"_{below}{marks}" if below else marks

    def _bracketed(self, opener: str) -> Tree:
        bars, integrals = self._bars, self._integrals
        self._bars, self._integrals = int(opener == "|"), integrals * (opener == "{")
        items = [self._sum()]
        while self._take(",", ";"):
            items.append(self._sum())
        self._bars, self._integrals = bars, integrals
        halves = {"(": "]", "[": ")"}
        if len(items) == 2 and opener in halves and self._take(halves[opener]):
            ends = (["Const", str(is_open)] for is_open in (opener == "(", opener != "("))
            return ["Interval", *items, *ends]
        self._require(OPENERS.get(opener, "|"))
        if len(items) > 1:
            if opener not in ("(", "[", r"\{"):
                raise Unreadable("a comma is not understood there")
            return [{"(": "Tuple", "[": "List"}.get(opener, "Set"), *items]
        if opener in ("|", "⟦", r"\lfloor"):
            return ["floor" if opener == r"\lfloor" else "Abs", _scalar(items[0])]
        return items[0]

    def _function(self, head: str) -> Tree:
        start = self.at - 1
        base = self._argument() if head == "log" and self._take("_") else None
        power = self._exponent() if self._take("^") else None
        if self._peek().text in ("(", "[", "{", r"\{"):
            argument = self._nested(self._atom)
        else:
            factors = [*self._signs(), self._power()]
            ends = ("(", "[", r"\frac", r"\sqrt", "d")
            while not self.other_way and self._continues() and self._peek().text not in ends:
                if head == "log" and factors[0][0] == "Mul":
                    break  # a ratio is the whole argument of a logarithm
                factors.append(self._power())
            argument = product(factors)
        if head in ("Min", "Max") and argument[0] in COMPOUND[:3]:
            return [head, *argument[1:]]
        unknowns = symbols_of(argument) - {*self.declared.values()}
        if head in ("re", "im", "arg") and unknowns and IMAGINARY not in walk(argument):
            # Taken as positive, its argument would have no imaginary part.
            return self._named(spelt(self.tokens[start : self.at]))
        if head == "lg":
            head, base = "log", ["Rational", "10"]
        if power == negated(["Rational", "1"]) and f"a{head}" in FUNCTIONS:
            return [f"a{head}", _scalar(argument)]
        value: Tree = [head, _scalar(argument)]
        value = ["Mul", value, inverse(["log", base])] if base else value
        return ["Pow", value, _scalar(power)] if power else value

    def _fraction(self, start: int) -> Tree:
        if self._peek().text == "{":
            top = self._group()[1:-1]
            bottom = self._group()[1:-1] if self._peek().text == "{" else []
            if self._is_derivative(top, bottom):
                over, under = spelt(top), spelt(bottom)
                if re.fullmatch(r"(?:d|partial)(?:\^\w)?", over):
                    return self._acting(start)
                timed = {("d", "dt"): "dot", ("d^2", "dt^2"): "ddot"}
                for (order, step), dots in timed.items():
                    if under == step and re.fullmatch(rf"{re.escape(order)}\w+", over):
                        return self._named(dots + over.removeprefix(order))
                return self._named(f"{over}/{under}")
        self.at = start + 1
        top = self._argument() if self._peek().text != "{" else self._nested(self._atom)
        return product([top, inverse(self._argument())])

    def _is_derivative(self, top: list[Token], bottom: list[Token]) -> bool:
        if not top or len(bottom) < 2 or top[0].text != bottom[0].text:
            return False
        variable = bottom[1].text not in ("+", "-", "^", "_", "'") and top[1:2] != [Token("_")]
        return top[0].text == r"\partial" or (top[0].text == "d" and variable)

    def _acting(self, start: int) -> Tree:
        """An operator, with all of the product that it acts on."""
        while self._starts_factor() or self._peek().text in (r"\cdot", r"\times"):
            if self._group()[-1].text in ("^", "_"):
                self._group()
        return self._named(spelt(self.tokens[start : self.at]))

    def _limited(self, start: int) -> Tree:
        head, ends = _LIMITED[self.tokens[start].text], dict[str, list[Token]]()
        while mark := self._take("_", "^"):
            group = self._group()
            ends[mark] = group[1:-1] if group[0].text == "{" else group
        low, high = ends.get("_", []), ends.get("^", [])
        counted = head != "Integral" and [token.text for token in low[1:2]] == ["="]
        after = self.at
        try:
            if not low or not high or (head != "Integral" and not counted):
                raise Unreadable("no limits")
            self._integrals += not counted
            body = _scalar(self._nested(self._term if counted else self._sum))
            self._integrals -= not counted
            if not counted:
                self._require("d")
            variable = self._read(low[:1]) if counted else self._symbol(scripts=True)
            if variable[0] != "Symbol":
                raise Unreadable("the variable is a constant's letter")
            first = self._read(low[2:] if counted else low)
            return [head, body, ["List", variable, first, self._read(high)]]
        except Unreadable:
            self.at, self._integrals = after, 0
            return self._acting(start)

    def _read(self, tokens: list[Token]) -> Tree:
        inner = ExpressionReader(tokens, self.declared, self.other_way)
        inner._depth = self._depth
        return _scalar(inner.whole())

    def _table(self, begin: str) -> Tree:
        if begin == r"\begin{array}":
            self._group()
        rows: list[list[list[Token]]] = [[[]]]
        while not self._take(begin.replace("begin", "end")):
            if self._take("⏎"):
                rows.append([[]])
            elif self._take("&"):
                rows[-1].append([])
            else:
                rows[-1][-1] += self._group()
        rows = [row for row in rows if any(row)]
        if begin != r"\begin{cases}":
            return ["Matrix", *(["List", *map(self._read, row)] for row in rows)]
        if any(len(row) != 2 for row in rows) or not rows:
            raise Unreadable("each of the cases needs a value and a condition")
        cases: Tree = ["Cases"]
        for value, when in rows:
            condition = re.sub(r"^(?:for|if|when)|[,.;]$", "", spelt(when)).strip("()")
            value = value[:-1] if value and value[-1].text == "," else value
            cases.append(["List", self._read(value), ["Str", condition]])
        return cases


def _single(tokens: list[Token]) -> str:
    """The text, with a Greek letter or an accented one as one character."""
    return re.sub(
        f"^(-?)(?:vec)?(?:{'|'.join(LETTERS)}|[a-zA-Z])(?![a-zA-Z])", r"\1x", spelt(tokens)
    )


def _vectors(factors: list[Tree]) -> list[str]:
    named = (name for factor in factors for name in sorted(symbols_of(factor)))
    return [name for name in named if name.startswith(("vec", "hat"))]


def _order(factors: list[Tree], between: str) -> list[Tree]:
    """A further factor that names the order of those that do not commute."""
    if between:
        vectors = _vectors(factors)
        names = sorted(vectors) if between == "cdot" and len(vectors) == 2 else vectors
        return [["Symbol", f"{between}[{' '.join(names)}]"]]
    named = (name for factor in factors for name in sorted(symbols_of(factor)))
    operators = [name for name in named if _UNORDERED.match(name)]
    holders = sum(any(map(_UNORDERED.match, symbols_of(factor))) for factor in factors)
    return [["Symbol", f"order[{' '.join(operators)}]"]] if holders > 1 else []
