"""Probe tasks."""

from sniffarr.cli.wiring.centre import Centre
from sniffarr.index.probes import Probes, ProbeSettings


async def wire_probes(centre: Centre) -> Probes:
    probes = Probes(centre.store, ProbeSettings.load(), centre.names.audio_languages, centre.clock)
    if centre.store.path:  # on PostgreSQL the leases may be another replica's
        await probes.free_leases()
    centre.jobs.extend(probes.jobs())
    return probes
