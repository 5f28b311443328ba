"""The queue, ingest, search and Torznab."""

from sniffarr.api.rpc.ingest import IngestHandler
from sniffarr.api.rpc.search import SearchHandler
from sniffarr.api.rpc.services import Service
from sniffarr.api.torznab.route import Torznab, TorznabSettings
from sniffarr.cli.wiring.centre import Centre
from sniffarr.cli.wiring.peers import Peers
from sniffarr.gen.sniffarr.v1.ingest_connect import IngestServiceASGIApplication
from sniffarr.gen.sniffarr.v1.search_connect import SearchServiceASGIApplication
from sniffarr.index.admission import Admission, AdmissionSettings
from sniffarr.index.fetching import Dispatcher
from sniffarr.index.identity import Identity
from sniffarr.index.ingest import Ingest
from sniffarr.index.probes import Probes
from sniffarr.index.queue import Queue, QueueSettings
from sniffarr.index.rereading import Rereading
from sniffarr.index.search import Search
from sniffarr.index.works import Works


async def wire_index(centre: Centre, works: Works, peers: Peers, probes: Probes) -> None:
    store, clock = centre.store, centre.clock
    identity = await Identity.load(store)
    settings = QueueSettings.load()
    queue = Queue(store, settings, centre.intake, identity.hash_key, clock)
    if store.path:  # on PostgreSQL the leases may be another replica's
        await queue.free_leases()
    centre.jobs.extend(queue.jobs())
    centre.stack.push_async_callback(queue.save_dead)

    ingest = Ingest(store, queue, Admission(centre.names, AdmissionSettings.load()), centre.intake, clock)
    dispatcher = Dispatcher(queue, ingest, peers.lookups, settings.commit_interval)
    handler = IngestHandler(queue, dispatcher, identity, peers.merge, probes)
    centre.services.append(Service(IngestServiceASGIApplication, handler))

    search = Search(store, works.examine)
    centre.services.append(
        Service(SearchServiceASGIApplication, SearchHandler(search, centre.names.audio_languages))
    )
    if token := TorznabSettings.load().torznab_token:
        centre.routes.extend(Torznab(store, search, token, centre.names.audio_languages, clock).routes())
    centre.jobs.append(Rereading(store, centre.names, clock).job())
