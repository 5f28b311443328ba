"""PushService."""

from sniffarr.api.rpc.services import Context
from sniffarr.api.rpc.worker import lease_token
from sniffarr.backlog import leases
from sniffarr.errors import InvalidInputError
from sniffarr.gen.sniffarr.v1 import push_pb as pb
from sniffarr.gen.sniffarr.v1.push_connect import PushService
from sniffarr.remote.faults import RemoteError
from sniffarr.wanted.permits import Errand, StoppedError
from sniffarr.wanted.pushing import Pusher


class PushHandler(PushService):
    """The app's failures are answers, not errors: the worker must tell them from a failure of the API."""

    def __init__(self, pusher: Pusher) -> None:
        self._pusher = pusher

    async def list_pushable(
        self, request: pb.ListPushableRequest, ctx: Context, /
    ) -> pb.ListPushableResponse:
        try:
            line = await self._pusher.line_up(lease_token(request.token))
        except RemoteError as error:
            return pb.ListPushableResponse(error=str(error))
        return pb.ListPushableResponse(
            item_ids=list(line.item_ids), uncounted=list(line.uncounted), pushes_left=line.pushes_left
        )

    async def push_item(self, request: pb.PushItemRequest, ctx: Context, /) -> pb.PushItemResponse:
        if request.previewed < 0:
            raise InvalidInputError("previewed cannot be negative")
        token = lease_token(request.token)
        run = await self._pusher.context.write(leases.held, token)
        barred = frozenset(request.barred)
        try:
            tries = await self._pusher.push(
                Errand(run.instance_id, request.item_id, token, barred=barred, previewed=request.previewed)
            )
        except RemoteError as error:
            return pb.PushItemResponse(error=str(error))
        stopped = str(tries.refusal) if isinstance(tries.refusal, StoppedError) else ""
        return pb.PushItemResponse(served=sorted(tries.served), stopped=stopped)
