"""The backlog's SQL."""

from sqlalchemy import Connection

from sniffarr.store.sql import lock


def take_turn(db: Connection) -> None:
    """Every write of the backlog begins here, so that stamina, leases and event ids have one order."""
    lock(db, "backlog")
