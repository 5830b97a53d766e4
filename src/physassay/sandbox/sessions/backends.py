"""Opens a session's sandbox, with the back end that its view names."""

import contextlib
from collections.abc import AsyncIterator
from pathlib import Path

from physassay.config import AgentLimits
from physassay.sandbox.sessions.container import Container
from physassay.sandbox.sessions.enclosure import Enclosure
from physassay.sandbox.sessions.proxy import Proxy
from physassay.sandbox.sessions.view import CONTAINER, View


@contextlib.asynccontextmanager
async def opened(
    view: View, home: Path, limits: AgentLimits, variables: dict[str, str], proxy: Proxy | None
) -> AsyncIterator[Enclosure]:
    """A sandbox that starts with its first command. With no proxy, it has no way to the web."""
    box = (Container if view.backend == CONTAINER else Enclosure)(view, home, limits)
    box.variables |= variables
    try:
        async with proxy.serving(box) if proxy else contextlib.nullcontext():
            yield box
    finally:
        await box.close()
