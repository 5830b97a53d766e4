"""Reads Python answers and templates as syntax. Nothing here runs them."""

import ast
import math
import re
import textwrap
import warnings
from itertools import takewhile

from physassay.grading.locate import afterwords, cues
from physassay.grading.locate.afterwords import Afterwords
from physassay.values.tree import MAX_DIGITS, LimitError

MAX_CODE = 200_000  # characters

_FENCE = re.compile(
    r"^[ \t>]*(?:[^\n`]{0,200}?)(```+|~~~+)[ \t]*(?:[\w+-]+[^\n`]{0,100})?$", re.MULTILINE
)
_DEFINES = re.compile(r"^[ \t]*(?:def[ \t]+answer[ \t]*\(|answer[ \t]*=[ \t]*lambda)", re.MULTILINE)
_PROSE = re.compile(
    r"(?!import |from |def |class |if |for |while |with )[*A-Za-z][\w*',]* [a-zA-Z].*|\*\*.*"
)
_ALTERNATIVE = re.compile(
    r"(?i)\A\W*(?:or|otherwise|if|for)\b|\bor\W*(?:python\W*)?\Z|\b(?:alternative\w*|instead|convention"
    r"|option|possibility|interpretation|candidate|variant|case|(?:version|reading) [A-D1-4])\b"
)
_DISOWNED = re.compile(
    r"(?i)\b(?:do(?: not|n't) use (?:it|this|the following)|(?:wrong"
    r"|incorrect|buggy|naive) version)"
    r"\W*(?:python|py)?\W*\Z"
)
_CHOOSE = re.compile(r"(?i)\b(?:whichever|either|depending|pick|choose|one of (?:these|the two))\b")
_MODULES = {"math", "cmath", "numpy", "sympy", "mpmath", "fractions"}
_CLOSED_FORM = {"pi", "e", "E", "I", "sqrt", "exp", "log", "log10", "log2", "Rational", "Fraction"}
_CLOSED_FORM |= {"complex", "float", "Float", "Integer", "sinh", "cosh", "tanh"}
_CLOSED_FORM |= {start + name for start in ("", "a", "arc") for name in ("sin", "cos", "tan")}
_DECLARATIONS = frozenset(
    {"symbols", "Symbol", "Function", "Dummy", "var", "IndexedBase", "Idx", "MatrixSymbol"}
    | {"Ket", "Bra", "Operator", "HermitianOperator"}
)


class NotConstant(Exception):
    """`answer` computes its value, so reading it is not enough."""


def extract(reply: str) -> str | None:
    """The last code that defines `answer`, with what it needs from earlier blocks."""
    text = _plain(reply)
    blocks = _definitions(text)
    if not blocks:
        return None
    source = _source(text, *blocks[-1])
    return _with_earlier(text[: blocks[-1][0]][-MAX_CODE:], source)


def _definitions(text: str) -> list[tuple[int, int]]:
    """The last blocks that define `answer`. A template that is quoted back is none of them."""
    blocks = list(
        dict.fromkeys(_block(text, m.start()) for m in list(_DEFINES.finditer(text))[-4:])
    )
    if len(blocks) < 2:
        return blocks
    leads = (text[max(0, start - 150) : start] for start, _ in blocks)
    meant = [block for block, lead in zip(blocks, leads, strict=True) if not _DISOWNED.search(lead)]
    return [block for block in meant if not _is_blank(_source(text, *block))] or blocks


def _is_blank(source: str) -> bool:
    function = answer_function(_parse_or_empty(source))
    last = ast.unparse(function.body[-1]) if function else ""
    idle = re.fullmatch(r"pass|(?:return )?\.\.\.|return(?: None)?|raise NotImplemented.*", last)
    return bool(function and idle and len(function.body) < 3) or has_placeholder(source)


def qualified(reply: str) -> tuple[bool, str | None]:
    """Whether the prose withdraws the last block, and any earlier one that it offers as well."""
    text = _plain(reply)
    *earlier, last = _definitions(text)[-2:]
    after = re.sub(r"```.*?```", "", text[last[1] + 3 :][: 5 * cues.WINDOW], flags=re.DOTALL)
    said: Afterwords[str] = afterwords.read(after, 0, "", lambda start, end: [])
    between = text[earlier[0][1] : last[0]] if earlier else ""
    offered = _ALTERNATIVE.search(between) or _CHOOSE.search(after)
    revised = cues.CORRECTION.search(between) or "final" in between.lower()
    if not offered or revised or not earlier or len(between) >= 400:
        return said.withdrawn, None
    start, end = earlier[0]
    return said.withdrawn, _source(text, start, min(end, start + MAX_CODE))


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


def _bound(node: ast.AST) -> set[str]:
    names = {
        n.id for n in ast.walk(node) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)
    }
    for inner in ast.walk(node):
        if isinstance(inner, ast.FunctionDef | ast.ClassDef):
            names.add(inner.name)
        elif isinstance(inner, ast.alias):
            names.add((inner.asname or inner.name).partition(".")[0])
        elif isinstance(inner, ast.arg):
            names.add(inner.arg)
    return names


def _used(node: ast.AST) -> set[str]:
    return {inner.id for inner in ast.walk(node) if isinstance(inner, ast.Name)}


