"""What the gateway needs to know of the OpenAI, Anthropic and Gemini wire formats."""

import json
import re
from collections.abc import Iterator
from typing import Any

from physassay.models.accounting import TOKENS

# Tools that the harness runs itself. Any other kind runs at the provider, outside the sandbox.
_LOCAL_TOOLS = re.compile(
    r"function|custom|namespace|local_shell|apply_patch|tool_search.*"
    r"|(?:bash|text_editor|memory|computer)_\d+"
)
_LOCAL_GEMINI_TOOLS = {"functionDeclarations", "function_declarations"}
_REMOTE_FIELDS = ("web_search_options", "mcp_servers", "plugins", "search_parameters", "prompt")
_LINK_FIELDS = ("url", "image_url", "file_url", "fileUri", "file_uri", "server_url")
# These differ between two runs of a harness, and not what the model is asked.
_VOLATILE = ("prompt_cache_key", "metadata", "client_metadata", "user", "safety_identifier")

_LAST_EVENT = re.compile(rb"response\.(?:completed|incomplete)|message_stop|\[DONE\]|finishReason")
_PATHS = {
    "openai": re.compile(r"(?:/v1)?(/(?:chat/completions|responses|responses/compact))"),
    "anthropic": re.compile(r"(/v1/messages(?:/count_tokens)?)"),
    "gemini": re.compile(
        r"/v1(?:beta)?(/models/(?P<model>[\w.-]+):(?:generateContent|streamGenerateContent|countTokens))"
    ),
}


def route(dialect: str, path: str, body: dict[str, Any]) -> tuple[str, Any] | None:
    """The path to ask the provider for and the model that is asked, if the call is allowed."""
    match = _PATHS[dialect].fullmatch(path)
    if not match or body.get("background") or "models" in body:  # unmetered, or other models
        return None
    return match[1], match.groupdict().get("model") or body.get("model")


def _objects(value: Any, opaque: tuple[str, ...] = ()) -> Iterator[dict[str, Any]]:
    """Every object in a document, in order, but for what lies under the `opaque` keys."""
    pending = [value]
    while pending:
        item = pending.pop()
        if isinstance(item, dict):
            yield item
            skipped = (*opaque, "input") if opaque and item.get("type") == "tool_use" else opaque
            pending += reversed([child for key, child in item.items() if key not in skipped])
        elif isinstance(item, list):
            pending += reversed(item)


def reaches_out(body: dict[str, Any]) -> str:
    """What in a request would have the provider search, fetch or run something, if anything."""
    for name in _REMOTE_FIELDS:
        if body.get(name) is not None:
            return name
    # A function's own arguments may name a URL: the harness, not the provider, acts on those.
    for holder in _objects(body, opaque=("functionCall", "functionResponse")):
        tools = holder.get("tools")
        single = holder is body and isinstance(tools, dict)
        for tool in tools if isinstance(tools, list) else [tools] * single:
            if not isinstance(tool, dict):
                continue
            if "type" in tool and not _LOCAL_TOOLS.fullmatch(str(tool["type"])):
                return str(tool["type"])[:60]
            if "type" not in tool and "name" not in tool and tool.keys() - _LOCAL_GEMINI_TOOLS:
                return str(min(tool.keys() - _LOCAL_GEMINI_TOOLS))[:60]
        for name in _LINK_FIELDS:
            link = holder.get(name)
            if isinstance(link, str) and not link.startswith("data:") and "//" in link:
                return f"a link in {name}"
    return ""


def stable(body: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in body.items() if name not in _VOLATILE}


def turns(body: dict[str, Any]) -> list[Any]:
    found = body.get("messages") or body.get("input") or body.get("contents") or []
    return found if isinstance(found, list) else [found]


def events(text: str) -> list[Any]:
    """The JSON objects of a reply, whether it was streamed or not."""
    try:
        whole = json.loads(text)
        return whole if isinstance(whole, list) else [whole]
    except ValueError:
        found = []
        for data in re.findall(r"^data: ?(\{.*)", text, re.MULTILINE):
            try:
                found.append(json.loads(data))
            except ValueError:
                continue
        return found


