"""One try of a call through LiteLLM, and what each of its failures means."""

import asyncio
import copy
import functools
import json
import os
import time
from typing import Any

from msgspec.structs import asdict, replace

from physassay.config import Entry
from physassay.errors import AssayError, warn_once
from physassay.models import (
    accounting,
    advice,
    faults,
    internals,
    library,
    readings,
    requests,
    transport,
)
from physassay.models.credentials import Redactor
from physassay.models.faults import Declined, EntryStopped, Failed, Transient, quoted
from physassay.models.library import litellm
from physassay.models.readings import Readout, Received
from physassay.records import Completion, Ending, Message, Metered

# Claude caches only what a request marks. The other providers do it unasked.
_CACHE_MARKS = [{"location": "message", "index": index} for index in (0, -1)]
# LiteLLM reaches these through our transport. A few others have clients of their own.
_TAPPED = {
    "openai",
    "azure",
    "anthropic",
    "gemini",
    "vertex_ai",
    "bedrock",
    "openrouter",
    "mistral",
}
_TAPPED |= {"ollama", "ollama_chat", *litellm.openai_compatible_providers}


class Provider:
    def __init__(self, name: str, entry: Entry, timeout: float) -> None:
        self.name, self.entry, self.timeout = name, entry, timeout
        self.redactor = Redactor(entry.key_variable)
        self.info = {} if entry.serve else library.model_info(entry.model)
        self.priced, self.own_server = advice.is_priced(entry), requests.is_own_server(entry)
        if cause := advice.missing_library(entry):
            raise self._stopped(cause, "Then run again.")
        if cause := requests.unsupported(entry):
            raise self._stopped(self.redactor.error(cause), "Correct the entry in config.yaml.")
        self.request = requests.parameters(entry)
        if key := self._key():
            self.request["api_key"] = key
        self._unpriced: set[str] = set()  # served models for which LiteLLM has found no price
        self._stream = not self.own_server if entry.stream is None else entry.stream
        self._asks_for_usage = entry.harness_name == "builtin" and (
            self.own_server or "stream_options" in requests.supported(entry)
        )

    def _stopped(self, cause: str, remedy: str) -> AssayError:
        return EntryStopped(f"config.yaml: entry {self.name}: {cause.rstrip('.')}. {remedy}")

    def _key(self) -> str | None:
        variable = self.entry.key_variable
        if variable and not os.environ.get(variable):
            raise self._stopped(f"{variable} is not set", "Export it, or put it in .env.")
        if variable:
            return os.environ[variable].strip()
        # A server of one's own needs no key, but the OpenAI client will not start without one.
        own = self.entry.endpoint or os.environ.get("OPENAI_BASE_URL")
        keyless = (
            own and self.entry.model.startswith("openai/") and "OPENAI_API_KEY" not in os.environ
        )
        return "none" if self.entry.serve or keyless else None

    def takes(self, kind: str) -> bool:
        """`kind` is image or pdf."""
        if self.entry.accepts is not None:
            return kind in self.entry.accepts
        return bool(self.info.get("supports_pdf_input" if kind == "pdf" else "supports_vision"))

    def search_parameters(self) -> dict[str, Any]:
        """What turns on the provider's own search, where it is known to work beside other tools."""
        model, search = self.entry.model, self.entry.search
        if search not in (None, "provider"):
            return {}
        if model.startswith("openai/responses/"):
            return {"tools": [{"type": "web_search"}]}
        if model.startswith(("anthropic/", "gemini/")) and not model.startswith("gemini/gemini-2"):
            return {"web_search_options": {"search_context_size": "high"}}
        remedy = "Set `search` to a search service's address, or to none."
        if search:
            raise self._stopped(f"{model} has no search of its own to use beside tools", remedy)
        warn_once(f"{self.name} can fetch pages but not search. {remedy}")
        return {}

    def cache_parameters(self) -> dict[str, Any]:
        model = self.entry.model
        claude = model.startswith("anthropic/") or ("claude" in model and not self.own_server)
        return (
            {"cache_control_injection_points": _CACHE_MARKS} if claude and self.entry.cache else {}
        )

    def price(self, used: Metered) -> float | None:
        """The cost that the provider reported, or else the list price."""
        if self.entry.serve or used.input_tokens is None:
            return None
        if used.cost_usd is not None or not self.info.get("output_cost_per_token"):
            return used.cost_usd
        return library.list_price(self.entry.model, used, self.entry.options.get("service_tier"))

    def require_media(self, family: str, media: str) -> None:
        kind = "pdf" if media == "application/pdf" else "image"
        if self.entry.accepts is None and "mode" not in self.info:
            # Nothing is known of the model. If it cannot take the file, its provider says so.
            return
        if not self.takes(kind):
            raise self._stopped(
                f"{family} has an attachment ({media}) that {self.entry.model} is not known "
                "to take",
                f"If it does, set `accepts: [{kind}]`. If not, leave that family out with "
                f"`problems=-{family}`.",
            )

    async def call(
        self, messages: list[Message], extra: dict[str, Any], received: Received
    ) -> Completion:
        """Return a reply to store, or raise Transient, Failed or EntryStopped."""
        started = time.monotonic()
        tap = transport.Tap(received, self._stream, self._asks_for_usage, self.own_server)
        try:
            async with asyncio.timeout(self.timeout):
                return await self._complete(messages, extra, tap, started)
        except Declined as declined:
            free = dict.fromkeys(accounting.TOKENS, 0) | {"cost_usd": 0 if self.priced else None}
            ended = accounting.unmetered(declined.outcome, str(declined), _since(started))
            return replace(ended, context_full=declined.outcome == "truncated", **free)
        except TimeoutError:
            if not received.sent:
                raise Transient("no connection in time", unreachable=True) from None
            # The provider may have billed it, so it is not sent again unless the limit is raised.
            ended = accounting.unmetered("timeout", "no reply in time", _since(started))
            return replace(ended, timeout_seconds=self.timeout)

    async def _complete(
        self, messages: list[Message], extra: dict[str, Any], tap: transport.Tap, started: float
    ) -> Completion:
        hooks = internals.Hooks(
            functools.partial(transport.handle, tap), lambda: bool(extra) or self._wants_cost(tap)
        )
        try:
            # Copies, since LiteLLM edits what it is given.
            response, cost = await internals.complete(
                hooks,
                messages=copy.deepcopy(messages),
                timeout=self.timeout,
                max_retries=0,
                **self.request,
                **copy.deepcopy(extra),
            )
        except Exception as error:
            if tap.received.sent and _since(started) >= 0.99 * self.timeout:
                raise TimeoutError from None
            if tap.reading and tap.reading.outcome and not tap.reading.fault:
                return self._unreadable(tap.reading, _since(started))
            raise self._fault(error, tap) from None
        if not tap.reading and self.entry.model.partition("/")[0] in _TAPPED:
            tap.received.sent = True  # so it counts against the budget
            raise self._stopped(
                "LiteLLM made a call that bypassed physassay's transport. Such a reply could be "
                "broken unnoticed, so it is not scored",
                "Install the version of LiteLLM that physassay asks for.",
            )
        if not cost and not extra and tap.reading and tap.reading.used and self._wants_cost(tap):
            self._unpriced.add(tap.reading.served_by)
        return self._read(response, cost, tap.reading or Readout(), _since(started))

    def _wants_cost(self, tap: transport.Tap) -> bool:
        """Whether LiteLLM's price could be the reply's. Its search for one is slow."""
        reading = tap.reading or Readout()
        if self.entry.prices or self.entry.serve or (reading.used and reading.used.cost_usd):
            return False
        figures = [*tap.received.headers, *(reading.document.get("usage") or ())]
        return reading.served_by not in self._unpriced or any("cost" in name for name in figures)

    def _unreadable(self, reading: Readout, seconds: float) -> Completion:
        """LiteLLM raises for some refusals and cut replies that hold no text."""
        ended = accounting.unmetered(reading.outcome, reading.reason, seconds)
        ended = replace(ended, served_by=reading.served_by or None)
        if not reading.used:
            return ended
        return replace(ended, **asdict(reading.used) | {"cost_usd": self.price(reading.used)})

    def _read(
        self, response: Any, cost: float | None, reading: Readout, seconds: float
    ) -> Completion:
        if not response.choices:
            raise Transient("the reply has no choices")
        choice, usage = response.choices[0], getattr(response, "usage", None)
        extra = getattr(choice, "provider_specific_fields", None) or {}
        ending = str(extra.get("native_finish_reason") or choice.finish_reason)
        if not reading.document and readings.outcome_of(ending) is None:
            raise Transient(f"the reply ended with {ending[:60]}")
        said: dict[str, Ending] = {"length": "truncated", "content_filter": "refused"}
        outcome = reading.outcome or said.get(choice.finish_reason, "")
        completion = replace(
            accounting.unmetered(outcome, ending, seconds),
            message=self._storable(choice.message.model_dump(exclude_none=True)),
            searches=getattr(getattr(usage, "server_tool_use", None), "web_search_requests", 0),
            served_by=reading.served_by or response.model,
        )
        # LiteLLM turns missing usage into zeros, and no real request has zero input tokens.
        if not usage or not usage.prompt_tokens:
            return completion
        details = usage.prompt_tokens_details
        written = getattr(details, "cache_creation_tokens", None)
        completion = replace(
            completion,
            input_tokens=usage.prompt_tokens,
            output_tokens=usage.completion_tokens,
            reasoning_tokens=getattr(usage.completion_tokens_details, "reasoning_tokens", None),
            cached_tokens=getattr(details, "cached_tokens", None),
            cache_write_tokens=reading.used.cache_write_tokens if reading.used else written or 0,
            cost_usd=(reading.used and reading.used.cost_usd) or cost,
        )
        return replace(completion, cost_usd=self.price(completion))

    def _storable(self, message: Any) -> Any:
        """Half a surrogate pair is valid JSON, but could not be sent back in the next turn."""
        text = (
            json.dumps(message, ensure_ascii=False, default=str).encode(errors="replace").decode()
        )
        return json.loads(self.redactor.reply(text))

    def _fault(self, error: Exception, tap: transport.Tap) -> Exception:
        text = self.redactor.error(str(error)).removeprefix("litellm.")
        found = self.trouble(tap.received, tap.reading) if tap.reading else None
        if found is None and tap.reading:
            return Transient(quoted(200, text))  # LiteLLM cannot read what came
        if found is None:
            status = getattr(error, "status_code", None) or 0
            return self._hopeless(status, text) or Failed(quoted(type(error).__name__, text))
        # LiteLLM knows the words of many more providers.
        if isinstance(found, Failed) and isinstance(error, litellm.ContextWindowExceededError):
            return Declined("truncated", text)
        if isinstance(found, Failed) and isinstance(error, litellm.ContentPolicyViolationError):
            return Declined("refused", text)
        return found

    def trouble(
        self, received: Received, reading: Readout, proven: bool = False
    ) -> Exception | None:
        """What to raise, unless an answer came. `proven` says that key and model are good."""
        status = received.status
        if status in (0, 200) and not reading.error:
            return (
                Transient(reading.fault, unreachable=not received.sent) if reading.fault else None
            )
        said = reading.error or received.data[:100_000].decode(errors="replace")
        text, passing = self.redactor.error(said), status in (408, 409, 429) or status >= 500
        if stop := self._hopeless(0 if proven and status in (403, 404) else status, said):
            return stop
        if not passing and (outcome := faults.declining(said)):
            return Declined(outcome, text)
        if passing or status == 200:
            return Transient(quoted(status, text), faults.retry_after(received))
        return Failed(quoted(status, text))

    def _hopeless(self, status: int, message: str) -> AssayError | None:
        """The error that stops the entry, if no further call could succeed."""
        text = self.redactor.error(message)
        if faults.is_out_of_credit(status, message):
            remedy = "Add credit or raise the account's limit, and run again."
            return self._stopped(f"the quota is used up ({text})", remedy)
        if status in (401, 403) or faults.NO_KEY.search(message):
            provider = self.entry.model.partition("/")[0].upper()
            variable = self.entry.key_variable or f"{provider}_API_KEY"
            remedy = f"Set a valid key in {variable}, in the environment or in .env."
            return self._stopped(f"the key is missing or refused ({text})", remedy)
        if status == 404:
            remedy = "Check the model id and the endpoint."
            return self._stopped(f"the provider does not know {self.entry.model} ({text})", remedy)
        return None


def _since(started: float) -> float:
    return round(time.monotonic() - started, 3)
