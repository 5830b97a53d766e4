"""Puts a streamed reply together into the document that an unstreamed call would have given.

So a reply has one form however it came, and a later request that quotes it has one key.
"""

import contextlib
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, Literal

from physassay.storage.lines import parsed

Document = dict[str, Any]
Api = Literal["chat", "responses", "anthropic", "gemini"]
_PATHS: dict[Api, str] = {
    "chat": r"/chat/completions$",
    "responses": r"/responses(/compact)?$",
    "anthropic": r"/v1/messages$|/anthropic/models/.*:rawPredict$",
    "gemini": r":(streamG|g)enerateContent$",
}
# Fields that come in pieces. Any other takes its last value.
_TEXTS = {"content", "text", "refusal", "arguments", "partial_json"}
_TEXTS |= {"reasoning", "reasoning_content", "summary", "thinking"}


def api_of(path: str) -> Api | None:
    return next((api for api, pattern in _PATHS.items() if re.search(pattern, path)), None)


def is_whole(data: bytes) -> bool:
    """A server may answer a request for a stream with one document."""
    return bool(re.match(rb"\s*\{", data))


def events(data: bytes) -> Iterator[Document]:
    """The JSON objects of a reply, whether it was streamed or not."""
    if re.match(rb"\s*[\[{]", data):
        with contextlib.suppress(ValueError, RecursionError):
            whole = parsed(data, Document | list[Document])  # type: ignore[arg-type]
            yield from whole if isinstance(whole, list) else [whole]
        return
    for line in data.splitlines():
        if line.startswith(b"data:") and line[5:].strip() not in (b"", b"[DONE]"):
            try:
                yield parsed(line[5:], Document)
            except (ValueError, RecursionError):
                yield {"error": {"message": "an event of the stream is not JSON"}}


def _joined(pieces: Iterable[Document]) -> Document:
    """One object, whose fields came in several events."""
    fields: Document = {}
    texts: dict[str, list[str]] = defaultdict(list)
    for piece in pieces:
        for name, value in piece.items():
            if name in _TEXTS and isinstance(value, str):
                texts[name].append(value)
            elif isinstance(value, list) and isinstance(fields.get(name), list):
                fields[name] += value
            elif value or name not in fields:
                fields[name] = value
    return fields | {name: "".join(parts) for name, parts in texts.items()}


def _runs(pieces: list[Document], alike: tuple[str, ...], seal: str) -> list[Document]:
    """Joins neighbouring pieces of text. A signature ends the text that it signs."""
    runs: list[list[Document]] = []
    for piece in pieces:
        last = runs[-1][-1] if runs else {}
        textual = all(p.keys() & {"text", "summary", "signature"} for p in (last, piece))
        if textual and not last.get(seal) and all(last.get(n) == piece.get(n) for n in alike):
            runs[-1].append(piece)
        else:
            runs.append([piece])
    return list(map(_joined, runs))


def _chat(stream: Iterable[Document]) -> Document:
    head: Document = {}
    choice, message = list[Document](), list[Document]()
    calls: dict[object, list[Document]] = defaultdict(list)
    for event in stream:
        for piece in event.pop("choices", None) or ():
            delta = piece.pop("delta", None) or {}
            for call in delta.pop("tool_calls", None) or ():
                calls[call.pop("index", call.get("id"))].append(call)
            choice.append(piece)
            message.append(delta)
        head |= {name: value for name, value in event.items() if value}
    said: Document = {"content": None} | _joined(message) | {"role": "assistant"}
    if details := said.get("reasoning_details"):
        said["reasoning_details"] = _runs(details, ("type", "index"), "signature")
    if calls:
        said["tool_calls"] = [
            _joined(pieces) | {"function": _joined(p.get("function") or {} for p in pieces)}
            for pieces in calls.values()
        ]
    return head | {"object": "chat.completion", "choices": [_joined(choice) | {"message": said}]}


def _responses(stream: Iterable[Document]) -> Document:
    whole: Document = {"status": "in_progress"}
    items = []
    for event in stream:
        kind = str(event.get("type")).removeprefix("response.")
        if kind == "output_item.done":
            items.append(event["item"])
        elif kind in ("completed", "incomplete", "failed"):
            whole = event["response"] | {"status": kind}
        elif kind == "error" or event.get("error"):
            return {"error": event.get("error") or event}
    return whole | {"output": whole.get("output") or items}


def _anthropic(stream: Iterable[Document]) -> Document:
    whole: Document = {}
    blocks: dict[int, list[Document]] = defaultdict(list)
    stopped = False
    for event in stream:
        kind = event.get("type")
        if kind == "message_start":
            whole = event["message"]
        elif kind == "content_block_start":
            blocks[event["index"]].append(event["content_block"])
        elif kind == "content_block_delta":
            delta = {name: value for name, value in event["delta"].items() if name != "type"}
            cited = delta.get("citation")
            blocks[event["index"]].append({"citations": [cited]} if cited else delta)
        elif kind == "message_delta":
            given = {k: v for k, v in (event.get("usage") or {}).items() if v is not None}
            whole |= event["delta"] | {"usage": (whole.get("usage") or {}) | given}
        elif kind == "message_stop":
            stopped = True
        elif event.get("error"):
            whole["error"] = event["error"]
    whole["content"] = list(map(_joined, blocks.values()))
    for block in whole["content"]:
        with contextlib.suppress(KeyError, ValueError):  # the output limit can cut the arguments
            block["input"] = json.loads(block.pop("partial_json"))
    return whole if stopped else whole | {"stop_reason": None}


def _gemini(stream: Iterable[Document]) -> Document:
    whole: Document = {}
    candidate: Document = {}
    parts: list[Document] = []
    for event in stream:
        for piece in event.pop("candidates", None) or ():
            parts += (piece.pop("content", None) or {}).get("parts") or ()
            candidate |= piece
        whole |= event
    content = {"role": "model", "parts": _runs(parts, ("thought",), "thoughtSignature")}
    return whole | (
        {"candidates": [candidate | {"content": content}]} if candidate or parts else {}
    )


_ASSEMBLERS = {"chat": _chat, "responses": _responses, "anthropic": _anthropic, "gemini": _gemini}


def assembled(api: Api, data: bytes) -> Document:
    return next(events(data), {}) if is_whole(data) else _ASSEMBLERS[api](events(data))
