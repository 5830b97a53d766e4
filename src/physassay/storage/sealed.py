"""Files of one record with a format version. A sealed one has a checksum too."""

import json
from pathlib import Path
from typing import TypeVar

import msgspec

from physassay.errors import AssayError, shown
from physassay.migrations import FORMAT, require_known, upgraded
from physassay.storage.files import digest, read_bytes, write_text

Content = TypeVar("Content")


def write_versioned(path: Path, record: object) -> None:
    fields = {"format": FORMAT, **msgspec.to_builtins(record)}
    write_text(path, json.dumps(fields, indent=2, ensure_ascii=False) + "\n")


def parse_versioned(
    text: str, kind: str, content: type[Content], where: str, remedy: str
) -> Content:
    try:
        fields = json.loads(text)
        return msgspec.convert(upgraded(kind, fields, fields["format"], where), content)
    except (ValueError, KeyError, TypeError):
        raise AssayError(f"{where}: damaged. {remedy}") from None


def write_sealed(path: Path, kind: str, record: object) -> None:
    data = msgspec.to_builtins(record)
    seal = digest(kind, data, length=64)
    header = f'{{"format": {FORMAT}, "kind": "{kind}", "sha256": "{seal}",\n "data": '
    write_text(path, f"{header}{json.dumps(data, ensure_ascii=False)}}}\n")


def read_sealed(path: Path, kind: str, content: type[Content], remedy: str = "") -> Content:
    try:
        file = json.loads(read_bytes(path))
        require_known(file["format"], shown(path))
        if file["kind"] == kind and file["sha256"] == digest(kind, file["data"], length=64):
            fields = upgraded(kind, file["data"], file["format"], shown(path))
            return msgspec.convert(fields, content)
        fault = "edited, since it fails its checksum"
    except (ValueError, KeyError, TypeError, RecursionError):
        fault = "truncated or not valid JSON"
    # Only this file: a forced checkout of everything would delete replies that are not yet saved.
    usual = f"Delete it. Then run `dvc checkout {shown(path)}` if DVC has it, and run again."
    raise AssayError(f"{shown(path)}: {fault}. {remedy or usual}")
