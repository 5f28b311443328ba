"""Classification and works."""

from sniffarr.cli.wiring.centre import Centre
from sniffarr.index.works import JevSettings, TmdbSettings, Works


async def wire_works(centre: Centre) -> Works:
    jev, tmdb = JevSettings.load(), TmdbSettings.load()
    works = Works(centre.store, centre.http, jev, tmdb, centre.names.audio_languages, centre.clock)
    centre.stack.push_async_callback(works.aclose)
    await works.start()
    centre.jobs.extend(works.jobs)
    centre.standings.append(lambda: works.standings)
    return works
