"""This machine's end of the tunnel by which a container reaches the gateway and the proxy."""

import asyncio
import contextlib
from pathlib import Path

from physassay.sandbox.sessions import watchdog
from physassay.sandbox.sessions.enclosure import RELAYS
from physassay.sandbox.sessions.runtime.tunnel import FRAME


async def carry(
    process: asyncio.subprocess.Process, sockets: Path, listening: asyncio.Event
) -> None:
    """Join each connection inside to the socket that its port stands for."""
    assert process.stdin and process.stdout
    frames, back = process.stdout, process.stdin
    writers: dict[int, asyncio.StreamWriter] = {}
    pumps: set[asyncio.Task[None]] = set()

    async def pump(number: int, reader: asyncio.StreamReader) -> None:
        with contextlib.suppress(OSError):
            while data := await reader.read(1 << 16):
                back.write(FRAME.pack(number, 0, len(data)) + data)
                await back.drain()
        back.write(FRAME.pack(number, 0, 0))
        writers.pop(number).close()

    seen: set[int] = set()
    try:
        await frames.readexactly(FRAME.size)
        listening.set()
        while True:
            number, port, size = FRAME.unpack(await frames.readexactly(FRAME.size))
            data = await frames.readexactly(min(size, 1 << 16))
            try:
                if number not in seen:
                    seen.add(number)
                    path = sockets / RELAYS[port]
                    reader, writers[number] = await asyncio.open_unix_connection(path)
                    pumps.add(task := asyncio.create_task(pump(number, reader)))
                    task.add_done_callback(pumps.discard)
                if writer := writers.get(number):
                    writer.write(data)
                    if not data:
                        writer.write_eof()
                    await writer.drain()
            except (OSError, KeyError, RuntimeError):
                back.write(FRAME.pack(number, 0, 0))
    except asyncio.IncompleteReadError:
        pass
    finally:
        listening.set()
        for task in list(pumps):
            task.cancel()
        for writer in writers.values():
            writer.close()
        back.close()
        await asyncio.to_thread(watchdog.end, process.pid)
        await process.wait()
