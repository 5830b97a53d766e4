"""The wall time to start an agent's sandbox, beside that of bare bubblewrap running `true`.

./run python benchmarks/agent_start.py
"""

import asyncio
import statistics
import tempfile
import time
from pathlib import Path

import measure

from physassay.agents import equipment
from physassay.config import Entry
from physassay.sandbox.sessions.enclosure import Enclosure
from physassay.workspace import Workspace

ROUNDS = 30


async def main() -> None:
    entry = Entry(model="none/none")
    times: dict[str, list[float]] = {
        "ready": [],
        "ready and one command": [],
        "bare bubblewrap": [],
    }
    with tempfile.TemporaryDirectory() as folder:
        shown = equipment.usual_view("benchmark", entry, Workspace(Path(folder)), "bubblewrap")
        for number in range(ROUNDS):
            started = time.monotonic()
            enclosure = Enclosure(shown, Path(folder, str(number)), entry.limits)
            await enclosure.start()
            times["ready"].append(time.monotonic() - started)
            assert (await enclosure.run(["true"])).status == 0
            times["ready and one command"].append(time.monotonic() - started)
            await enclosure.close()
            bare = measure.run(["bwrap", "--unshare-all", "--ro-bind", "/", "/", "true"])
            times["bare bubblewrap"].append(bare.wall)
    for name, values in times.items():
        print(
            f"{name}: median {1000 * statistics.median(values):.0f} ms, most "
            f"{1000 * max(values):.0f} ms"
        )


if __name__ == "__main__":
    asyncio.run(main())
