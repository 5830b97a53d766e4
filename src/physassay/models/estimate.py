"""Counts the calls that a run would make, and prices them, without making any."""

import asyncio
import dataclasses
import statistics
from collections import defaultdict

from msgspec.structs import asdict, replace

from physassay.config import Config, Entry, Prices
from physassay.models.accounting import CHARACTERS_PER_TOKEN, unmetered
from physassay.models.caller import reusable
from physassay.models.protocols import Conversation, Interview
from physassay.models.store import Store
from physassay.models.templates import Prompts
from physassay.records import Message, Reply
from physassay.storage.files import digest

TOKENS_PER_FILE = 1_500
# Until an entry has replies of its own: output tokens of a solution and of a filled template,
# and the visible length of a solution, which later requests quote.
ASSUMED_OUTPUT = {"solution": 8_000, "fill": 500}
ASSUMED_CHARACTERS = 6_000


@dataclasses.dataclass(frozen=True)
class Forecast:
    entry: str
    stored_calls: int = 0
    # For an agent these are None until it has finished an attempt.
    new_calls: int | None = 0
    input_tokens: int | None = 0
    output_tokens: int | None = 0
    cost_usd: float | None = None
    basis: str = "assumed"  # or "stored replies": where the output lengths come from


def estimate(
    name: str, conversations: list[Conversation], config: Config, store: Store, prompts: Prompts
) -> Forecast:
    """The calls and their tokens. Prices are left to `priced`, since finding them is slow."""
    entry = config.selected()[name]
    forms = {(c.benchmark, p.template) for c in conversations for p in c.statement.parts.values()}
    fills = {prompts.of_benchmark(own).render("fill", template=form) for own, form in forms}

    def step(last: Message) -> str:
        return (
            "fill" if isinstance(last["content"], str) and last["content"] in fills else "solution"
        )

    output, characters, basis = dict(ASSUMED_OUTPUT), ASSUMED_CHARACTERS, "assumed"
    for kind in output:
        past = [r for r in store.all(Reply) if r.output_tokens and step(r.sent[-1]) == kind]
        if past:
            output[kind] = round(statistics.fmean(reply.output_tokens or 0 for reply in past))
        if past and kind == "solution":
            characters = round(statistics.fmean(len(r.message.get("content", "")) for r in past))
            basis = "stored replies"
    imagined = replace(unmetered("", "", 0), message={"content": "x" * max(1, characters)})
    stored, new = set[str](), dict[str, tuple[int, int]]()

    async def ask(messages: list[Message], run: int) -> Reply | None:
        key = store.key(messages, run)
        if reply := reusable(store, key, config, entry):
            stored.add(key)
            return reply
        if entry.frozen:
            return None
        written = min(output[step(messages[-1])], entry.max_tokens or 1 << 30)
        new[key] = sum(map(_tokens, messages)), written
        return store.reply(key, [], run, imagined)

    async def walk() -> None:
        interview = Interview(config, prompts, ask, store.recall)
        for conversation in conversations:
            await interview.conduct(conversation)

    asyncio.run(walk())
    read, written = (sum(tokens[side] for tokens in new.values()) for side in (0, 1))
    return Forecast(name, len(stored), len(new), read, written, None if new else 0.0, basis)


def priced(forecast: Forecast, entry: Entry) -> Forecast:
    if not forecast.new_calls or not (prices := _prices(entry)):
        return forecast
    read, written = forecast.input_tokens or 0, forecast.output_tokens or 0
    cost = (read * prices.input + written * prices.output) / 1e6
    return dataclasses.replace(forecast, cost_usd=cost)


def requests(
    conversations: list[Conversation], config: Config, prompts: Prompts
) -> dict[str, list[str]]:
    """By family, a hash of the messages of each request, if every reply is a whole one."""
    found = defaultdict(list)
    whole = replace(unmetered("", "", 0), message={"content": "x"})
    imagined = Reply(**asdict(whole), key="", run=0, parent=None, sent=[])

    async def walk() -> None:
        async def ask(messages: list[Message], run: int) -> Reply:
            found[conversation.statement.family].append(digest(messages))
            return imagined

        for conversation in conversations:
            await Interview(config, prompts, ask, ask).conduct(conversation)

    asyncio.run(walk())
    return found


def _tokens(message: Message) -> int:
    content = message["content"]
    blocks = [{"text": content}] if isinstance(content, str) else content
    return sum(
        len(block["text"]) // CHARACTERS_PER_TOKEN if "text" in block else TOKENS_PER_FILE
        for block in blocks
    )


def _prices(entry: Entry) -> Prices | None:
    if entry.prices or entry.serve:
        return entry.prices
    from physassay.models.library import model_info

    info = model_info(entry.model)
    if not info.get("output_cost_per_token"):
        return None
    return Prices(
        input=info.get("input_cost_per_token", 0) * 1e6, output=info["output_cost_per_token"] * 1e6
    )
