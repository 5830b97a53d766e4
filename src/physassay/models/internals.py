"""The only module that uses LiteLLM's private parts. tests/models/test_litellm_parts.py tries each.

LiteLLM has no public hook for these: `aclient_session` reaches only its OpenAI and Azure calls,
and no setting stops it from pricing and logging each reply.
"""

import functools
from collections.abc import Awaitable, Callable
from contextvars import ContextVar
from typing import Any, NamedTuple

import httpx

from physassay.models.library import litellm

Send = Callable[[httpx.Request], Awaitable[httpx.Response]]


class Hooks(NamedTuple):
    handle: Callable[[httpx.Request, Send], Awaitable[httpx.Response]]  # gets each request
    wants_cost: Callable[[], bool]  # asked once the reply has come


_hooks: ContextVar[Hooks | None] = ContextVar("hooks", default=None)
_Transport = litellm.llms.custom_httpx.aiohttp_transport.LiteLLMAiohttpTransport
_send = _Transport.handle_async_request
_price = litellm.utils.update_response_metadata
_resolve_files = litellm.main.update_messages_with_model_file_ids
_unlogged = litellm._internal_context.internal_sub_call


async def _hooked_send(transport: object, request: httpx.Request) -> httpx.Response:
    hooks = _hooks.get()
    send: Send = functools.partial(_send, transport)
    return await (hooks.handle(request, send) if hooks else send(request))


def _hooked_price(*arguments: object, **named: object) -> None:
    hooks = _hooks.get()
    if not hooks or hooks.wants_cost():
        _price(*arguments, **named)


def _hooked_files(messages: object, **named: object) -> object:
    """We name no file by an id, and the search for one imports much of LiteLLM's proxy."""
    return messages if _hooks.get() else _resolve_files(messages=messages, **named)


_Transport.handle_async_request = _hooked_send
litellm.main.update_messages_with_model_file_ids = _hooked_files
litellm.utils.update_response_metadata = _hooked_price


async def complete(hooks: Hooks, **request: object) -> tuple[Any, float | None]:
    """LiteLLM's response, and its cost if LiteLLM knows one."""
    token = _hooks.set(hooks)
    try:
        with _unlogged():  # it would build a full log record for callbacks, and there are none
            response = await litellm.acompletion(**request)
    finally:
        _hooks.reset(token)
    return response, response._hidden_params.get("response_cost") or None
