"""Peers, tops, browsing and housekeeping."""

from sniffarr.api.rpc.browse import BrowseHandler
from sniffarr.api.rpc.services import Service
from sniffarr.cli.wiring.centre import Centre
from sniffarr.gen.sniffarr.v1.browse_connect import BrowseServiceASGIApplication
from sniffarr.index.browse.stats import census_job
from sniffarr.index.housekeeping.disk import DiskWatch
from sniffarr.index.housekeeping.retention import Retention
from sniffarr.index.housekeeping.settings import HousekeepingSettings
from sniffarr.index.housekeeping.size_cap import SizeCap
from sniffarr.index.housekeeping.wal import Wal
from sniffarr.index.popularity.peers import Peers as Peers
from sniffarr.index.popularity.settings import PopularitySettings
from sniffarr.index.works import Works


async def wire_peers(centre: Centre, works: Works, probe_daily_bytes: int) -> Peers:
    store, clock, languages = centre.store, centre.clock, centre.names.audio_languages
    peers = Peers(store, PopularitySettings.load(), languages, clock)
    housekeeping = HousekeepingSettings.load()
    centre.jobs.extend(
        [
            *peers.jobs,
            census_job(store, housekeeping.stats_interval, languages, clock),
            Retention(store, housekeeping, works.tmdb_enabled, clock).job,
            SizeCap(store, housekeeping.db_max_size).job,
        ]
    )
    if store.path:  # PostgreSQL looks after its own log and disk
        disk = DiskWatch(store.path, housekeeping.db_min_free, centre.intake)
        await disk.look()
        centre.jobs.extend([disk.job, Wal(store, store.path).job])
    handler = BrowseHandler(store, works, languages, probe_daily_bytes, clock)
    centre.services.append(Service(BrowseServiceASGIApplication, handler))
    return peers
