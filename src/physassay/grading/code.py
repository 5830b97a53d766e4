"""Reads Python answers and templates as syntax. Nothing here runs them."""

import ast
import contextlib
import math
import re
import textwrap
import warnings
from itertools import takewhile

from physassay.grading import cues
from physassay.values.tree import MAX_DIGITS, LimitError

MAX_CODE = 200_000  # characters

_FENCE = re.compile(r"^[ \t>]*(?:[^\n`]{0,200}?)(```+|~~~+)[ \t]*[\w+-]*[ \t]*$", re.MULTILINE)
_DEFINES = re.compile(r"^[ \t]*(?:def[ \t]+answer[ \t]*\(|answer[ \t]*=[ \t]*lambda)", re.MULTILINE)
_PROSE = re.compile(
    r"(?!import |from |def |class |if |for |while |with )[*A-Za-z][\w*',]* [a-zA-Z].*|\*\*.*"
)
_ALTERNATIVE = re.compile(r"(?i)\A\W*(?:or|alternatively|otherwise)\b|\bor\W*(?:python\W*)?\Z")
_DECLARATIONS = frozenset(
    {"symbols", "Symbol", "Function", "Dummy", "var", "IndexedBase", "Idx", "MatrixSymbol"}
    | {"Ket", "Bra", "Operator", "HermitianOperator"}
)


class NotConstant(Exception):
    """`answer` computes its value, so reading it is not enough."""


def extract(reply: str) -> str | None:
    """The last code that defines `answer`, with what it needs from earlier blocks."""
    text = _plain(reply)
    definitions = list(_DEFINES.finditer(text))
    if not definitions:
        return None
    start, end = _block(text, definitions[-1].start())
    source = _source(text, start, end)
    return _borrowed(text[:start][-MAX_CODE:], source) + source


def qualified(reply: str) -> tuple[bool, str | None]:
    """Whether the prose withdraws the last block, and any earlier one that it offers as well."""
    text = _plain(reply)
    *earlier, last = (_block(text, m.start()) for m in list(_DEFINES.finditer(text))[-2:])
    withdrawn = bool(cues.WITHDRAWAL.search(text, last[1], last[1] + cues.WINDOW))
    between = text[earlier[0][1] : last[0]] if earlier else ""
    hedged = len(between) < 400 and _ALTERNATIVE.search(between)
    rival = hedged and not cues.CORRECTION.search(between) and "final" not in between.lower()
    start, end = earlier[0] if rival else (0, 0)
    return withdrawn, _source(text, start, min(end, start + MAX_CODE)) if rival else None


def _plain(reply: str) -> str:
    text = reply.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    text = re.sub(r"</?code>", "\n```\n", text)
    return re.sub(r"(?m)^> ?", "", text) if "> def answer" in text else text


def _block(text: str, position: int) -> tuple[int, int]:
    fences = list(_FENCE.finditer(text, max(0, position - MAX_CODE), position))
    closing = re.compile(r"```|^[ \t]*~~~", re.MULTILINE).search(text, position)
    return fences[-1].end() if fences else 0, closing.start() if closing else len(text)


def _source(text: str, start: int, end: int) -> str:
    if end - start > MAX_CODE:
        raise LimitError(f"the code is longer than {MAX_CODE} characters")
    lines = textwrap.dedent(text[start:end]).strip("\n").split("\n")
    # With no fence, prose may stand at the margin before and after the code.
    if start == 0:
        lines = [line for line in lines if not _PROSE.fullmatch(line) or _is_python(line)]
    return "\n".join(lines) + "\n"


def _is_python(line: str) -> bool:
    """Whether a line is a statement, or the start of one that goes on."""
    try:
        return bool(parse(line))
    except (SyntaxError, ValueError) as error:
        return "never closed" in str(error) and " = " in line


def _borrowed(before: str, source: str) -> str:
    """Imports and helper functions that the code uses, and that only an earlier block has."""
    kept = []
    for block in re.findall(r"```(?:python|py)\n(.*?)```", before, re.DOTALL)[-10:]:
        with contextlib.suppress(SyntaxError, ValueError):
            for node in parse(textwrap.dedent(block)).body:
                if isinstance(node, ast.FunctionDef) and node.name != "answer":
                    kept.append(ast.unparse(node))
                elif isinstance(node, ast.Import | ast.ImportFrom):
                    names = ((name.asname or name.name).partition(".")[0] for name in node.names)
                    if any(re.search(rf"\b{re.escape(name)}\b", source + block) for name in names):
                        kept.append(f"try:\n    {ast.unparse(node)}\nexcept ImportError:\n    pass")
    helpers = re.findall(r"^def (\w+)", "\n".join(kept), re.MULTILINE)
    needed = any(f"{name}(" in source and f"def {name}(" not in source for name in helpers)
    return "".join(f"{text}\n" for text in kept) if needed else ""


