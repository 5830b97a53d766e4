"""The private parts of LiteLLM that models/internals.py uses are where it looks for them."""

import asyncio
import importlib
import re

import pytest
from support.project import REPOSITORY
from support.provider import Provider, Reply

from physassay import AssayError
from physassay.config import Entry
from physassay.models.readings import Received

MESSAGES = [{"role": "user", "content": "What is 2 + 2?"}]
MODELS = ["openai/gpt-4o", "anthropic/claude-sonnet-4-5", "gemini/gemini-2.5-pro"]


@pytest.fixture
def litellm():
    """The import fails with the name of any part that is gone."""
    return importlib.import_module("physassay.models.internals").litellm


@pytest.fixture
def server(monkeypatch):
    provider = Provider()
    provider.script = lambda request: "4"
    monkeypatch.setenv("OPENAI_BASE_URL", f"{provider.url}/v1")
    for name in ("ANTHROPIC", "GEMINI"):
        monkeypatch.setenv(f"{name}_API_BASE", provider.url)
    for name in ("OPENAI", "ANTHROPIC", "GEMINI"):
        monkeypatch.setenv(f"{name}_API_KEY", "dummy-key")
    yield provider
    provider.close()


def run(litellm, calls):
    async def closing():
        try:
            return await calls
        finally:
            await litellm.close_litellm_async_clients()

    return asyncio.run(closing())


def ours(model):
    from physassay.models.provider import Provider

    return Provider("m", Entry(model=model, stream=False), 60)


@pytest.mark.parametrize("model", MODELS)
def test_a_call_has_the_request_and_the_cost_of_a_plain_one(litellm, server, model):
    received = Received()

    async def both():
        plain = await litellm.acompletion(model, MESSAGES, timeout=60, max_retries=0)
        return plain, await ours(model).call(MESSAGES, {}, received)

    plain, completion = run(litellm, both())
    assert received.status == 200, "LiteLLMAiohttpTransport.handle_async_request was not used"
    first, second = ((r.path, r.headers, r.body) for r in server.requests)
    assert first == second
    assert completion.message == plain.choices[0].message.model_dump(exclude_none=True)
    assert completion.cost_usd == litellm.completion_cost(plain) > 0


def test_litellm_prices_only_when_asked_and_does_no_needless_work(litellm, server, monkeypatch):
    from physassay.models import internals

    used, find_files = [], litellm.main.update_messages_with_model_file_ids
    monkeypatch.setattr(
        litellm.main,
        "update_messages_with_model_file_ids",
        lambda **named: used.append("files") or find_files(**named),
    )
    monkeypatch.setattr(
        litellm.utils, "_schedule_async_success_logging", lambda **_: used.append("log")
    )

    async def cost(wanted):
        hooks = internals.Hooks(lambda request, send: send(request), lambda: wanted)
        return (await internals.complete(hooks, model=MODELS[0], messages=MESSAGES))[1]

    assert run(litellm, cost(True)), '_hidden_params["response_cost"] has moved'
    assert run(litellm, cost(False)) is None, "update_response_metadata no longer prices a reply"
    assert "files" in used, "update_messages_with_model_file_ids is no longer called"
    assert "log" not in used, "internal_sub_call no longer stops the logging"


def test_a_model_without_a_price_gets_one_when_a_known_model_serves_it(litellm, server):
    replies = [Reply("4"), Reply("4"), Reply("4", version="gpt-4o"), Reply("4", version="gpt-4o")]
    server.script = lambda request: replies.pop(0)

    async def costs():
        provider = ours("openai/fake")
        return [(await provider.call(MESSAGES, {}, Received())).cost_usd for _ in range(4)]

    first, second, third, fourth = run(litellm, costs())
    assert first is second is None
    assert third == fourth > 0


@pytest.mark.parametrize("model", MODELS)
def test_a_call_that_bypasses_the_transport_stops_its_entry(litellm, server, monkeypatch, model):
    monkeypatch.setattr(litellm, "disable_aiohttp_transport", True)
    received = Received()
    with pytest.raises(AssayError, match="entry m: LiteLLM made a call that bypassed"):
        run(litellm, ours(model).call(MESSAGES, {}, received))
    assert received.sent  # so the budget is charged for it


def test_the_openai_clients_types_are_found_on_demand(litellm):
    from openai.types import responses

    assert "ResponseTextDeltaEvent" in responses.__all__
    assert responses.ResponseTextDeltaEvent.__name__ == "ResponseTextDeltaEvent"
    assert "ResponseTextDeltaEvent" not in vars(responses), "its package is no longer deferred"
    assert not hasattr(responses, "NoSuchType")


def test_no_other_module_reaches_into_litellm():
    private = re.compile(
        r"litellm\.(_|llms\.|main\.|utils\.(?!get_optional_params))|_hidden_params"
    )
    paths = REPOSITORY.glob("src/physassay/**/*.py")
    assert [path.name for path in paths if private.search(path.read_text())] == ["internals.py"]
