"""The schema, one module a subject. Times are Unix seconds; enums are the numbers of `sniffarr.values`."""

import importlib
import pkgutil
from typing import Any

import sqlalchemy as sa

metadata = sa.MetaData(
    naming_convention={
        "pk": "pk_%(table_name)s",
        "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "fk": "fk_%(table_name)s_%(column_0_N_name)s",
    }
)

Id = sa.BigInteger().with_variant(sa.Integer, "sqlite")
"""64 bits on both databases; on SQLite, only INTEGER makes a primary key the rowid."""
Time = sa.BigInteger
Code = sa.SmallInteger


def partial_index(name: str, *columns: sa.ColumnElement[Any], where: str, unique: bool = False) -> sa.Index:
    """An index of the rows that satisfy `where`. SQLite uses it only for a query that repeats that text."""
    return sa.Index(
        name, *columns, unique=unique, sqlite_where=sa.text(where), postgresql_where=sa.text(where)
    )


def all_tables() -> sa.MetaData:
    for module in pkgutil.iter_modules(__path__):
        importlib.import_module(f"{__name__}.{module.name}")
    return metadata
