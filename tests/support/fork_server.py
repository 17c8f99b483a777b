"""Run a command of the product in a fork of a process that has already loaded its code.

Loading is half of a small crawl's time, and the tests run over a thousand of them. `Product.start` always starts a new
interpreter, so the real start-up is tested too.
"""

import atexit
import gc
import json
import os
import runpy
import signal
import socket
import subprocess
import sys
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from importlib import import_module, reload
from pathlib import Path

_PRELOADED = ("crawlproject.cli.crawling", "crawlproject.spiders.launch", "crawlproject.scheduler", "itemadapter")
# Only the settings read these as they load, and they are loaded again. A library might read any other.
_READ_LATER = ("CRAWLPROJECT_", "PYTEST_")
_LONGEST_MESSAGE = 2**17


def _read_at_start(environment):
    return {name: value for name, value in environment.items() if not name.startswith(_READ_LATER)}


class ForkServers:
    """Two take turns, so that one run and the next have different hash seeds, as they would for a user."""

    def __init__(self, environment):
        self._environment = _read_at_start(environment)
        self._idle = deque()

    def can_run(self, arguments, environment):
        is_short = len(json.dumps([arguments, environment])) < _LONGEST_MESSAGE // 2
        return is_short and _read_at_start(environment) == self._environment

    def run(self, module, arguments, environment, folder):
        """As `python -m MODULE ARGUMENTS` would, with its output captured."""
        server = self._idle.popleft() if len(self._idle) > 1 else _ForkServer(self._environment)
        done = server.run(module, arguments, environment, folder)
        self._idle.append(server)
        return done


class _ForkServer:
    def __init__(self, environment):
        self._channel, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
        with theirs:
            command = [sys.executable, "-P", __file__, str(theirs.fileno())]
            self._process = subprocess.Popen(
                command, env=environment, pass_fds=[theirs.fileno()], stdin=subprocess.DEVNULL
            )
        atexit.register(self._close)

    def run(self, module, arguments, environment, folder):
        readers, writers = zip(os.pipe(), os.pipe(), strict=True)
        socket.send_fds(self._channel, [json.dumps([module, arguments, environment, str(folder)]).encode()], writers)
        for writer in writers:
            os.close(writer)
        child = int(self._channel.recv(16))
        with ThreadPoolExecutor(len(readers)) as threads:
            outputs = threads.map(_read_all, readers)
            try:
                status = int(self._channel.recv(16))
            except BaseException:  # The test has run out of time.
                os.kill(child, signal.SIGKILL)
                raise
        return subprocess.CompletedProcess([module, *arguments], status, *outputs)

    def _close(self):
        self._channel.close()
        self._process.wait()


def _read_all(descriptor):
    with os.fdopen(descriptor, encoding="utf-8") as pipe:
        return pipe.read()


def _serve(channel):
    """Returns only in a fork, with what it is to run."""
    while True:
        message, writers, _, _ = socket.recv_fds(channel, _LONGEST_MESSAGE, 2)
        if not message:
            os._exit(0)
        if not (child := os.fork()):
            for standard, writer in enumerate(writers, 1):
                os.dup2(writer, standard)
        for writer in writers:
            os.close(writer)
        if not child:
            channel.close()
            return json.loads(message)
        channel.send(b"%d" % child)
        channel.send(b"%d" % os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))


def _main():
    sys.path.insert(0, str(Path(__file__).parents[2]))
    for name in _PRELOADED:
        import_module(name)
    gc.freeze()
    module, sys.argv[1:], environment, folder = _serve(socket.socket(fileno=int(sys.argv[1])))
    os.environ.update(environment)
    reload(import_module("crawlproject.settings"))
    os.chdir(folder)
    sys.path.insert(0, folder)
    runpy.run_module(module, run_name="__main__", alter_sys=True)


if __name__ == "__main__":
    _main()
