"""The files that an imported task declares as its result, by their path in the sandbox."""

import itertools
import os
import re
import stat
from collections.abc import Callable, Iterator
from pathlib import Path

from physassay.corpus.schema import Task

MAX_OUTPUT_BYTES = 1 << 20
MAX_FILES, MAX_TOTAL_BYTES = 200, 16 << 20
Artifacts = dict[str, str]  # bytes that are not UTF-8 are kept as surrogates

_FENCED = re.compile(r"^(`{3,})[^\n`]*\n(.*?)^\1[ \t]*$", re.MULTILINE | re.DOTALL)


def gather(locate: Callable[[str], Path], declared: list[str], refused: list[str]) -> Artifacts:
    """Read regular files only, and follow no link. `refused` gets a line for any other."""
    found, total = {}, 0
    walked = (pair for inside in declared for pair in _walk(inside, locate))
    for inside, path in itertools.islice(walked, MAX_FILES):
        file = path.lstat()
        total += min(file.st_size, MAX_OUTPUT_BYTES)
        small = file.st_size <= MAX_OUTPUT_BYTES and total <= MAX_TOTAL_BYTES
        if stat.S_ISREG(file.st_mode) and file.st_nlink == 1 and small:
            found[inside] = path.read_bytes().decode(errors="surrogateescape")
        else:
            refused.append(f"{inside} is not a regular file of at most {MAX_OUTPUT_BYTES >> 20} MB")
    return found


def _walk(inside: str, locate: Callable[[str], Path]) -> Iterator[tuple[str, Path]]:
    path, within = locate(inside), [Path(inside), *Path(inside).parents[:-1]]
    if any(locate(str(folder)).is_symlink() for folder in within[1:]):
        return
    if path.is_symlink() or path.is_file():
        yield inside, path
        return
    for folder, folders, names in os.walk(path):
        folders.sort()
        for name in sorted(names):
            file = Path(folder, name)
            yield f"{inside}/{file.relative_to(path).as_posix()}", file


def answer_text(task: Task, files: Artifacts) -> str:
    """What stands for the answer in tables and reviews."""
    chosen = [path for path in task.answers if path in files] or list(files)
    texts = [files[path].encode(errors="replace").decode() for path in chosen]
    if len(task.answers) == len(texts) == 1:
        return texts[0]
    return "\n\n".join(
        f"{p}\n```text\n{t.strip()}\n```" for p, t in zip(chosen, texts, strict=True)
    )


def from_reply(task: Task, reply: str) -> Artifacts:
    """The files that a reply hands in: each is the last fenced block that follows its path."""
    wanted, found, end = task.answers or task.artifacts, {}, 0
    for block in _FENCED.finditer(reply.replace("\r\n", "\n")):
        before = block.string[end : block.start()]
        path = max(wanted, key=before.rfind)
        if len(wanted) == 1 or path in before:
            found[path] = block[2]
        end = block.end()
    if len(wanted) == 1 and not found:
        found[wanted[0]] = re.split(r"(?i)final answer:", reply)[-1].strip() + "\n"
    return found
