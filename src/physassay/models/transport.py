"""Stands between LiteLLM and the network, to stream a call and to keep the provider's own bytes.

LiteLLM builds each request and reads each finished reply. Its own streaming is not used: it ends
some broken streams as if they were whole, guesses at missing usage, gives a message in another form
than an unstreamed call does, and takes far more CPU.
"""

import json
from dataclasses import dataclass

import httpx

from physassay.models import readings, streams
from physassay.models.internals import Send
from physassay.models.readings import Readout, Received

_FRAMING = ("content-length", "content-encoding", "transfer-encoding", "content-type")


@dataclass
class Tap:
    received: Received
    stream: bool
    asks_for_usage: bool  # whether the provider takes `stream_options`
    lenient: bool
    reading: Readout | None = None


class _Withheld(Exception):
    """Ends LiteLLM's part in a call. The tap holds the cause."""


def _streamed(request: httpx.Request, tap: Tap) -> httpx.Request:
    api, url = streams.api_of(request.url.path), request.url
    # Amazon signs the body, which therefore cannot be changed.
    if not api or request.headers.get("authorization", "").startswith("AWS4"):
        return request
    body = json.loads(request.content)
    if api == "gemini":
        path = url.path.replace(":generateContent", ":streamGenerateContent")
        url = url.copy_with(path=path).copy_set_param("alt", "sse")
    else:
        body["stream"] = True
    if url.path.endswith(":rawPredict"):
        url = url.copy_with(path=url.path.replace(":rawPredict", ":streamRawPredict"))
    if api == "chat" and tap.asks_for_usage:
        body["stream_options"] = {"include_usage": True}
    headers = [(k, v) for k, v in request.headers.items() if k != "content-length"]
    return httpx.Request(
        "POST", url, headers=headers, content=json.dumps(body), extensions=request.extensions
    )


async def handle(tap: Tap, request: httpx.Request, send: Send) -> httpx.Response:
    # A request for credentials is a form, and no call to a model.
    if not streams.is_whole(await request.aread()):
        return await send(request)
    received = tap.received
    if received.path:
        raise _Withheld  # some of LiteLLM's clients try again whatever they are told
    received.path, received.sent = request.url.path, True
    try:
        response = await send(_streamed(request, tap) if tap.stream else request)
        received.status, received.headers = response.status_code, response.headers
        async for piece in response.aiter_bytes():
            received.data += piece
    except Exception as error:
        readings.note_break(received, error)
    tap.reading = reading = readings.read(received, tap.lenient)
    if reading.fault:
        raise _Withheld
    whole = json.dumps(reading.document).encode() if reading.document else bytes(received.data)
    headers = {k: v for k, v in received.headers.items() if k not in _FRAMING}
    headers["content-type"] = "application/json"
    if response.has_redirect_location:
        received.path, received.data = "", bytearray()
    return httpx.Response(received.status, headers=headers, content=whole, request=request)
