import asyncio
import json
import subprocess
import sys
from pathlib import Path

from tests.support import missing, require


async def mappings_during_and_after(*arguments):
    unshare = [require("unshare"), "--map-root-user", "--net"]
    if subprocess.run(
        [*unshare, require("ip"), "link", "add", "type", "veth"], capture_output=True
    ).returncode:
        missing("this machine gives no network namespace")
    command = [*unshare, sys.executable, "-m", "tests.crawl.gateway", *arguments]
    printed = await asyncio.to_thread(subprocess.check_output, command, cwd=Path(__file__).parents[2])
    return json.loads(printed.splitlines()[-1])


async def test_upnp_forwards_the_dht_port_and_for_probes_the_next_and_takes_them_back(tmp_path):
    plain, probing = await asyncio.gather(
        mappings_during_and_after(tmp_path / "a.db", "-sniff"),
        mappings_during_and_after(tmp_path / "b.db", "-fetch", f"-probe-dir={tmp_path}"),
    )
    dht, peers = ["42069/TCP", "42069/UDP"], ["42070/TCP", "42070/UDP"]
    assert plain == [dht, []]
    assert probing == [dht + peers, []]
