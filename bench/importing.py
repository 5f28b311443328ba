"""`sniffarr import` of 200,000 JSON lines with three files each into a new SQLite database, by the wall clock
from the command's start to its exit. The baseline, in the same run, only parses the same lines and inserts
them into a bare table with an FTS5 index: no filter, no rules, no works. Disk is the database's size after
the import, and that of the million-release corpus.
"""

import json
import sqlite3
import tempfile
import time
from contextlib import closing
from pathlib import Path

from bench.corpus import corpus, torrents
from bench.report import Row, progress
from tests.support.command import run as sniffarr


def run(scale):
    count = int(200_000 * scale)
    with tempfile.TemporaryDirectory() as folder:
        lines, database = Path(folder, "releases.jsonl"), Path(folder, "sniffarr.db")
        with lines.open("w") as file:
            for torrent in progress(torrents(count), "Writing lines", count):
                line = {"infohash": torrent.infohash.hex(), "name": torrent.name, "size": torrent.size}
                print(json.dumps(line | {"files": [each._asdict() for each in torrent.files]}), file=file)

        started = time.perf_counter()
        done = sniffarr("import", lines, SNIFFARR_DB=database)
        rate = count / (time.perf_counter() - started)
        stored = int(done.stdout.split()[0])
        assert stored > 0.99 * count, done
        plain = count / _plain_import(lines, Path(folder, "plain.db"))
        yield Row(
            "Releases imported a second", f"{rate:,.0f}", f"{plain:,.0f} (bare insert)", "5,000", rate >= 5000
        )

        each = database.stat().st_size / stored
        yield Row("Disk per imported release", f"{each:,.0f} B", "", "1,500 B", each <= 1500)
    million = int(1_000_000 * scale)
    each = corpus(million).stat().st_size / million
    yield Row(f"Disk per release at {million:,}, with works", f"{each:,.0f} B", "", "1,500 B", each <= 1500)


def _plain_import(lines, path):
    started = time.perf_counter()
    with closing(sqlite3.connect(path)) as db, db, lines.open() as file:
        db.execute("CREATE TABLE torrent (infohash BLOB UNIQUE, name, size, files)")
        db.execute("CREATE VIRTUAL TABLE words USING fts5(name, files)")
        for line in map(json.loads, file):
            files = json.dumps(line["files"])
            row = bytes.fromhex(line["infohash"]), line["name"], line["size"], files
            db.execute("INSERT INTO torrent VALUES (?, ?, ?, ?)", row)
            db.execute("INSERT INTO words VALUES (?, ?)", (line["name"], files))
    return time.perf_counter() - started
