"""What Radarr and Sonarr grabbed and imported."""

import sqlalchemy as sa

from sniffarr.store.tables import Id, Time, metadata, partial_index
from sniffarr.store.tables.works import work

arr_event = sa.Table(
    "arr_event",
    metadata,
    sa.Column("id", Id, primary_key=True),
    # radarr or sonarr
    sa.Column("app", sa.Text, nullable=False, server_default=""),
    # grab or import
    sa.Column("event", sa.Text, nullable=False),
    # Tells two reports of one download. NULL equals nothing, so such an event is never taken for another.
    sa.Column("download", sa.Text),
    sa.Column("work_id", Id, sa.ForeignKey(work.c.id)),
    sa.Column("at", Time, nullable=False),
    # Only the history tells it: a webhook does not say which instance calls.
    sa.Column("instance_id", sa.Text),
    # The infohash of a release that gets the work once it is stored.
    sa.Column("awaits", sa.LargeBinary),
    sa.UniqueConstraint("download", "app", "event"),
    sa.Index(None, "work_id", "event", "at"),
    sa.Index(None, "at"),
)
partial_index("ix_arr_event_awaits", arr_event.c.awaits, where="awaits IS NOT NULL")
