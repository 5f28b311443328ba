"""Single values, and daily totals."""

import sqlalchemy as sa

from sniffarr.store.tables import metadata

meta = sa.Table(
    "meta",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    sa.Column("value", sa.Text, nullable=False),
)

budget = sa.Table(
    "budget",
    metadata,
    sa.Column("name", sa.Text, primary_key=True),
    # Days since 1970, in UTC.
    sa.Column("day", sa.Integer, primary_key=True),
    sa.Column("spent", sa.BigInteger, nullable=False),
)
