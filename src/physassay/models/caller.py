"""Gets a reply from the store or, failing that, from the provider. All retrying happens here."""

import asyncio
import contextlib
import functools
import random
import time
from collections import Counter
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING, Any, TypeVar

from msgspec.structs import replace

from physassay.config import Config, Entry, ProviderLimits
from physassay.errors import AssayError, shown, warn
from physassay.models import accounting, credentials, serving, spares
from physassay.models.budget import Budget, Order
from physassay.models.faults import EntryStopped, Failed, Transient
from physassay.models.readings import Received
from physassay.models.store import Store, slug
from physassay.models.throttle import Throttle
from physassay.records import Amount, Charge, Exchange, Message, Reply
from physassay.storage.files import is_writable, try_writing
from physassay.storage.locks import Claims
from physassay.workspace import Workspace

if TYPE_CHECKING:
    from physassay.models.provider import Provider

Paid = TypeVar("Paid", Reply, Exchange)
Send = Callable[["Provider", Received], Awaitable[Paid]]
Forgive = Callable[[float, float], None]
_FIRST_PAUSE, _LONGEST_PAUSE, _LONGEST_RETRY_AFTER = 0.5, 30, 900
_TRIES_TO_CONNECT = 3


def reusable(store: Store, key: str, config: Config, entry: Entry) -> Reply | None:
    """A call that ran out of time is made again only under a longer limit."""
    reply = store.get(key, Reply)
    if entry.frozen:
        return reply
    if reply and reply.outcome == "timeout" and reply.timeout_seconds < config.call_timeout_seconds:
        return None
    return reply


def limits_of(entry: Entry, config: Config) -> ProviderLimits:
    return config.providers.get(entry.model.partition("/")[0], ProviderLimits())


