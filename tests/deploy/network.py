"""A network with nothing but loopback. In it, programs keep their default ports and can reach nobody."""

import subprocess
from contextlib import contextmanager

from tests.deploy.tools import attempt, output_of
from tests.support import missing, require
from tests.support.command import COMMAND, QUIET, Sniffarr


class EmptyNetwork:
    def __enter__(self):
        # The namespace lasts until the holder's input closes, so it cannot outlive a killed test run.
        hold = f"{require('ip')} link set lo up && echo up && cat"
        self._holder = subprocess.Popen(
            [require("unshare"), "--map-root-user", "--net", "sh", "-c", hold],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        if not self._holder.stdout.readline():
            self._holder.communicate()
            missing("this machine gives no network namespace")
        target = f"--target={self._holder.pid}"
        self.enter = [require("nsenter"), target, "--user", "--net", "--preserve-credentials"]
        return self

    def __exit__(self, *_):
        self._holder.communicate()

    def sniffarr(self, arguments, variables, program=COMMAND):
        """With these variables alone, and none of those that keep other tests quiet."""
        return Sniffarr(*arguments, program=[*self.enter, program], **dict.fromkeys(QUIET, "") | variables)

    @contextmanager
    def running(self, log, *command):
        with log.open("wb") as file:
            process = subprocess.Popen([*self.enter, *map(str, command)], stdout=file, stderr=file)
        try:
            yield process
        except BaseException:
            print(log.read_text()[-5000:])
            raise
        finally:
            process.kill()
            process.wait()

    def get(self, url, *options):
        """The body, or None unless the status is under 400."""
        done = attempt(
            *self.enter, require("curl"), "--fail", "--noproxy", "*", *options, url, errors="replace"
        )
        return None if done.returncode else done.stdout

    def listening(self, process):
        """The process's sockets, as (protocol, port)."""
        sockets = [line.split() for line in output_of(*self.enter, require("ss"), "-Hlntup").splitlines()]
        return {
            (protocol.upper(), int(address.rpartition(":")[2]))
            for protocol, _, _, _, address, _, *owners in sockets
            if f"pid={process.pid}," in "".join(owners)
        }
