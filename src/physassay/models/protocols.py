"""What each protocol puts in each prompt."""

from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from physassay.config import Config
from physassay.models.templates import Prompts
from physassay.records import Attempt, Ending, Message, Reply, Statement, Usage, level_of

Ask = Callable[[list[Message], int], Awaitable[Reply | None]]

NO_TOOLS = "no-tools"
# Providers want their signed reasoning back unchanged.
_REASONING = ("thinking_blocks", "reasoning_items")


@dataclass(frozen=True)
class Conversation:
    """One variant under one protocol in one run."""

    statement: Statement
    protocol: str
    run: int
    attachments: list[dict[str, Any]] = field(default_factory=list)
    gold: dict[str, str] = field(default_factory=dict)  # empty unless the protocol is the oracle's
    benchmark: str = ""  # whose prompts it takes
    closed: bool = False  # it cannot be judged here, so only stored replies answer it

    @property
    def parts(self) -> list[str]:
        level = level_of(self.protocol)
        return [name for name, part in self.statement.parts.items() if part.level == level]

    def attempt(self, entry: str, part: str, reply: str, usage: Usage) -> Attempt:
        return Attempt(
            entry=entry,
            track=NO_TOOLS,
            protocol=self.protocol,
            family=self.statement.family,
            variant=self.statement.variant,
            part=part,
            run=self.run,
            reply=reply,
            usage=usage,
        )


@dataclass
class Turns:
    """The replies to one part, as they come in."""

    part: str
    outcome: Ending = ""
    text: str = ""
    replies: list[Reply] = field(default_factory=list)
    unanswered: list[Message] = field(default_factory=list)  # the request that failed, if one did


def _text(record: Reply) -> str:
    return str(record.message.get("content") or "")


def _carried(record: Reply) -> Message:
    """A reply as the next request quotes it. Some providers refuse an empty turn."""
    message = record.message
    content = _text(record) if _text(record).strip() else "(no reply)"
    carried: Message = {"role": "assistant", "content": content}
    carried |= {name: message[name] for name in _REASONING if message.get(name)}
    if signatures := (message.get("provider_specific_fields") or {}).get("thought_signatures"):
        carried["provider_specific_fields"] = {"thought_signatures": signatures}
    return carried


class Interview:
    def __init__(self, config: Config, prompts: Prompts, ask: Ask, recall: Ask) -> None:
        """`recall` looks in the store alone."""
        self.config, self.prompts, self.ask, self.recall = config, prompts, ask, recall

    async def conduct(self, conversation: Conversation) -> list[Turns]:
        oracle = conversation.protocol == "oracle-carryover"
        # With no workspace to share, linked challenges are asked one by one.
        remembers = conversation.protocol == "self-carryover"
        remembers |= oracle and self.config.oracle_history
        prompts, history = self.prompts.of_benchmark(conversation.benchmark), list[Message]()
        attempts: list[Turns] = []
        for index, name in enumerate(conversation.parts):
            attempts.append(attempt := Turns(name))
            if remembers and index and not attempts[-2].replies:
                attempt.outcome = "provider_error"  # the turn before is missing
                continue
            given = list(self._given(conversation, index, remembers)) if oracle else []
            setup = "" if history else conversation.statement.setup
            text = prompts.question(conversation.statement, name, setup, given, self.config.steps)
            question = prompts.message(text, [] if history else conversation.attachments)
            messages = [*(history or prompts.opening(self.config.steps)), question]
            solution = await self._turn(attempt, messages, conversation)
            if solution is None:
                continue
            messages.append(_carried(solution))
            history = messages if remembers else []
            if self.config.steps == 2 and not attempt.outcome:
                template = conversation.statement.parts[name].template
                fill = {"role": "user", "content": prompts.render("fill", template=template)}
                await self._turn(attempt, [*messages, fill], conversation)
        return attempts

    async def _turn(
        self, attempt: Turns, messages: list[Message], about: Conversation
    ) -> Reply | None:
        record = await (self.recall if about.closed else self.ask)(messages, about.run)
        if record is None:
            attempt.outcome, attempt.text, attempt.unanswered = "provider_error", "", messages
            return None
        attempt.replies.append(record)
        attempt.text = _text(record)
        attempt.outcome = record.outcome or ("" if attempt.text.strip() else "no_answer")
        return record

    @staticmethod
    def _given(conversation: Conversation, index: int, remembers: bool) -> Iterator[dict[str, str]]:
        """With the history, only the last gold is news. Without it, every question is repeated."""
        for name in conversation.parts[max(0, index - 1) if remembers else 0 : index]:
            question = "" if remembers else conversation.statement.parts[name].question
            yield {"question": question, "gold": conversation.gold[name]}