class Caller(contextlib.ExitStack):
    """`media` names the families whose attachments the model must be able to take.

    A `quick` one waits for no run: it has connections of its own, and raises Taken for a request
    that another job is making.
    """

    def __init__(
        self,
        name: str,
        config: Config,
        workspace: Workspace,
        store: Store,
        media: dict[str, str],
        quick: bool = False,
    ) -> None:
        super().__init__()
        self.quick = quick
        self.name, self.config, self.workspace, self.store = name, config, workspace, store
        self.entry = config.selected()[name]
        self.calls = 0
        self.cost_usd: Amount = 0.0
        self.failures: Counter[str] = Counter()
        self.stopped: AssayError | None = None
        self._media = media
        self._pending: dict[str, asyncio.Task[Reply | None]] = {}
        self._provider: Provider | None = None
        self._recovered = False
        self._wake = asyncio.Event()
        if spares.in_experiment():
            self.recover()

    @functools.cached_property
    def _claims(self) -> Claims:
        path = self.workspace.scratch / "locks" / f"{self.store.folder.name}.requests"
        return self.enter_context(contextlib.closing(Claims(path)))

    def recover(self) -> None:
        """Before anything is paid for, take back the replies that a checkout has removed."""
        if not self._recovered and is_writable(self.store.folder):
            self._recovered = True
            if spares.restore(self.workspace):
                self.store.load()

    def recount(self) -> None:
        if self._provider:
            self._budget.recount()

    async def ask(self, messages: list[Message], run: int) -> Reply | None:
        """The reply, or None if it could not be had this time."""
        if reply := self._stored(key := self.store.key(messages, run)):
            return reply
        self.recover()
        if self.entry.frozen:
            return self._stored(key)
        # A quick look may be making this very request, or may have made it since the job began.
        async with self._claims.claim(key, wait=not self.quick):
            self.store.load()
            key = self.store.current(key)
            return self._stored(key) or await self.obtain(key, messages, run, {})

    def _stored(self, key: str) -> Reply | None:
        return reusable(self.store, self.store.current(key), self.config, self.entry)

    async def obtain(
        self,
        key: str,
        messages: list[Message],
        run: int,
        extra: dict[str, Any],
        attempt: str = "",
        elapsed: float = 0,
        forgive: Forgive | None = None,
    ) -> Reply | None:
        """Call with `extra` request parameters. The last three are for a turn of an agent."""

        async def send(provider: "Provider", received: Received) -> Reply:
            completion = await provider.call(messages, extra, received)
            reply = self.store.reply(key, messages, run, completion)
            return replace(reply, attempt=attempt, elapsed=elapsed)

        # Two protocols can open with the same request, which is then paid for once.
        if key not in self._pending:
            entry = self.entry
            most = entry.max_tokens or entry.options.get("max_completion_tokens")
            order = Order(key, [messages, extra] if extra else messages, attempt, most)
            self._pending[key] = asyncio.create_task(self._obtain(order, send, forgive))
        return await self._pending[key]

    async def _obtain(
        self, order: Order, send: Send[Reply], forgive: Forgive | None
    ) -> Reply | None:
        try:
            return await self.pay(order, send, forgive)
        except (Failed, Transient) as failure:
            self.failures[str(failure)] += 1
            # If no request of this entry has ever been accepted, the fault is in the entry.
            if isinstance(failure, Failed) and not self.store.records:
                remedy = "Check the entry and its endpoint, and run again."
                self.stop(EntryStopped(f"config.yaml: entry {self.name}: {failure}. {remedy}"))
        except AssayError as error:
            self.stop(error)
        return None

    def stop(self, error: AssayError) -> None:
        self.stopped = self.stopped or error
        self._wake.set()

    def _require_running(self) -> None:
        if self.stopped:
            raise self.stopped

    async def pay(self, order: Order, send: Send[Paid], forgive: Forgive | None = None) -> Paid:
        """Try until a reply is stored. `forgive` is told of each span of time that was lost."""
        forgive, calls_before = forgive or (lambda start, end: None), self.calls
        tries = 0
        while True:
            tries += 1
            self._require_running()
            asked, provider = time.monotonic(), self.connected()
            try:
                async with self._throttle.turn():
                    reserved = await self._budget.reserve(order, self._require_running)
                    forgive(asked, started := time.monotonic())
                    return await self._try(order, send, provider, reserved)
            except Transient as fault:
                forgive(started, time.monotonic())
                self._require_another_try(fault, tries, time.monotonic() - started, calls_before)
                backoff = min(_LONGEST_PAUSE, _FIRST_PAUSE * 2 ** (tries - 1))
                pause = max(
                    backoff * random.uniform(0.5, 1), min(fault.retry_after, _LONGEST_RETRY_AFTER)
                )
            forgive(started, time.monotonic() + pause)
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._wake.wait(), pause)

    async def _try(
        self, order: Order, send: Send[Paid], provider: "Provider", reserved: Charge
    ) -> Paid:
        received, started = Received(), time.monotonic()
        try:
            call = await send(provider, received)
            said = call.message if isinstance(call, Reply) else call.reply
            texts = (order.request, said) if call.input_tokens is None else ("", "")
            length = accounting.guess(*map(accounting.assumed_tokens, texts))
            call = replace(
                call,
                cost_usd=accounting.cost(call, self.entry.prices),
                assumed_tokens=int(accounting.tokens(length)),
            )
            self.store.put(call)
        except BaseException:
            with contextlib.suppress(AssayError):  # on a full disk, the reservation stands
                self._budget.settle_lost(reserved, received, time.monotonic() - started)
            raise
        self.calls += 1
        self.cost_usd = accounting.total([self.cost_usd, call.cost_usd])
        try:
            self._budget.settle_kept(reserved, call, length)
        except AssayError as error:
            self.stop(error)
        return call

    def _require_another_try(
        self, fault: Transient, tries: int, seconds: float, calls_before: int
    ) -> None:
        if seconds > self.config.long_call_seconds and not fault.unreachable:
            raise Transient(f"a long call broke off and may have been billed ({fault})") from None
        if fault.unreachable and not self.calls and tries >= _TRIES_TO_CONNECT:
            raise EntryStopped(
                f"config.yaml: entry {self.name}: the provider cannot be reached "
                f"({fault}). Check the endpoint and the network."
            ) from None
        if tries > self.config.call_retries:
            if tries > _TRIES_TO_CONNECT and self.calls == calls_before:
                outage = "No call has succeeded for a while, so run again later."
                self.stop(EntryStopped(f"Entry {self.name}: {fault}. {outage}"))
            raise fault

    def connected(self) -> "Provider":
        if self._provider:
            return self._provider
        if self.entry.frozen:
            raise EntryStopped(f"config.yaml: entry {self.name} is frozen, so it makes no call.")
        spares.require_lasting(self.workspace, self.name)
        try:
            try_writing(self.store.folder)
        except OSError as error:
            raise EntryStopped(
                f"{shown(self.store.folder)}: is read-only or full ({error.strerror}), and "
                f"{self.name} needs replies that it does not hold. Make it writable, or leave the "
                "entry out."
            ) from None
        credentials.load(self.workspace)
        from physassay.models import advice
        from physassay.models.provider import Provider

        provider = Provider(self.name, self.entry, self.config.call_timeout_seconds)
        for media, family in self._media.items():
            provider.require_media(family, media)
        bounded = self.store.reports_cost or bool(self.entry.token_cap)
        for found in advice.on(self.entry, self.config, bounded):
            warn(f"{self.name}: {found.text}")
        scope = self.store.folder.name if self.entry.serve else self.entry.model.partition("/")[0]
        lock = (
            self.workspace.scratch / "locks" / f"{slug(scope)}.{'looks' if self.quick else 'calls'}"
        )
        self._throttle = self.enter_context(
            contextlib.closing(Throttle(lock, limits_of(self.entry, self.config)))
        )
        self._budget = self.enter_context(
            contextlib.closing(Budget(provider, self.config, self.workspace, self.store))
        )
        self._budget.has_room()  # before a server is started for nothing
        if self.entry.serve:
            log = self.workspace.scratch / "serve" / f"{slug(self.name)}.log"
            endpoint = self.enter_context(serving.served(self.name, self.entry, log))
            provider.request["api_base"] = endpoint
        self._provider = provider
        return provider
