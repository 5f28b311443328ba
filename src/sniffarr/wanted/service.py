"""The parts, put together."""

from functools import partial

from sqlalchemy import Connection

from sniffarr.backlog.service import Backlog
from sniffarr.errors import InvalidInputError
from sniffarr.jobs import Job
from sniffarr.remote.arr import App
from sniffarr.store.backlog.records import instances
from sniffarr.store.wanted import chores, fits
from sniffarr.values import DAY, HOUR, MINUTE
from sniffarr.wanted import finds
from sniffarr.wanted.activity import follow_activity
from sniffarr.wanted.chores import Chore, Name, Rounds
from sniffarr.wanted.libraries import sync_library
from sniffarr.wanted.lists import sync_list
from sniffarr.wanted.pushing import Pusher, Titler
from sniffarr.wanted.reports import Reports
from sniffarr.wanted.settings import WantedSettings
from sniffarr.wanted.webhook import Webhook

_FEED_SECONDS = 1
_CHORE_SECONDS = 2


class Wanted:
    def __init__(self, backlog: Backlog, settings: WantedSettings, title_of: Titler) -> None:
        backlog.finds = fits.found_items
        self.context = backlog.context
        reports = Reports(self.context, settings.fetch_grabs)
        activity = Chore(Name.ACTIVITY, partial(follow_activity, reports), settings.activity_interval)
        self._chores = (
            Chore(Name.LIBRARY, sync_library, settings.library_interval),
            Chore(Name.WANTED, sync_list, settings.wanted_interval),
            Chore(Name.HISTORY, reports.import_history, DAY, retry=HOUR),
            activity,
        )
        self.rounds = Rounds(backlog)
        self.webhook = Webhook(reports)
        self.pusher = Pusher(self.context, self.rounds, activity, backlog.foreplay, title_of)

    def jobs(self) -> list[Job]:
        return [
            *(
                Job(f"arr_{one.name}", _CHORE_SECONDS, partial(self.rounds.do_due, one))
                for one in self._chores
            ),
            Job("finds", _FEED_SECONDS, partial(finds.follow_changes, self.context)),
            Job("forsaken_works", 10 * MINUTE, partial(finds.unmark_forsaken, self.context)),
        ]

    async def sync_soon(self, instance_id: str) -> None:
        await self.context.store.write(_sync_soon, instance_id)


def _sync_soon(db: Connection, instance_id: str) -> None:
    if instances.get(db, instance_id).kind not in (App.RADARR, App.SONARR):
        raise InvalidInputError("only Radarr and Sonarr have a wanted list")
    for name in (Name.LIBRARY, Name.WANTED, Name.ACTIVITY):
        chores.hasten(db, [instance_id], name, 0)
