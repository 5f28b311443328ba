"""How SQLite means to run a store function's statements."""

import sqlalchemy as sa


def plan_of(db, function, *args, **kwargs):
    """Run the function and give the lines of its statements' query plans. For SQLite."""
    statements = []

    def note(_db, _cursor, statement, parameters, *_):
        statements.append((statement, parameters))

    sa.event.listen(db, "before_cursor_execute", note)
    try:
        function(db, *args, **kwargs)
    finally:
        sa.event.remove(db, "before_cursor_execute", note)
    return [
        row[3]
        for statement, parameters in statements
        for row in db.exec_driver_sql(f"EXPLAIN QUERY PLAN {statement}", parameters)
    ]


def scans(db, function, *args, **kwargs):
    """The tables that the function reads whole, without an index."""
    tables = set(sa.inspect(db).get_table_names())
    lines = (line.split() for line in plan_of(db, function, *args, **kwargs))
    return [words[1] for words in lines if words[0] == "SCAN" and len(words) == 2 and words[1] in tables]
