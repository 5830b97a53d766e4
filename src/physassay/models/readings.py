"""Reads from a provider's own bytes how a call ended, and what it used.

Direct calls and the gateway share this. LiteLLM reports an ending that it does not know as `stop`,
and an outside harness takes a failure for the end of its work, so neither can be asked.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from physassay.models import streams
from physassay.models.streams import Api, Document
from physassay.records import Ending, Exchange, Metered

# In lower case. Any other ending is a fault of the provider's.
_ENDINGS: dict[Ending, str] = {
    "": "stop tool_calls function_call end_turn stop_sequence tool_use pause_turn eos eos_token "
    "completed complete tool_call",
    "truncated": "length max_tokens max_output_tokens model_length model_context_window_exceeded "
    "compaction continuation",
    "refused": "content_filter content_filtered refusal sensitive safety recitation language "
    "blocklist prohibited_content spii image_safety image_prohibited_content escalation "
    "guardrail_intervened error_toxic",
}
# A router passes its upstream's own word on, and calls most of these `stop`.
_BROKEN_UPSTREAM = ("error", "abort", "malformed", "unspecified", "insufficient", "unexpected")
_NO_CONNECTION = ("ClientConnector", "ConnectionTimeout", "ClientProxy", "ClientHttpProxy")


@dataclass
class Received:
    """What one try of a call has brought so far."""

    path: str = ""
    sent: bool = False  # whether the request may have reached the provider
    status: int = 0
    headers: Mapping[str, str] = field(default_factory=dict)
    data: bytearray = field(default_factory=bytearray)
    broken: str = ""  # why the connection failed, if it did


@dataclass(frozen=True)
class Readout:
    document: Document = field(default_factory=dict)
    used: Metered | None = None  # as reported, which is too little unless the reply has a reason
    reason: str = ""  # the provider's word for how the reply ended
    outcome: Ending = ""
    error: str = ""  # one that came inside the reply
    fault: str = ""  # why it is no answer, if it is none

    @property
    def served_by(self) -> str:
        return str(self.document.get("modelVersion") or self.document.get("model") or "")


def note_break(received: Received, error: BaseException) -> None:
    received.broken = f"the connection broke ({type(error).__name__})"
    cause: BaseException | None = error
    while cause and not received.status:
        if type(cause).__name__.startswith(_NO_CONNECTION):
            received.sent, received.broken = False, f"no connection ({type(cause).__name__})"
        cause = cause.__cause__


def outcome_of(reason: str) -> Ending | None:
    """None if the reply did not end as a reply should."""
    return next((end for end, words in _ENDINGS.items() if reason.lower() in words.split()), None)


def read(received: Received, lenient: bool = False) -> Readout:
    """With `lenient`, a whole document need not say why it ended."""
    api, data = streams.api_of(received.path), bytes(received.data)
    if not api or received.status != 200:
        return Readout(fault=received.broken)
    try:
        document = streams.assembled(api, data)
        used, (reason, refused) = _usage(document), _ending(api, document)
    except (LookupError, TypeError, AttributeError, ValueError):
        return Readout(fault=received.broken or "the reply is not in the provider's format")
    if lenient and streams.is_whole(data) and document.get("choices"):
        reason = reason or "stop"
    first = (document.get("choices") or [{}])[0]
    if error := document.get("error") or first.get("error"):
        return Readout(document, used, reason, error=json.dumps(error), fault="an error in a reply")
    outcome = outcome_of(reason)
    if received.broken or not reason:
        return Readout(document, used, fault=received.broken or "the reply has no ending")
    if outcome is None and not refused:
        return Readout(document, used, reason, fault=f"the reply ended with {reason[:60]}")
    return Readout(document, used, reason, "refused" if refused else outcome or "")


def of_exchange(exchange: Exchange) -> Readout:
    data = bytearray(exchange.reply.encode(errors="replace"))
    return read(Received(exchange.path, True, 200, data=data), lenient=True)


def _ending(api: Api, document: Document) -> tuple[str, bool]:
    """The reason for the end, and whether anything else marks the reply as a refusal."""
    if api == "anthropic":
        return document.get("stop_reason") or "", False
    if api == "chat":
        choice = (document.get("choices") or [{}])[0]
        native = str(choice.get("native_finish_reason") or "")
        broken = any(word in native.lower() for word in _BROKEN_UPSTREAM)
        refusal = (choice.get("message") or {}).get("refusal") or outcome_of(native) == "refused"
        return native if broken else choice.get("finish_reason") or "", bool(refusal)
    if api == "responses":
        status = document.get("status") or ("completed" if "output" in document else "")
        blocks = (b for item in document.get("output") or () for b in item.get("content") or ())
        cause = (document.get("incomplete_details") or {}).get("reason")
        reason = "" if status == "in_progress" else cause or status
        return reason, any(block.get("type") == "refusal" for block in blocks)
    if blocked := (document.get("promptFeedback") or {}).get("blockReason"):
        return blocked, True
    candidate = (document.get("candidates") or [{}])[0]
    parts = (candidate.get("content") or {}).get("parts") or ()
    said = any(p.get("text", "").strip() or "text" not in p for p in parts if not p.get("thought"))
    reason = candidate.get("finishReason") or ""
    return "an empty STOP" if reason == "STOP" and not said else reason, False


def _usage(document: Document) -> Metered | None:
    """Cached tokens are part of the input, and reasoning ones of the output."""
    reported = document.get("usage") or document.get("usageMetadata") or {}
    given: dict[str, Any] = {name: value for name, value in reported.items() if value is not None}
    if "promptTokenCount" in given:
        thoughts = given.get("thoughtsTokenCount", 0)
        return Metered(
            input_tokens=given["promptTokenCount"] + given.get("toolUsePromptTokenCount", 0),
            output_tokens=given.get("candidatesTokenCount", 0) + thoughts,
            reasoning_tokens=thoughts,
            cached_tokens=given.get("cachedContentTokenCount", 0),
            cost_usd=None,
        )
    read, written = ("prompt", "completion") if "prompt_tokens" in given else ("input", "output")
    # Anthropic counts cache reads and writes apart from the input.
    cached, kept = given.get("cache_read_input_tokens"), given.get("cache_creation_input_tokens", 0)
    apart = (cached or 0) + kept if read == "input" else 0
    # No real request has no input.
    if not (total := given.get(f"{read}_tokens", 0) + apart):
        return None
    details, cost = given.get(f"{read}_tokens_details", {}), given.get("cost")
    return Metered(
        input_tokens=total,
        output_tokens=given.get(f"{written}_tokens", 0),
        reasoning_tokens=given.get(f"{written}_tokens_details", {}).get("reasoning_tokens"),
        cached_tokens=details.get("cached_tokens", given.get("prompt_cache_hit_tokens", cached)),
        cache_write_tokens=details.get("cache_write_tokens") or kept,
        cost_usd=cost if isinstance(cost, int | float) and cost > 0 else None,
    )
