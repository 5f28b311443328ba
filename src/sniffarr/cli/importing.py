"""Add releases from JSON Lines (sniffarr's or bitmagnet's) or from a magnetico database.

It is safe beside a running API, and can be repeated. A bad row is reported and the rest go in.
"""

import gc
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path
from typing import cast

from rich.progress import Progress

from sniffarr.cli.flags import Parser
from sniffarr.cli.tools import open_database, progress_bar
from sniffarr.errors import InvalidInputError
from sniffarr.index.admission import Admission, AdmissionSettings
from sniffarr.index.importing import import_entries
from sniffarr.index.sources import Entry, json_lines, magnetico_rows
from sniffarr.names import NameSettings
from sniffarr.store import magnetico
from sniffarr.store.ownership import is_owned
from sniffarr.store.rereading import note_rules

# A running API must not wait long for the writer. Alone, large batches write each index page far fewer times.
_BESIDE_AN_API = 250
_ALONE = 20_000

_NOT_TEXT = {
    b"\xff\xfe": "UTF-16: save it as UTF-8",
    b"\xfe\xff": "UTF-16: save it as UTF-8",
    b"\x1f\x8b": "compressed: pipe it through zcat into `sniffarr import -`",
}


def run(argv: list[str]) -> int:
    parser = Parser("import", __doc__)
    parser.add_argument("file", metavar="FILE", help="or - for JSON Lines on standard input")
    name = parser.parse_args(argv).file
    settings = NameSettings.load()
    admission = Admission(settings, AdmissionSettings.load())
    gc.set_threshold(200_000)  # a batch is many small objects, and no cycles

    def complain(number: int, reason: str) -> None:
        print(f"{name}:{number}: {reason}", file=sys.stderr)

    with progress_bar() as bar, _entries(name, bar) as entries, open_database(create=True) as database:
        database.write(note_rules, settings.audio_languages)
        path = database.path
        tally = import_entries(
            database,
            entries,
            admission,
            time.time,
            complain,
            lambda: _ALONE if path and not is_owned(path) else _BESIDE_AN_API,
        )
    reasons = ", ".join(f"{count} {reason.label}" for reason, count in tally.rejected.most_common())
    rejected = f"{tally.rejected.total()} rejected" + (f" ({reasons})" if reasons else "")
    print(f"{tally.stored} stored, {tally.known} known already, {rejected}, {tally.bad} bad")
    return 1 if tally.bad else 0


@contextmanager
def _entries(name: str, bar: Progress) -> Iterator[Iterable[Entry]]:
    path = Path(name)
    try:
        file = cast(BufferedReader, sys.stdin.buffer) if name == "-" else path.open("rb")
    except OSError as error:
        raise InvalidInputError(f"cannot read {name}: {error.strerror}") from error
    with file:
        start = file.peek(len(magnetico.MAGIC))
        if start[:2] in _NOT_TEXT:
            raise InvalidInputError(f"{name} is {_NOT_TEXT[start[:2]]}")
        if start.startswith(magnetico.MAGIC):
            yield bar.track(magnetico_rows(path), magnetico.count_torrents(path), description="Importing")
        elif path.is_file() and not bar.disable:
            yield json_lines(bar.wrap_file(file, path.stat().st_size, description="Importing"))
        else:
            yield bar.track(json_lines(file), description="Importing")
