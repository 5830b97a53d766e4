"""What a Dockerfile asks for that can be done without a container engine, and what cannot."""

import json
import posixpath
import re
import shlex
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from physassay.corpus.schema import is_placeable
from physassay.errors import AssayError, shown
from physassay.formats.sources import Source
from physassay.sandbox import libraries

_PLAIN_IMAGE = re.compile(r"(?:[\w.-]+/)*(?:python|debian|ubuntu)(?:[:@].*)?")
_HARMLESS = ("mkdir", "chmod", "chown", "useradd", "groupadd", "adduser", "set", "true")
_FOLDERS = ("/workspace", "/tmp", "/root", "/var", "/srv", "/mnt", "/media")  # of any image
_NO_EFFECT = ("LABEL", "USER", "CMD", "EXPOSE", "MAINTAINER", "STOPSIGNAL", "SHELL", "ARG")


@dataclass
class Image:
    files: dict[str, bytes] = field(default_factory=dict)  # by their path inside
    variables: dict[str, str] = field(default_factory=dict)
    workdir: str = ""
    folders: set[str] = field(default_factory=set)  # that exist by now
    unmet: list[str] = field(default_factory=list)
    verifier: bool = False

    def note_folder(self, path: str) -> None:
        self.folders |= {path, *map(str, PurePosixPath(path).parents)}

    def absolute(self, path: str) -> str:
        return posixpath.normpath(posixpath.join(self.workdir or "/", path))

    def allows(self, path: str) -> bool:
        return is_placeable(path) or (self.verifier and f"{path}/".startswith("/tests/"))


def read(path: Path, source: Source, verifier: bool = False) -> Image:
    image = Image(verifier=verifier)
    lines = [line for line in source.text(path).split("\n") if not line.lstrip().startswith("#")]
    instructions = re.sub(r"\\[ \t]*\n", " ", "\n".join(lines)).split("\n")
    for line in filter(None, map(str.strip, instructions)):
        verb, rest = [*line.split(None, 1), ""][:2]
        try:
            words = list(map(str, json.loads(rest))) if rest[:1] == "[" else shlex.split(rest)
        except (ValueError, RecursionError):
            words = []
        if verb.upper() in ("COPY", "ADD") and words:
            done = _copy(image, words, path, source)
        else:
            done = bool(words) and _follow(image, verb.upper(), words)
        if not done:
            image.unmet.append(f"{path.parent.name}/{path.name}: {' '.join(line.split())[:200]}")
    return image


def _follow(image: Image, verb: str, words: list[str]) -> bool:
    if verb == "FROM":
        return any(map(_PLAIN_IMAGE.fullmatch, words))
    if verb == "WORKDIR":
        folder = image.absolute(words[0])
        if is_placeable(folder) or (image.verifier and folder == "/tests"):
            image.workdir = folder
        image.note_folder(folder)
        return image.workdir == folder
    if verb == "ENV":
        pairs = words if "=" in words[0] else [f"{words[0]}={' '.join(words[1:])}"]
        given = {name: value for name, _, value in (pair.partition("=") for pair in pairs)}
        plain = {k: v for k, v in given.items() if "$" not in v and k not in ("PATH", "PYTHONPATH")}
        image.variables |= plain
        return plain == given
    if verb == "RUN":
        commands = [part.split() for part in re.split("&&|;", " ".join(words))]
        for word in (w for command in commands if command[:1] == ["mkdir"] for w in command[1:]):
            image.note_folder(image.absolute(word))
        return all(map(_is_met, commands))
    return verb in _NO_EFFECT


def _is_met(command: list[str]) -> bool:
    """The sandbox has the usual numerical libraries, though not at a pinned version."""
    if "install" in command and {"pip", "pip3"} & set(command):
        wanted = [w for w in command[command.index("install") + 1 :] if not w.startswith("--")]
        return all(name.lower() in (*libraries.FOR_AGENTS, "pillow") for name in wanted)
    return not command or command[0] in _HARMLESS


def _copy(image: Image, words: list[str], path: Path, source: Source) -> bool:
    *given, target = [word for word in words if not word.startswith("--")] or [""]
    if not given or any(w.startswith(("--from", "<<")) or "://" in w or "$" in w for w in words):
        return False
    into = image.absolute(target)
    for pattern in given:
        if ".." in Path(pattern).parts:
            raise AssayError(f"{shown(path)}: `{pattern}` leads outside its folder. Correct it.")
        relative = pattern.lstrip("/")
        wild = re.search(r"[*?]", relative)
        for match in sorted(path.parent.glob(relative)) if wild else [path.parent / relative]:
            folder = target.endswith(("/", ".")) or into in {*image.folders, *_FOLDERS}
            for name, data in source.contents(match).items():
                inside = posixpath.join(into, name or match.name) if name or folder else into
                # A sandbox makes a folder of whatever lies directly in its root.
                if not image.allows(inside) or inside.count("/") == 1 or inside in image.folders:
                    return False
                image.note_folder(posixpath.dirname(inside))
                image.files[inside] = data
    return True
