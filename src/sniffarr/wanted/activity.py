"""Following an app's queue and history between two readings of its whole wanted list."""

from collections.abc import Sequence

from sqlalchemy import Connection

from sniffarr.remote.arr import Download, Record
from sniffarr.store.backlog.records import instances
from sniffarr.store.wanted import chores, items
from sniffarr.values import MINUTE
from sniffarr.wanted import progress
from sniffarr.wanted.chores import Name, Visit
from sniffarr.wanted.lists import REREAD_AT_MOST, reread
from sniffarr.wanted.reports import Reports, position

_CLOCKS_DIFFER = 10 * MINUTE


async def follow_activity(reports: Reports, visit: Visit) -> None:
    # The queue is read first: a download that ends in between then shows in both, not in neither.
    since = visit.cursor.get("last", [visit.context.now() - _CLOCKS_DIFFER, 0])
    queue = await visit.arr.queue()
    recent = await visit.arr.history_since(since[0], grabs_only=False, parents=True)
    records = sorted((one for one in recent if position(one) > since), key=position)

    await reports.add_records(visit, records)
    changed = {one.item_id for one in records if not (one.grabbed or one.failed)}
    if len(changed) > REREAD_AT_MOST:
        await visit.context.store.write(chores.hasten, [visit.instance.id], Name.WANTED, 0)
    else:
        await reread(visit, changed)
    await visit.context.write(_note, visit, queue, records, position(records[-1]) if records else since)


def _note(
    db: Connection,
    now: int,
    visit: Visit,
    queue: Sequence[Download],
    records: Sequence[Record],
    last: list[int],
) -> None:
    instance_id = instances.get(db, visit.instance.id).id
    progress.follow(db, now, visit.arr.app, instance_id, queue, records)
    latest = {one.item_id: one for one in records if one.moves_download}
    ended = {item_id for item_id, one in latest.items() if not one.grabbed}
    queued = {row.item_id for row in queue} | (latest.keys() - ended)
    before = items.under_way(db, instance_id)
    idle = [item for item, at in before.items() if item in ended or at <= now - progress.SETTLING]
    items.set_grabbed(db, instance_id, set(idle) - queued, None)
    items.set_grabbed(db, instance_id, queued - before.keys(), now)
    chores.change(db, instance_id, Name.ACTIVITY, cursor={"last": last})
