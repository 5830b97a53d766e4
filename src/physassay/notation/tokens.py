"""Cuts TeX, or a formula in plain text or Unicode, into tokens."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from typing import NamedTuple

from physassay.notation.number_syntax import Unreadable
from physassay.values.tree import LimitError

MAX_LENGTH = 4_000  # characters

_GREEK = """alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi pi rho sigma
tau upsilon phi chi psi omega""".split()  # noqa: SIM905
LETTERS = {*_GREEK, *map(str.capitalize, _GREEK), "hbar"}
_TRIGONOMETRIC = ("sin", "cos", "tan", "cot", "sec", "csc", "sinh", "cosh", "tanh", "coth", "sech")
FUNCTIONS = {
    **{name: name for name in (*_TRIGONOMETRIC, "csch", "exp", "log", "erf", "erfc", "Abs", "arg")},
    **{start + name: "a" + name for name in _TRIGONOMETRIC for start in ("a", "ar", "arc")},
    **{"ln": "log", "lg": "lg", "cosec": "csc", "tg": "tan", "sgn": "sign", "sign": "sign"},
    **{
        "abs": "Abs",
        "Re": "re",
        "Im": "im",
        "min": "Min",
        "max": "Max",
        "Min": "Min",
        "Max": "Max",
    },
}
OPENERS = {"(": ")", "[": "]", "{": "}", r"\{": r"\}", "⟦": "⟧", r"\lfloor": r"\rfloor"}
_SAME = {
    **dict.fromkeys((r"\dfrac", r"\tfrac", r"\cfrac"), r"\frac"),
    **dict.fromkeys((r"\approx", r"\simeq", r"\cong", r"\equiv", r"\doteq", "≈", "≃", "≡"), "="),
    **dict.fromkeys((r"\ge", r"\geq", r"\geqslant", r"\gtrsim", ">="), "≥"),
    **dict.fromkeys((r"\le", r"\leq", r"\leqslant", r"\lesssim", "<="), "≤"),
    **dict.fromkeys((r"\ne", r"\neq"), "≠"),
    **dict.fromkeys((r"\rightarrow", r"\longrightarrow", "→"), r"\to"),
    **dict.fromkeys((r"\ldots", r"\cdots", r"\dots", "..."), "…"),
    **dict.fromkeys((r"\cdot", "·", "⋅", "∙"), r"\cdot"),
    **dict.fromkeys((r"\mathbf", r"\boldsymbol", r"\bm", r"\overrightarrow", r"\pmb"), r"\vec"),
    **dict.fromkeys((r"\vert", r"\mid", r"\|"), "|"),
    **dict.fromkeys((r"\implies", r"\Longrightarrow"), r"\Rightarrow"),
    **dict.fromkeys("−–‐", "-"),
    **{rf"\var{name}": rf"\{name}" for name in ("epsilon", "phi", "theta", "rho", "kappa", "Phi")},
    **{r"\gt": ">", r"\lt": "<", r"\pm": "±", r"\mp": "∓", r"\div": "/", "**": "^", r"\ast": "*"},
    **{r"\star": "*"},
    **{r"\lvert": "⟦", r"\rvert": "⟧", r"\prime": "'", "′": "'", "’": "'", r"\ell": "l", "ℓ": "l"},
    **{r"\widehat": r"\hat", r"\widetilde": r"\tilde", r"\overline": r"\bar", r"\%": "%"},
    **{"ħ": r"\hbar", "ℏ": r"\hbar", r"\hslash": r"\hbar", "×": r"\times", "√": r"\sqrt"},
    **{"∞": r"\infty", "∂": r"\partial", "∇": r"\nabla", "⟨": r"\langle", "⟩": r"\rangle"},
    **{
        "∝": r"\propto",
        "∈": r"\in",
        r"\mathscr": r"\mathcal",
        r"\lbrace": r"\{",
        r"\rbrace": r"\}",
    },
}
_ROWS = "align|aligned|alignat|gather|gathered|eqnarray|equation|split|multline"
_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        (r"\\\\(?:\[[\d.]+[a-z]{2}\])?|\\newline", "⏎"),
        (
            rf"\\(?:begin|end)\{{(?:{_ROWS})\*?\}}|\\(?:tag\*?|label)\{{[^{{}}]*\}}|\\[()\[\]]|\$",
            " ",
        ),
        (r"\\left *(?:\\?\||\\l?vert(?![a-zA-Z]))", "⟦"),
        (r"\\right *(?:\\?\||\\r?vert(?![a-zA-Z]))", "⟧"),
        (r"\\left *<", r"\\langle "),
        (r"\\right *>", r"\\rangle "),
        (r"\\(?:left|right)\.|\\(?:left|right|middle|[bB]igg?[lrm]?)(?![a-zA-Z])|\\!", ""),
        (r"\\(?:displaystyle|textstyle|limits|nonumber|notag|mathit|boxed)(?![a-zA-Z])", " "),
        (r"\{ *\\rm(?![a-zA-Z]) *([^{}]*)\}", r"{\\mathrm{\1}}"),
        (r"\\rm(?![a-zA-Z]) *([a-zA-Z/]+)", r"\\mathrm{\1}"),
        (r"\{ *\\bf(?![a-zA-Z]) *([^{}]*)\}", r"\\vec{\1}"),
        (r"\^ *(?:\{ *\\circ *\}|\\circ)|\\degree", "°"),
        (r"\^ *(?:\{((?: *\\prime)+) *\}|(\\prime))", r"\1\2 "),
        (r"(?<=\d)(?:\{,\}|\\,)(?=\d{3}(?!\d))", ""),
        (r"(?<![\d.,^_(\[])([1-9]\d{0,2}),(000)(?![\d,])", r"\1\2"),
    )
]
_TOKEN = re.compile(
    r"(?P<gap>(?:\s|\\[,;: ]|~|\\hspace\{[^{}]*\})*+)(?:"
    r"\\(?:text(?:rm|bf|it|normal)?|mathrm|mathsf|mbox|operatorname) *"
    r"\{(?P<words>(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*+)\}"
    r"|(?P<token>\\(?:begin|end)\{\w+\*?\}|\\[a-zA-Z]+|\\.|[a-zA-Z]+|\*\*|[<>]=|\.\.\."
    r"|(?:[0-9]+\.[0-9]+|\.[0-9]+|[0-9]+)(?:[eE][-+]?[0-9]+(?![\w.^]))?|.))",
    re.DOTALL,
)
_PROSE = re.compile(
    r"(?i:the|and|for|with|where|when|which|from|not|are)|or|if|is|in|of|to|at|No|Yes"
    r"|(?=(?:.*[aeiou]){2})[A-Za-z][a-z]{3,}"
)


class Token(NamedTuple):
    text: str
    gap: int = 0  # before it: 1 for a space, and 2 for one that is typeset
    words: bool = False  # whether it is set as text


def _from_unicode(text: str) -> str:
    lowered = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿ", "0123456789+-n")
    text = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿ]+", lambda m: f"^{{{m[0].translate(lowered)}}}", text)
    text = re.sub("[₀-₋ₐ-ₜᵢ-ᵥⱼ]+", lambda m: f"_{{{unicodedata.normalize('NFKC', m[0])}}}", text)
    text = re.sub("[¼-¾⅐-⅞]", lambda m: f"({unicodedata.normalize('NFKC', m[0])})", text)

    def greek(match: re.Match[str]) -> str:
        *_, case, _, name = unicodedata.name(unicodedata.normalize("NFKC", match[0])).split()
        name = name.lower().replace("lamda", "lambda")
        return rf"\{name.capitalize() if case == 'CAPITAL' else name} "

    return re.sub("[Α-ΡΣ-Ωα-ρσ-ωϵϕϑµ]", greek, text).replace("⁄", "/")


def _letters(run: str, gap: int, following: str, declared: Collection[str]) -> list[Token]:
    """A run of letters is a product, unless it is a name or a word."""
    if run in LETTERS or run == "sqrt" or (run in FUNCTIONS and run not in ("Re", "Im", "tg")):
        return [Token(run if run in declared and run not in LETTERS else f"\\{run}", gap)]
    if run in declared and not (following == "_" and len(run) == 2):
        return [Token(run, gap)]
    if ending := re.fullmatch("(.+?)((?:sin|cos|tan)h?|exp|sqrt)", run):
        return [*_letters(ending[1], gap, "", declared), Token(f"\\{ending[2]}")]
    if _PROSE.fullmatch(run) and (len(run) > 2 or (gap and following in ("", " "))):
        return [Token(run, gap, words=True)]
    return [Token(letter, 0 if index else gap) for index, letter in enumerate(run)]


def tokenise(text: str, declared: Collection[str]) -> list[Token]:
    if len(text) > MAX_LENGTH:
        raise LimitError(f"the formula is longer than {MAX_LENGTH} characters")
    typeset = "\\" in text
    text = text if text.isascii() else _from_unicode(text)
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    found: list[Token] = []
    position = 0
    while match := _TOKEN.match(text, position):
        position, gap = match.end(), 2 if match["gap"].strip() else int(bool(match["gap"]))
        token = match["token"]
        if token is None:
            found += _set_as_text(match["words"], gap, declared)
        elif token.isascii() and token.isalpha():
            whole = re.compile(r"[a-zA-Z]+_?[a-zA-Z0-9]+").match(text, match.start("token"))
            if whole and whole[0] in declared and whole[0] not in LETTERS:
                found.append(Token(whole[0], gap))
                position = whole.end()
            elif token in ("mu", "nu") and token not in declared and (typeset or "u" in declared):
                found += [Token(token[0], gap), Token("u")]
            else:
                found += _letters(token, gap, text[position : position + 1], declared)
        elif token == r"\qquad":
            found.append(Token(r"\quad", gap))
        else:
            found.append(Token(token if token[1:] in declared else _SAME.get(token, token), gap))
    return _with_states(found)


def _set_as_text(words: str, gap: int, declared: Collection[str]) -> list[Token]:
    words = " ".join(re.sub(r"\\[,;: ]|~", " ", words).split())
    if words in FUNCTIONS and words != "min":
        return [Token(f"\\{words}", gap)]
    if words in ("d", "e", "i") or words in declared:
        return [Token("ⅈ" if words == "i" else words, gap)]
    return [Token(words, gap, words=words not in (",", ";", "."))] if words else []


def spelt(tokens: Sequence[Token]) -> str:
    """As a key of `symbols` is written: with no backslash, brace or space."""
    text = "".join(token.text for token in tokens).replace("⟦", "|").replace("⟧", "|")
    return re.sub(r"[\\{} ]", "", text.replace("ⅈ", "i"))


def _with_states(tokens: list[Token]) -> list[Token]:
    """Makes one token of each bra, ket or average, whose commas and bars are its own."""
    found: list[Token] = []
    for token in tokens:
        found.append(token)
        if token.text != r"\rangle":
            continue
        texts = [earlier.text for earlier in found]
        starts = [n for n, text in enumerate(texts) if text == r"\langle"]
        starts = starts or [n for n, text in enumerate(texts) if text in ("|", "⟦")]
        if not starts:
            raise Unreadable(r"\rangle closes nothing")
        inside = spelt(found[starts[-1] :]).replace("rangle", "⟩").replace("langle", "⟨")
        found[starts[-1] :] = [Token(inside, found[starts[-1]].gap)]
    return found
