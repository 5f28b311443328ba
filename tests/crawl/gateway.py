"""Runs `-upnp` against a stand-in router and prints its mappings, during and after, as JSON.

`python -m tests.crawl.gateway DATABASE FLAG...`, in an empty network namespace: discovery is by multicast.
"""

import asyncio
import json
import re
import socket
import subprocess
import sys

from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import Route

from sniffarr.serving import serving
from tests.support import eventually
from tests.support.command import Sniffarr

HOST, SSDP = "192.168.77.2", "239.255.255.250"
SERVICE = "urn:schemas-upnp-org:service:WANIPConnection:1"
DESCRIPTION = f"""<root><device><modelName>Lab</modelName><serviceList><service>
<serviceType>{SERVICE}</serviceType><controlURL>/control</controlURL>
</service></serviceList></device></root>"""
NETWORK = f"""link set lo up
link add lan type veth peer name router
addr add {HOST}/24 dev lan
link set lan up
link set router up
route add default via 192.168.77.254 dev lan"""

mappings = set()
ACTIONS = {"AddPortMapping": mappings.add, "DeletePortMapping": mappings.discard}


async def describe(request):
    return Response(DESCRIPTION, media_type="text/xml")


async def control(request):
    fields = dict(re.findall(r"<New(\w+)>([^<]*)<", (await request.body()).decode()))
    action = request.headers["soapaction"].strip('"').partition("#")[2]
    if action in ACTIONS:
        ACTIONS[action](f"{fields['ExternalPort']}/{fields['Protocol']}")
    return Response("<s:Envelope><s:Body/></s:Envelope>", media_type="text/xml")


def answer_searches(location):
    listener = socket.socket(type=socket.SOCK_DGRAM)
    listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    listener.bind((SSDP, 1900))
    listener.setsockopt(
        socket.IPPROTO_IP, socket.IP_ADD_MEMBERSHIP, socket.inet_aton(SSDP) + socket.inet_aton(HOST)
    )
    speaker = socket.socket(type=socket.SOCK_DGRAM)
    speaker.bind((HOST, 0))
    reply = f"HTTP/1.1 200 OK\r\nST: upnp:rootdevice\r\nLOCATION: {location}\r\n\r\n".encode()
    asyncio.get_running_loop().add_reader(listener, lambda: speaker.sendto(reply, listener.recvfrom(2048)[1]))


def strays():
    """libtorrent's random port may be mapped for a moment, before it is taken back."""
    return {mapping for mapping in mappings if not mapping.startswith(("42069/", "42070/"))}


async def main(database, *flags):
    assert not subprocess.check_output(["ip", "-o", "address"]), "not an empty network namespace"
    subprocess.run(["ip", "-batch", "-"], input=NETWORK, text=True, check=True)
    router = Starlette(routes=[Route("/", describe), Route("/control", control, methods=["POST"])])
    async with serving(router, f"{HOST}:0") as url:
        answer_searches(f"{url}/")
        with Sniffarr("-api", "-upnp", "-stun=", "-bootstrap=", *flags, SNIFFARR_DB=database) as process:
            await eventually(lambda: {"42069/TCP", "42069/UDP"} <= mappings and not strays(), within=30)
            during = sorted(mappings)
            await process.logged("port forwarded")
            assert "not forwarded" not in process.log
            assert await asyncio.to_thread(process.stop) == 0
    print(json.dumps([during, sorted(mappings)]))


if __name__ == "__main__":
    asyncio.run(main(*sys.argv[1:]))
