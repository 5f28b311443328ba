"""Libraries, history, the webhook and the wanted list."""

from functools import partial

from sniffarr.api.rpc.push import PushHandler
from sniffarr.api.rpc.services import Service
from sniffarr.api.torznab import markers
from sniffarr.api.v1.wanted import router
from sniffarr.api.webhook import webhook_route
from sniffarr.backlog.service import Backlog
from sniffarr.cli.wiring.centre import Centre
from sniffarr.gen.sniffarr.v1.push_connect import PushServiceASGIApplication
from sniffarr.wanted.service import Wanted
from sniffarr.wanted.settings import WantedSettings


async def wire_wanted(centre: Centre, backlog: Backlog) -> None:
    settings = WantedSettings.load()
    wanted = Wanted(backlog, settings, partial(markers.title, languages=centre.names.audio_languages))
    centre.jobs.extend(wanted.jobs())
    centre.services.append(Service(PushServiceASGIApplication, PushHandler(wanted.pusher), private=True))
    centre.routers.append(router(wanted))
    centre.standings.append(wanted.rounds.standings)
    if settings.webhook_token:
        centre.routes.append(webhook_route(wanted.webhook, settings.webhook_token))