def _with_earlier(before: str, source: str) -> str:
    """The code, after those statements of earlier blocks that make the names which it lacks."""
    statements: list[ast.stmt] = []
    for block in re.findall(r"```(?:python|py)[^\n]*\n(.*?)```", before, re.DOTALL)[-10:]:
        statements += _parse_or_empty(textwrap.dedent(block)).body
    if not statements:
        return source
    module = _parse_or_empty(source)
    needed, kept = _used(module) - _bound(module), []
    for node in reversed(statements):
        defined = {node.name} if isinstance(node, ast.FunctionDef | ast.ClassDef) else _bound(node)
        changes = isinstance(node, ast.Expr | ast.Assign | ast.For) and _changed(node)
        if "answer" not in defined and needed & (defined | (changes or set())):
            needed |= _used(node)
            kept.append(ast.unparse(node))
    future = re.findall(r"(?m)^from __future__ .*\n", source) if kept else []
    return "".join([*future, *(f"{text}\n" for text in reversed(kept))]) + (
        source.replace(future[0], "") if future else source
    )


def _changed(node: ast.stmt) -> set[str]:
    """The names whose objects a statement may change in place, as `levels.sort()` does."""
    holders = (
        inner.value
        for inner in ast.walk(node)
        if isinstance(inner, ast.Attribute | ast.Subscript)
        and (isinstance(inner.ctx, ast.Store) or isinstance(node, ast.Expr | ast.For))
    )
    return {holder.id for holder in holders if isinstance(holder, ast.Name)} - {"sp", "np", "plt"}


def parse(source: str) -> ast.Module:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # TeX in a docstring is full of invalid escapes
            return ast.parse(source)
    except (RecursionError, MemoryError):
        raise LimitError("the code is nested too deeply") from None


def _parse_or_empty(source: str) -> ast.Module:
    try:
        return parse(source)
    except (SyntaxError, ValueError):
        return ast.Module([], [])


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
    nodes = [node for node in ast.walk(_parse_or_empty(source)) if isinstance(node, ast.Assign)]
    nodes.sort(key=lambda node: node.lineno)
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
    after = reply[reply.rfind("def answer") :].partition("```")[2]
    if not source or "final answer" in after.lower():
        return None
    module = _parse_or_empty(source)
    if not (function := answer_function(module)):
        return None
    known: dict[str, str] = {}

    def written(node: ast.expr) -> str:
        if not _is_closed_form(node, known):
            raise NotConstant
        # The source's own digits, which a float would round.
        text = " ".join(re.sub(r"#.*", "", ast.get_source_segment(source, node) or "").split())
        text = re.sub(r"(?<![\w.])[a-zA-Z_]\w*", lambda m: known.get(m[0], m[0]), text)
        if len(text) > MAX_CODE:
            raise LimitError(f"the code expands to more than {MAX_CODE} characters")
        return f"({text})"

    outer = [node for node in module.body if node is not function]
    if function.decorator_list or function.args.args or len(outer) + len(function.body) > 200:
        raise NotConstant
    for node in [*outer, *function.body]:
        targets = getattr(node, "targets", [getattr(node, "target", None)])
        if isinstance(node, ast.Return) and node.value:
            return written(node.value)
        if isinstance(node, ast.Assign | ast.AnnAssign) and node.value and len(targets) == 1:
            if not isinstance(targets[0], ast.Name):
                break
            known[targets[0].id] = written(node.value)
        elif not _is_inert(node):
            break
    raise NotConstant


def _is_inert(node: ast.stmt) -> bool:
    """A docstring, or an import whose names mean what they do in a formula."""
    if isinstance(node, ast.Import):
        usual = (None, "np", "sp", "mp")
        return all(alias.name in _MODULES and alias.asname in usual for alias in node.names)
    if isinstance(node, ast.ImportFrom):
        return node.module in _MODULES and not any(alias.asname for alias in node.names)
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def _is_closed_form(node: ast.expr, known: dict[str, str], listable: bool = True) -> bool:
    """Whether Python and the reader of numbers give the expression one meaning."""
    match node:
        case ast.Constant(value=int() | float() | complex()):
            return not isinstance(node.value, bool)
        case ast.Name(id=name):
            return (listable or "," not in known[name]) if name in known else name in _CLOSED_FORM
        case ast.Attribute(value=ast.Name(id=module), attr=name):
            return module in (*_MODULES, "np", "sp", "mp") and name in _CLOSED_FORM
        case ast.List(elts=items) | ast.Tuple(elts=items):
            return listable and all(_is_closed_form(item, known) for item in items)
        case ast.UnaryOp(op=ast.USub() | ast.UAdd(), operand=inner):
            operands = [inner]
        case ast.BinOp(op=ast.Add() | ast.Sub() | ast.Mult() | ast.Div() | ast.Pow()):
            operands = [node.left, node.right]
        case ast.Call(func=function, args=arguments, keywords=[]):
            name = getattr(function, "attr", getattr(function, "id", ""))
            if len(arguments) != 1 + (name in ("Rational", "Fraction", "complex")) or name in known:
                return False
            operands = [function, *arguments]
        case _:
            return False
    return all(_is_closed_form(operand, known, listable=False) for operand in operands)
