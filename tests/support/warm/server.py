"""Runs the tests' commands in forks of a process that has done their imports.

Most of the suite's time would go on importing Snakemake, LiteLLM, SymPy and pandas again. Tests
that signal a command, change the variables that libraries read on import, or check confinement,
start their commands in the ordinary way; see `Project.run`.
"""

import atexit
import contextlib
import fcntl
import gc
import marshal
import os
import runpy
import select
import signal
import socket
import sys
import tempfile
import threading
import traceback
from pathlib import Path

MOST_FILES = 64  # that a command inherits


def run(words):
    """What Python does with these arguments, up to its exit status."""
    try:
        if "-m" in words[:2]:
            sys.argv = words[words.index("-m") + 1 :]
            if not hasattr(sys.modules.get(sys.argv[0]), "__path__"):
                sys.modules.pop(sys.argv[0], None)  # or runpy warns that it is loaded
            runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
        else:
            sys.argv = words
            runpy.run_path(words[0], run_name="__main__")
    except SystemExit as stop:
        if stop.code is None or isinstance(stop.code, int):
            return stop.code or 0
        print(stop.code, file=sys.stderr)
        return 1
    except BaseException:
        traceback.print_exc()
        return 1
    return 0


def become(channel, set_on_import):
    """Takes over the files, folder and variables of the process that hands a command over."""
    given = socket.recv_fds(channel, 1, MOST_FILES)[1]
    with channel, channel.makefile("rb") as stream:
        words, folder, environment, numbers = marshal.load(stream)
    aside = [fcntl.fcntl(file, fcntl.F_DUPFD, max(*numbers, *given) + 1) for file in given]
    for file in given:
        os.close(file)
    for file, number in zip(aside, numbers, strict=True):
        os.dup2(file, number)
        os.close(file)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment | set_on_import)
    tempfile.tempdir = None
    status = run(words)
    threading._shutdown()
    atexit._run_exitfuncs()
    sys.stdout.flush()
    return status


def serve(listener, set_on_import):
    """Until the standard input is closed. A command ends with the process that handed it over."""
    woken, waker = socket.socketpair()
    waker.setblocking(False)
    signal.set_wakeup_fd(waker.fileno())
    signal.signal(signal.SIGCHLD, lambda *_: None)
    running, events = {}, select.poll()
    for watched in (sys.stdin, listener, woken):
        events.register(watched, select.POLLIN)
    while sys.stdin.fileno() not in (ready := dict(events.poll())):
        for child, channel in running.items():
            if channel.fileno() in ready:
                os.kill(child, signal.SIGKILL)
        if woken.fileno() in ready:
            woken.recv(4096)
        for child in list(running):
            ended, status = os.waitpid(child, os.WNOHANG)
            if ended:
                with running.pop(child) as channel, contextlib.suppress(OSError):
                    events.unregister(channel)
                    channel.sendall(str(os.waitstatus_to_exitcode(status)).encode())
        if listener.fileno() not in ready:
            continue
        channel = listener.accept()[0]
        if child := os.fork():
            running[child] = channel
            events.register(channel, select.POLLHUP)
            continue
        status = 1
        try:
            signal.set_wakeup_fd(-1)
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            for own in (listener, woken, waker, *running.values()):
                own.close()
            status = become(channel, set_on_import)
        finally:
            os._exit(status)


def main(name, descriptor):
    listener = socket.socket(fileno=int(descriptor))
    if sys.stdin in select.select([sys.stdin, listener], [], [])[0]:
        return  # no test has needed this server
    before = dict(os.environ)
    gc.disable()
    runpy.run_path(Path(__file__).with_name("preload.py"))[name]()
    gc.freeze()
    gc.enable()
    serve(listener, dict(os.environ.items() - before.items()))
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
