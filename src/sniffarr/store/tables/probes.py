"""What came of probes, and the tasks that fetchers hold. The tracks hang on their release."""

import sqlalchemy as sa

from sniffarr.store.tables import Code, Id, Time, metadata
from sniffarr.store.tables.releases import release_key

# A release that was never handed out has no row.
probe = sa.Table(
    "probe",
    metadata,
    release_key(),
    # When it may be handed out again, after a lease or a backoff. NULL is never.
    sa.Column("due_at", Time),
    sa.Column("failures", sa.Integer, nullable=False, server_default="0"),
    # Of the last result; NULL before the first.
    sa.Column("outcome", Code),
    sa.Column("probed_at", Time),
    sa.Column("path", sa.Text, nullable=False, server_default=""),
    sa.Column("format", sa.Text, nullable=False, server_default=""),
)

# A task without a result yet. It outlasts its release, as the fetcher is downloading all the same.
probe_lease = sa.Table(
    "probe_lease",
    metadata,
    sa.Column("id", Id, primary_key=True),
    sa.Column("infohash", sa.LargeBinary, nullable=False, index=True),
    sa.Column("until", Time, nullable=False),
    sa.Column("max_bytes", sa.BigInteger, nullable=False),
)
