"""What running processes last said of themselves."""

import sqlalchemy as sa

from sniffarr.store.tables import Time, metadata

heartbeat = sa.Table(
    "heartbeat",
    metadata,
    # crawler or api
    sa.Column("role", sa.Text, primary_key=True),
    sa.Column("sender", sa.Text, primary_key=True),
    sa.Column("heard_at", Time, nullable=False),
    # JSON
    sa.Column("report", sa.Text, nullable=False),
)
