"""The backlog's part of `-api`."""

import asyncio
from random import Random

from sniffarr.api.metrics import metrics_route
from sniffarr.api.rpc.services import Service
from sniffarr.api.rpc.worker import WorkerHandler
from sniffarr.api.v1.backlog import routers
from sniffarr.backlog.context import Context
from sniffarr.backlog.environment import AppSettings
from sniffarr.backlog.service import Backlog
from sniffarr.cli.wiring.centre import Centre
from sniffarr.gen.sniffarr.v1.worker_connect import WorkerServiceASGIApplication


async def wire_backlog(centre: Centre) -> Backlog:
    backlog = Backlog(Context(centre.store, centre.clock, asyncio.sleep, Random(), centre.http))
    await backlog.adopt(AppSettings.load())
    centre.jobs.extend(backlog.jobs())
    centre.services.append(Service(WorkerServiceASGIApplication, WorkerHandler(backlog), private=True))
    centre.routers.extend(routers(backlog))
    centre.routes.append(metrics_route(backlog, centre.api_token))
    centre.standings.append(backlog.foreplay.standings)
    return backlog
