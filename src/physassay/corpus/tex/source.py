"""The text of a TeX file that TeX would typeset: no comments, and with the files that it inputs."""

import re
from pathlib import Path

from physassay.errors import AssayError, shown
from physassay.storage.files import MAX_TEXT, read_text

MAX_NESTING = 10
# In a template's own braces, % is Python's remainder.
_COMMENT = re.compile(
    r"(\\begin\{(verbatim|lstlisting)\}.*?\\end\{\2\}|\\verb\*?([^a-zA-Z]).*?\3"
    r"|\\(?:VAR|BLOCK|url|href)\{[^{}\n]*\}|\\.)|%[^\n]*(?:\n[ \t]*(?!\s))?",
    re.DOTALL,
)
_HIDDEN = r"comment|[Ss]olution\w*|[Aa]nswers?"
_EXCLUDED = re.compile(
    r"\\(?:excludecomment|excludeversion)\{(\w+)\}|\\newenvironment\{(\w+)\}\s*\{\s*\\comment\b"
)
_PROOF = re.compile(r"(?s)\\begin\{proof\}\[(?:[Ss]olution|[Aa]nswer)\b.*?\\end\{proof\}")
_CONDITIONAL = re.compile(
    r"\\newif\s*\\if([a-zA-Z]+)|\\([a-zA-Z]+?)(true|false)(?![a-zA-Z])"
    r"|\\(if(?!f\b|thenelse)[a-zA-Z]*|else|fi)(?![a-zA-Z])|\\\\"
)
_INPUT = re.compile(r"\\(input|include|usepackage)\s*(?:\[[^\]]*\])?\s*\{([^{}]+)\}")


class TexError(ValueError):
    """What is wrong with a TeX source, and the remedy. The caller names the file."""


def group(text: str, start: int, brackets: str = "{}") -> tuple[str, int] | None:
    """The content of the group that begins at `start`, after any space, and where it ends."""
    opened = re.compile(r"[ \t]*\n?[ \t]*").match(text, start)
    begin = opened.end() if opened else start
    if text[begin : begin + 1] != brackets[0]:
        return None
    depth = 0
    for mark in re.compile(r"\\.|[{}\]]", re.DOTALL).finditer(text, begin + 1):
        if mark[0] == brackets[1] and not depth:
            return text[begin + 1 : mark.start()], mark.end()
        depth += {"{": 1, "}": -1}.get(mark[0], 0)
    raise TexError(f"`{text[begin : begin + 30]}` is never closed. Add the {brackets[1]}")


def without_solutions(text: str) -> str:
    names = "|".join([_HIDDEN, *("".join(found) for found in _EXCLUDED.findall(text))])
    return _PROOF.sub("", re.sub(rf"(?s)\\begin\{{({names})(\*?)\}}.*?\\end\{{\1\2\}}", "", text))


def require_decided(text: str, switches: dict[str, bool]) -> None:
    """A model would read both branches of a conditional that is left."""
    setting = "".join(f"|{name}(?:true|false)" for name in switches)
    if left := re.search(rf"\\(?:if(?!f\b|mmode)[a-zA-Z]*{setting})(?![a-zA-Z])", text):
        raise TexError(
            f"only TeX can tell what `{left[0]}` leaves out. Delete the text that is not shown, or "
            r"use a \newif switch that is set outside any macro"
        )


def _in_braces(text: str, position: int) -> bool:
    before = re.sub(r"\\.", "", text[:position])
    return before.count("{") > before.count("}")


def _decided(text: str, switches: dict[str, bool]) -> str:
    r"""Keeps the live branch of \iffalse, \iftrue and each switch that \newif declares."""
    kept, position = [], 0
    branches: list[bool | None] = []  # None is a conditional that only TeX can decide
    for match in _CONDITIONAL.finditer(text):
        live, (declared, switch, state, word) = False not in branches, match.groups()
        word = f"if{state}" if switch == "if" else word
        if switch and switch.startswith("if") and switch not in switches:
            word = switch + state
        if switch in switches and _in_braces(text, match.start()):
            continue  # in a macro, which may never be used
        ours = bool(declared) or switch in switches
        if declared and live:
            switches[declared] = False
        elif switch in switches and live:
            switches[switch] = state == "true"
        elif word and word.startswith("if"):
            branches.append(({"true": True, "false": False} | switches).get(word[2:]))
            ours = branches[-1] is not None
        elif word and branches:
            last = branches.pop()
            ours = last is not None
            if word == "else":
                branches.append(None if last is None else not last)
        if live:
            kept.append(text[position : match.start() if ours else match.end()])
        position = match.end()
    if False in branches:
        raise TexError(r"a conditional such as \iffalse has no \fi. Add it")
    return "".join(kept) + text[position:]


def read(path: Path, folder: Path, switches: dict[str, bool], depth: int = 0) -> str:
    def inlined(match: re.Match[str]) -> str:
        if match[1] == "usepackage":
            own = (folder / f"{name.strip()}.sty" for name in match[2].split(","))
            return "\n".join(read(p, folder, switches, depth + 1) for p in own if p.is_file())
        paths = (folder / f"{match[2].strip()}{suffix}" for suffix in (".tex", ""))
        found = next(filter(Path.is_file, paths), None)
        if not found or not found.resolve().is_relative_to(folder.resolve()):
            raise TexError(f"it inputs `{match[2]}`, which is not in the family's folder. Add it")
        if found.stem == "solution":
            return ""
        return read(found, folder, switches, depth + 1)

    if depth > MAX_NESTING:
        raise AssayError(f"{shown(path)}: inputs are nested over {MAX_NESTING} deep. Flatten them.")
    text = _COMMENT.sub(lambda match: match[1] or "", read_text(path))
    text = _decided(without_solutions(text), switches).partition(r"\endinput")[0]
    pieces, size = [], 0
    for index, piece in enumerate(
        re.split(r"(\\(?:input|include|usepackage)\b[^{}]*\{[^{}]+\})", text)
    ):
        pieces.append(_INPUT.sub(inlined, piece) if index % 2 else piece)
        if (size := size + len(pieces[-1])) > MAX_TEXT:
            raise TexError(f"with its inputs it is over {MAX_TEXT >> 20} MB. Shorten it")
    # A switch or an environment may be declared in a file that this one inputs.
    return without_solutions(_decided("".join(pieces), switches))
