"""The files that an imported task declares as its result, by their path in the sandbox."""

import os
import re
import stat
from collections.abc import Callable, Iterator
from pathlib import Path

from physassay.corpus.schema import LOGGED, HarborTask

MAX_OUTPUT_BYTES = 1 << 20
MAX_FILES, MAX_TOTAL_BYTES = 200, 16 << 20
Artifacts = dict[str, str]  # bytes that are not UTF-8 are kept as surrogates
ARCHIVE = "all that it left"  # in place of a path: the name of a file in private/responses/left/

_FILE_NAME = re.compile(r"/?(?:[\w.-]+/)*[\w-]{2,}\.[a-z]{2,4}\b(?![(.]\w)")
_FENCED = re.compile(r"^(`{3,})[^\n`]*\n(.*?)^\1[ \t]*$", re.MULTILINE | re.DOTALL)


def gather(locate: Callable[[str], Path], declared: list[str], refused: list[str]) -> Artifacts:
    """Read regular files only, and follow no link. `refused` gets a line for any other."""
    found, total = dict[str, str](), 0
    walked = (pair for inside in declared for pair in _walk(inside, locate))
    for number, (inside, path) in enumerate(walked):
        if number == MAX_FILES:
            refused.append(f"only the first {MAX_FILES} files are kept")
            break
        file = path.lstat()
        small = file.st_size <= min(MAX_OUTPUT_BYTES, MAX_TOTAL_BYTES - total)
        if stat.S_ISREG(file.st_mode) and file.st_nlink == 1 and small:
            total += file.st_size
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


def answer(files: Artifacts, path: str) -> str | None:
    """A verifier may also take an answer from where Harbor keeps artifacts."""
    return files.get(path, files.get(f"{LOGGED}{path}"))


def answer_text(task: HarborTask, files: Artifacts) -> str:
    """What stands for the answer in tables and reviews."""
    given = {path: text for path in task.answers if (text := answer(files, path)) is not None}
    texts = {path: t.encode(errors="replace").decode() for path, t in (given or files).items()}
    if len(task.answers) == len(given) == 1:
        return texts[task.answers[0]]
    return "\n\n".join(f"{path}\n```text\n{text.strip()}\n```" for path, text in texts.items())


def from_reply(task: HarborTask, reply: str) -> Artifacts:
    """The files that a reply hands in: each is the last fenced block that its name introduces."""
    wanted, found, unlabelled, end = task.answers or task.artifacts, {}, None, 0
    for block in _FENCED.finditer(reply.replace("\r\n", "\n")):
        before, end = block.string[end : block.start()].replace("\\_", "_"), block.end()
        label = "".join(_FILE_NAME.findall(before[-500:])[-1:])
        if len(paths := [path for path in wanted if label and path.endswith(label)]) == 1:
            found[paths[0]] = block[2]
        elif not label and not re.match("`+ *(?:la)?tex\\b", block[0]):
            unlabelled = block[2]
    if len(wanted) == 1 and not found:
        prose = re.split(r"(?i)final answer:", _FENCED.sub("", reply))[-1].strip()
        found[wanted[0]] = unlabelled or f"{prose}\n"
    return found
