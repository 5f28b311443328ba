"""The room that the database takes."""

import sqlalchemy as sa

_USED = {
    "sqlite": "SELECT (page_count - freelist_count) * page_size"
    " FROM pragma_page_count, pragma_freelist_count, pragma_page_size",
    "postgresql": "SELECT sum(pg_total_relation_size(oid)) FROM pg_class"
    " WHERE relkind = 'r' AND relnamespace = current_schema()::regnamespace",
}


def used_bytes(db: sa.Connection) -> int:
    """Tables and indexes, with the holes that deleted rows leave in their pages."""
    return int(db.exec_driver_sql(_USED[db.dialect.name]).scalar_one())


def truncate_wal(db: sa.Connection, patience: float) -> int | None:
    """Empty SQLite's WAL. If a reader outlasts our patience, gives the frames that it pins."""
    usual = db.exec_driver_sql("PRAGMA busy_timeout").scalar_one()
    db.exec_driver_sql(f"PRAGMA busy_timeout = {round(patience * 1000)}")
    try:
        busy, frames, copied = db.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").one()
    finally:
        db.exec_driver_sql(f"PRAGMA busy_timeout = {usual}")
    return frames - copied if busy else None
