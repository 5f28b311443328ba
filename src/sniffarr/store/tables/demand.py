"""What Radarr and Sonarr grabbed and imported."""

import sqlalchemy as sa

from sniffarr.store.tables import Id, Time, metadata
from sniffarr.store.tables.works import work

arr_event = sa.Table(
    "arr_event",
    metadata,
    sa.Column("id", Id, primary_key=True),
    # grab or import
    sa.Column("event", sa.Text, nullable=False),
    sa.Column("work_id", Id, sa.ForeignKey(work.c.id)),
    sa.Column("at", Time, nullable=False),
    sa.Index(None, "work_id", "event", "at"),
)
