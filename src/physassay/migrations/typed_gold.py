"""0.1.0 kept no hash of a typed answer's text, and joined a list of entries into one text."""

import re
from typing import Any

from msgspec.structs import replace

_RTOL = "0.01"  # of an import that named none


def joined(entries: list[str]) -> list[str]:
    """The answers that an import may have stored for these entries, or for one text."""
    text = ", ".join(entry.strip().strip("$") for entry in entries)
    return [text, f"[{text}]", *entries[:1]] if len(entries) == 1 else [text, f"[{text}]"]


def spellings(answers: list[Any]) -> list[list[Any]]:
    """A problem's typed answers as they are, and as its first import may have stored them."""
    entries = answers[0] if answers and isinstance(answers[0], list) else answers
    if len(answers) != 1 or not all(isinstance(entry, str) for entry in entries):
        return [answers]
    return [answers, *([text] for text in joined(entries))]


def with_hashes(stored: list[Any], today: Any, gold_keys: set[str]) -> list[Any]:
    """The certificates, where one whose `gold_key` shows the same text has today's hash of it.

    That key leaves out the unit, so it serves only until one certificate has a hash of its own.
    """
    if any(p.typed for own in stored for v in own.variants.values() for p in v.parts.values()):
        return stored
    hashes = {name: part.typed for v in today.variants.values() for name, part in v.parts.items()}

    def hashed(variant: Any) -> Any:
        parts = {n: replace(part, typed=hashes.get(n, "")) for n, part in variant.parts.items()}
        return replace(variant, parts=parts)

    return [
        replace(own, variants={name: hashed(v) for name, v in own.variants.items()})
        if own.gold_key in gold_keys
        else own
        for own in stored
    ]


def imported_parts(part: dict[str, Any], stored_kind: str, stored: Any) -> list[dict[str, Any]]:
    """What an import may have stored for a row, given its part as it is imported today."""
    entries = part["answer"] if isinstance(part["answer"], list) else [part["answer"]]
    same = {k: v for k, v in part.items() if k in ("level", "question", "source_id", "unit")}
    if stored_kind == "choice":  # whose letters were stored alone, with no tolerance
        letters = set(re.findall(r"\b[A-J]\b", " ".join(entries).upper()))
        return [same | {"kind": "choice", "answer": stored}] if letters == set(stored) else []
    same |= {"kind": stored_kind, "rtol": part.get("rtol", _RTOL)}
    return [same | {"answer": text} for text in joined(entries)]
