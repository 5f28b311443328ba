"""/api/v1 and health."""

from starlette.routing import Route

from sniffarr.api.v1.app import PREFIX, build_app
from sniffarr.api.v1.token import AdminSettings, admin_token
from sniffarr.cli.wiring.centre import Centre
from sniffarr.index.works import Works


async def wire_admin(centre: Centre, works: Works) -> None:
    token = admin_token(AdminSettings.load(), centre.store.path)
    centre.routes.append(Route(PREFIX + "{rest:path}", build_app(centre.routers, token, centre.clock)))
