"""What tests of several packages share."""

import asyncio
import inspect
import os
import shutil
import socket
import time

import pytest


def require(program, path=None):
    """The program's path. Without it the test is skipped, or fails in CI."""
    return shutil.which(program, path=path) or missing(f"{program} is not installed")


def missing(reason):
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


class MovableClock:
    """Call it for the time; `advance` moves it."""

    def __init__(self, now=1_800_000_000):
        self.now = now

    def __call__(self):
        return self.now

    def advance(self, seconds):
        self.now += seconds


async def eventually(check, within=60, every=0.05):
    """Poll `check`, plain or async, until it gives something true, and return that."""
    deadline = time.monotonic() + within
    while True:
        result = check()
        if inspect.isawaitable(result):
            result = await result
        if result:
            return result
        assert time.monotonic() < deadline, f"still {result!r} after {within} s"
        await asyncio.sleep(every)
