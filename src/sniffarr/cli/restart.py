"""Start afresh when the clock is set back.

libtorrent's timers follow the wall clock, so it dials nobody until the lost time has passed again. Nor can its
session be replaced: ending one waits for the same timers, with the GIL held.
"""

import asyncio
import os
import sys
import time
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

import structlog

from sniffarr.values import MINUTE

log = structlog.get_logger()

_WAITED_OUT = MINUTE
_EVERY = 0.5


async def restart_when_set_back() -> NoReturn:
    before = time.time()
    while (now := time.time()) > before - _WAITED_OUT:
        before = now
        await asyncio.sleep(_EVERY)
    log.warning("the clock was set back; restarting", seconds=round(before - now))
    _restart()


def _restart() -> NoReturn:
    """Under the same process ID, so no supervisor is needed. Like a kill, it loses nothing acknowledged."""
    # libtorrent's sockets would otherwise outlive it, and keep the peer port.
    for descriptor in [int(entry.name) for entry in Path("/dev/fd").iterdir()]:
        if descriptor > sys.stderr.fileno():
            with suppress(OSError):
                os.set_inheritable(descriptor, False)
    os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:]])