def parse(source: str) -> ast.Module:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # TeX in a docstring is full of invalid escapes
            return ast.parse(source)
    except (RecursionError, MemoryError):
        raise LimitError("the code is nested too deeply") from None


def refuse_towers(source: str) -> None:
    """Raise LimitError for a constant such as 9**9**9**9, instead of waiting for it."""
    for match in re.finditer(r"(?<![\w.])\d{1,9}(?: ?\*\* ?\(?\d{1,12}(?![\d.]))+", source):
        base, *exponents = map(int, re.findall(r"\d+", match[0]))
        line = source[source.rfind("\n", 0, match.start()) + 1 : match.start()]
        if "#" in line or ")" in match[0] or min(base, *exponents) < 2:
            continue
        exponent = 1.0
        for number in reversed(exponents):
            exponent = math.exp(min(700, exponent * math.log(number)))
        if exponent * math.log10(base) > 100 * MAX_DIGITS:
            raise LimitError(f"{match[0][:40]} has more than {MAX_DIGITS} digits")


def has_placeholder(source: str) -> bool:
    """Whether `...` or `[...]` is the last thing that some variable is given."""
    try:
        nodes = sorted(
            (node for node in ast.walk(parse(source)) if isinstance(node, ast.Assign)),
            key=lambda node: node.lineno,
        )
    except (SyntaxError, ValueError):
        return False
    last = {ast.dump(node.targets[0]): node.value for node in nodes}
    values = (item for value in last.values() for item in getattr(value, "elts", [value]))
    return any(isinstance(value, ast.Constant) and value.value is ... for value in values)


def answer_function(module: ast.Module) -> ast.FunctionDef | None:
    functions = [n for n in module.body if isinstance(n, ast.FunctionDef) and n.name == "answer"]
    return functions[-1] if functions else None


def all_but_answer(template: str) -> str:
    """A template is public, so an answer may rely on all that it defines."""
    module = parse(template)
    function = answer_function(module)
    return "\n".join(ast.unparse(n) for n in takewhile(lambda n: n is not function, module.body))


def interface(template: str, symbolic: bool) -> tuple[str, list[str]]:
    """The imports and symbol declarations of a template or gold, and `answer`'s arguments.

    All else is left out, since a helper or a constant of the gold could give the gold away.
    """
    module = parse(template)
    function = answer_function(module)
    if not function:
        raise ValueError("the gold does not define a function named answer")
    required = function.args.args[: len(function.args.args) - len(function.args.defaults)]
    arguments = [argument.arg for argument in required] if symbolic else []
    needed, kept = set(arguments), list[ast.stmt]()
    for node in reversed(module.body):
        if isinstance(node, ast.Assign | ast.AnnAssign | ast.Expr) and node.value:
            names = [n for n in ast.walk(node) if isinstance(n, ast.Name)]
            assigned = {n.id for n in names if isinstance(n.ctx, ast.Store)}
            if assigned & needed or _declares(node.value):
                needed |= {n.id for n in names}
                kept.append(node)
        elif isinstance(node, ast.Import | ast.ImportFrom):
            kept.append(node)
    preamble = "\n".join(map(ast.unparse, reversed(kept)))
    for name in arguments:
        if not re.search(rf"\b{name}\b|import \*|var\(", preamble):
            raise ValueError(f"the gold's argument {name} is not declared as a symbol above answer")
    return preamble, arguments


def _declares(value: ast.expr) -> bool:
    if isinstance(value, ast.Tuple):
        return all(map(_declares, value.elts))
    called = value.func if isinstance(value, ast.Call) else None
    return getattr(called, "attr", getattr(called, "id", None)) in _DECLARATIONS


def returned_expression(reply: str) -> str | None:
    """What a straight-line `answer` returns, with its variables written out."""
    source = extract(reply)
    if (
        not source
        or "final answer" in reply[reply.rfind("def answer") :].partition("```")[2].lower()
    ):
        return None
    try:
        module = parse(source)
    except (SyntaxError, ValueError):
        return None
    if not (function := answer_function(module)):
        return None
    known: dict[str, str] = {}

    def written(node: ast.expr) -> str:
        # The source's own digits, which a float would round.
        text = " ".join(re.sub(r"#.*", "", ast.get_source_segment(source, node) or "").split())
        text = re.sub(r"(?<![\w.])[a-zA-Z_]\w*", lambda m: known.get(m[0], m[0]), text)
        if len(text) > MAX_CODE:
            raise LimitError(f"the code expands to more than {MAX_CODE} characters")
        return f"({text})"

    for node in [*module.body, *function.body][:200]:
        if isinstance(node, ast.Return) and node.value:
            return written(node.value)
        targets = getattr(node, "targets", [getattr(node, "target", None)])
        if isinstance(node, ast.Assign | ast.AnnAssign) and isinstance(targets[0], ast.Name):
            known[targets[0].id] = written(node.value) if node.value else ""
        elif node in function.body and not isinstance(node, ast.Import | ast.ImportFrom | ast.Expr):
            break
    raise NotConstant
