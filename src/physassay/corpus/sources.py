"""Reads a solver's source in any language: what it means, and which other files it names."""

import ast
import contextlib
import functools
import glob
import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from physassay.corpus import imports, layout
from physassay.corpus.family import Family
from physassay.corpus.imports import PYTHON
from physassay.datafiles import is_data
from physassay.storage.files import digest, file_hash, read_bytes

MAX_SOURCE = 2 << 20  # bytes of a file that is searched for names
_SUFFIXES = "c cc cpp cxx cu h hh hpp f for f77 f90 f95 f03 f08 inc fi jl m wl wls r rs go java js"
_SOURCES = {f".{suffix}" for suffix in f"{_SUFFIXES} pl sh bash awk frm gp mk cmake".split()}
_MAKEFILES = ("Makefile", "makefile", "GNUmakefile", "CMakeLists.txt")
_INTROSPECTIVE = re.compile(r"__doc__|getsource|getdoc")  # such code reads its own text
_SPAWNING = {"system", "popen", "run", "call", "check_call", "check_output", "Popen"}
_HOLE = re.compile(r"%[-\d.l]*[dsfgi]|\$\{?\w+\}?|\$\(\w+\)|\{\w*\}")  # in a computed name


def is_makefile(path: Path) -> bool:
    return path.name in _MAKEFILES


def is_source(path: Path) -> bool:
    return path.suffix.lower() in _SOURCES or path.suffix in PYTHON or is_makefile(path)


@functools.lru_cache(maxsize=64)
@imports.deep_trees()
def _parsed(path: Path, content_hash: str) -> tuple[ast.Module, str]:
    """Python without its prose, as a tree and as text. A job asks for each file many times."""
    module = imports.without_prose(imports.parse(path))
    return module, ast.unparse(module)


def code(path: Path) -> str:
    """Its text. That of Python has no comments or docstrings, and one layout."""
    if path.suffix in PYTHON:
        return _parsed(path, file_hash(path))[1]
    return read_bytes(path).decode(errors="replace")


def code_hash(path: Path) -> str:
    """A hash that no comment, docstring or layout of Python changes."""
    if path.suffix not in PYTHON:
        return file_hash(path)
    return file_hash(path) if _INTROSPECTIVE.search(text := code(path)) else digest(text, length=64)


def tokens(path: Path) -> list[tuple[str, str]]:
    """The kind and text of each token that is no comment. An unknown language has only Text."""
    from pygments import lexers, util

    text = read_bytes(path).decode(errors="replace")
    try:
        lexer = lexers.get_lexer_for_filename(path.name, text)
    except util.ClassNotFound:
        lexer = lexers.get_lexer_by_name("text")
    found = ((str(kind).removeprefix("Token."), word) for kind, word in lexer.get_tokens(text))
    return [(kind, word) for kind, word in found if "Comment" not in kind or "Preproc" in kind]


def _words(text: str) -> set[str]:
    quoted = re.findall(r"""["']([^"'\n]{1,300})["']""", text)
    split = re.split(r"""[\s"'`<>()\[\],;=|&:]+""", text)
    return {*quoted, *split}


def _python_words(path: Path) -> Iterator[str]:
    """Its strings, for the files that compiled libraries and other programs open."""
    module, _ = _parsed(path, file_hash(path))
    for node in ast.walk(module):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value
        elif isinstance(node, ast.Call) and ast.unparse(node.func).split(".")[-1] in _SPAWNING:
            yield from _words(ast.unparse(node))


def _files(word: str, folders: list[Path], patterns: bool) -> Iterator[Path]:
    if not 0 < len(word) < 250 or "\0" in word:
        return
    pattern = _HOLE.sub("*", word) if patterns else ""
    for folder in folders:
        path = os.path.join(folder, os.path.expanduser(word))  # noqa: PTH111, PTH118
        if os.path.isfile(path):  # noqa: PTH113
            yield Path(path).resolve()
            yield Path(path).parent.resolve() / Path(path).name  # if it is a link
        elif "*" in pattern and re.search(r"\w\w\w|\.\w+$", pattern) and pattern[0] != "/":
            matched = (folder / name for name in glob.glob(pattern, root_dir=folder))  # noqa: PTH207
            yield from (path.resolve() for path in matched if path.is_file())


@imports.deep_trees()
def _mentions(path: Path) -> set[str]:
    if path.suffix in PYTHON:
        return set(_python_words(path))
    if path.stat().st_size > MAX_SOURCE or b"\0" in read_bytes(path):
        return set()
    words = _words("".join(word for _, word in tokens(path)))
    # make finds an object's source by its own rules.
    stems = [w.removesuffix(".o") for w in words if w.endswith(".o") and is_makefile(path)]
    return words | {stem + end for stem in stems for s in _SOURCES for end in (s, s.upper())}


def named_by(path: Path, folders: list[Path]) -> set[Path]:
    """The existing files that one source file names."""
    places, patterns = list(dict.fromkeys([path.parent, *folders])), path.suffix not in PYTHON
    return {file for word in _mentions(path) for file in _files(word, places, patterns)}


def _in_subfolders(folder: Path) -> dict[str, Path]:
    """Each file that is the only one of its name, since a program may join a path from pieces."""
    found = [p for p in folder.glob("[!._]*/**/*.*") if not layout.is_ours(p, folder)]
    counts = Counter(path.name for path in (*found, *folder.iterdir()))
    return {p.name: p for p in found if counts[p.name] == 1 and p.suffix not in PYTHON}


def _include_folders(words: Iterable[str], folder: Path) -> list[Path]:
    named = re.findall(r"(?:^|\s)-[IC]\s*(\S+)", " ".join(words))
    return [folder, *(folder / name for name in named if (folder / name).is_dir())]


def named_files(family: Family, role: str) -> set[Path]:
    """The further files that a program's commands and sources name, directly or not.

    Only Python can be watched as it runs. A file that is named may turn out to be an output.
    """
    program, folder = family.problem.program(role), family.folder.resolve()
    root = str(family.workspace.root.resolve())
    commands = [*program.build, *program.command]
    folders = _include_folders(commands, folder)
    known = {path.resolve() for path in family.files(role).values()}
    words = _words(" ".join(commands))
    words |= set(_MAKEFILES) if words & {"make", "gmake", "cmake"} else set()
    found = {file for word in words for file in _files(word, folders, patterns=True)}
    pending, searched, nested = [*known, *found], set[Path](), _in_subfolders(folder)
    while pending:
        path = pending.pop()
        is_template = bool(program.input) and path == (folder / program.input).resolve()
        if path in searched or not (is_source(path) or is_template) or not is_data(str(path), root):
            continue
        searched.add(path)
        if is_makefile(path):
            folders += _include_folders([read_bytes(path).decode(errors="replace")], path.parent)
        more = named_by(path, folders)
        if nested:
            names = (word.rpartition("/")[2] for word in _mentions(path))
            more |= {nested[name] for name in names if name in nested and nested[name].is_file()}
        if path.suffix in PYTHON and path not in known:
            with contextlib.suppress(ValueError):
                more |= set(imports.closure([path], [path.parent]).values())
        found |= more
        pending += more
    return {p for p in found - known if is_data(str(p), root) and not layout.is_ours(p, folder)}