def usage(replies: list[Any]) -> dict[str, Any]:
    """The token counts, with the cached and reasoning ones included in input and output."""
    given: dict[str, Any] = {}
    for reply in replies:
        for holder in (reply, reply.get("response") or {}, reply.get("message") or {}):
            reported = holder.get("usage") or holder.get("usageMetadata") or {}
            given |= {name: value for name, value in reported.items() if value is not None}
    if "promptTokenCount" in given:
        thoughts = given.get("thoughtsTokenCount", 0)
        read = given["promptTokenCount"] + given.get("toolUsePromptTokenCount", 0)
        written = given.get("candidatesTokenCount", 0) + thoughts
        counts = read, written, thoughts, given.get("cachedContentTokenCount", 0)
        return dict(zip(TOKENS, counts, strict=True))
    read_name, written_name = (
        ("prompt", "completion") if "prompt_tokens" in given else ("input", "output")
    )
    if f"{read_name}_tokens" not in given:
        return dict.fromkeys(TOKENS)
    # Anthropic counts cache reads and writes apart from the input.
    cached, kept = given.get("cache_read_input_tokens"), given.get("cache_creation_input_tokens", 0)
    return {
        "input_tokens": given[f"{read_name}_tokens"] + (cached or 0) + kept,
        "output_tokens": given.get(f"{written_name}_tokens", 0),
        "reasoning_tokens": given.get(f"{written_name}_tokens_details", {}).get("reasoning_tokens"),
        "cached_tokens": given.get(f"{read_name}_tokens_details", {}).get("cached_tokens", cached),
        "cache_write_tokens": kept,
    }


def tool_calls(replies: list[Any]) -> list[dict[str, str]]:
    """The name and the arguments of each tool that the model called."""
    calls: dict[Any, dict[str, str]] = {}

    def note(key: Any, name: Any, arguments: Any, more: bool = False) -> None:
        text = (
            arguments if isinstance(arguments, str) else json.dumps(arguments) if arguments else ""
        )
        call = calls.setdefault(key, {"name": "", "arguments": ""})
        call["name"] = call["name"] or str(name or "")
        call["arguments"] = call["arguments"] + text if more else text or call["arguments"]

    for reply in replies:
        index = reply.get("index")
        if "partial_json" in (delta := reply.get("delta") or {}) and isinstance(delta, dict):
            note(index, "", delta["partial_json"], more=True)
        for item in _objects(reply):
            kind = str(item.get("type", ""))
            if isinstance(item.get("functionCall"), dict):
                note(len(calls), item["functionCall"].get("name"), item["functionCall"].get("args"))
            elif kind in ("tool_use", "server_tool_use"):
                note(
                    item.get("id") if index is None else index, item.get("name"), item.get("input")
                )
            elif kind.endswith("_call") and not kind.startswith("response."):
                arguments = item.get("arguments") or item.get("input") or item.get("action")
                note(item.get("call_id") or item.get("id"), item.get("name") or kind, arguments)
            for position, call in enumerate(item.get("tool_calls") or []):
                function = call.get("function") or {}
                note(
                    call.get("index", position),
                    function.get("name"),
                    function.get("arguments"),
                    True,
                )
    return list(calls.values())


def said(replies: list[Any]) -> str:
    """The words of a reply, less its reasoning and its tool calls."""
    pieces: list[Any] = []
    for reply in (reply for reply in replies if isinstance(reply, dict)):
        kind = str(reply.get("type", ""))
        if kind.startswith("response.") and kind != "response.output_item.done":
            continue  # the same words come several times
        for item in _objects(reply, opaque=("summary", "functionCall", "tool_calls")):
            pieces += [] if item.get("thought") else [item.get("text"), item.get("content")]
    return "".join(piece for piece in pieces if isinstance(piece, str))


def may_end(data: bytes | bytearray) -> bool:
    """Whether this part of a stream holds an event after which a harness stops reading."""
    return bool(_LAST_EVENT.search(data))
