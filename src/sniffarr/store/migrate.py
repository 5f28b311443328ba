"""Bring a database to this version's schema."""

from sqlalchemy import Connection

from sniffarr.store.sql import lock
from sniffarr.store.tables import all_tables


def migrate(db: Connection) -> None:
    lock(db, "migrations")
    all_tables().create_all(db)
