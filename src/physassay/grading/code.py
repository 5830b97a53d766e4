"""Reads Python answers and templates as syntax. Nothing here runs them."""

import ast
import math
import re
import textwrap
import warnings

from physassay.values.tree import MAX_DIGITS, LimitError

MAX_CODE = 200_000  # characters

_FENCE = re.compile(r"^[ \t>]*(?:[^\n`]{0,200}?)(```+|~~~+)[ \t]*[\w+-]*[ \t]*$", re.MULTILINE)
_DEFINES = re.compile(r"^[ \t]*(?:def[ \t]+answer[ \t]*\(|answer[ \t]*=[ \t]*lambda)", re.MULTILINE)
_DECLARATIONS = frozenset(
    {"symbols", "Symbol", "Function", "Dummy", "var", "IndexedBase", "Idx", "MatrixSymbol"}
    | {"Ket", "Bra", "Operator", "HermitianOperator"}
)


class NotConstant(Exception):
    """`answer` computes its value, so reading it is not enough."""


def extract(reply: str) -> str | None:
    """The last code block that defines `answer`, or the reply itself if that is the code."""
    text = reply.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    definitions = list(_DEFINES.finditer(text))
    if not definitions:
        return None
    position = definitions[-1].start()
    fences = list(_FENCE.finditer(text, 0, position))
    closing = re.compile(r"```|^[ \t]*~~~", re.MULTILINE).search(text, position)
    block = text[fences[-1].end() if fences else 0 : closing.start() if closing else len(text)]
    if len(block) > MAX_CODE:
        raise LimitError(f"the code is longer than {MAX_CODE} characters")
    return textwrap.dedent(block).strip("\n") + "\n"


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


def _answer_function(module: ast.Module) -> ast.FunctionDef | None:
    functions = [n for n in module.body if isinstance(n, ast.FunctionDef) and n.name == "answer"]
    return functions[-1] if functions else None


def interface(template: str, symbolic: bool) -> tuple[str, list[str]]:
    """The imports and symbol declarations of a template or gold, and `answer`'s arguments.

    All else is left out, since a helper or a constant of the gold could give the gold away.
    """
    module = parse(template)
    function = _answer_function(module)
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
    return "\n".join(map(ast.unparse, reversed(kept))), arguments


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
    if not (function := _answer_function(module)):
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
