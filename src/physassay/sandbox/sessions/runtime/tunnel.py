"""Carries each connection to a loopback port over the standard streams, in frames.

No socket crosses from a virtual machine to its host, but the streams of a command do.
"""

import contextlib
import itertools
import os
import socket
import struct
import sys
import threading

# A connection's number, its port, and the length of the data. A frame with none ends one direction.
FRAME = struct.Struct("!IHI")
_connections: dict[int, socket.socket] = {}
_numbers, _writing = itertools.count(), threading.Lock()


def _send(number: int, port: int, data: bytes) -> None:
    with _writing:
        sys.stdout.buffer.write(FRAME.pack(number, port, len(data)) + data)
        sys.stdout.buffer.flush()


def _pump(number: int, port: int, connection: socket.socket) -> None:
    with contextlib.suppress(OSError):
        while data := connection.recv(1 << 16):
            _send(number, port, data)
    _send(number, port, b"")


def _accept(listener: socket.socket, port: int) -> None:
    while True:
        connection, number = listener.accept()[0], next(_numbers)
        _connections[number] = connection
        threading.Thread(target=_pump, args=(number, port, connection), daemon=True).start()


def main(ports: list[int]) -> None:
    for port in ports:
        listener = socket.create_server(("127.0.0.1", port))
        threading.Thread(target=_accept, args=(listener, port), daemon=True).start()
    _send(0, 0, b"")  # which says that it listens
    while head := sys.stdin.buffer.read(FRAME.size):
        number, _, size = FRAME.unpack(head)
        data = sys.stdin.buffer.read(size)
        with contextlib.suppress(OSError, KeyError):
            if data:
                _connections[number].sendall(data)
            else:
                _connections.pop(number).shutdown(socket.SHUT_WR)
    os._exit(0)


if __name__ == "__main__":
    main(list(map(int, sys.argv[1:])))
