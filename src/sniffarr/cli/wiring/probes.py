"""Probe tasks."""

from sniffarr.cli.wiring.centre import Centre
from sniffarr.index.probes import Probes


async def wire_probes(centre: Centre) -> Probes:
    return Probes()
