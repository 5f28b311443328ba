"""Small torrents whose tracks lie in known pieces."""

import random

from sniffarr.lab.media import EBML, PACK_TRACKS, element, track_entry
from sniffarr.lab.torrents import Version, from_disk
from sniffarr.tracks.matroska import Id
from sniffarr.values import KIB

PIECE = 32 * KIB


def matroska(cluster=10 * PIECE):
    """The tracks come last, so a probe needs the first piece and the last."""
    payload = element(Id.CLUSTER, random.Random(cluster).randbytes(cluster))

    def seek_head(position):
        seek = element(Id.SEEK, element(Id.SEEK_ID, Id.TRACKS), element(Id.SEEK_POSITION, position))
        return element(Id.SEEK_HEAD, seek)

    head = seek_head(len(seek_head(0)) + len(payload))
    return EBML + element(Id.SEGMENT, head, payload, element(Id.TRACKS, *map(track_entry, PACK_TRACKS)))


def shared(folder, name, files, version=Version.V1):
    """`files` are contents by path, or the content of a lone file."""
    for path, content in files.items() if isinstance(files, dict) else [("", files)]:
        (folder / name / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / name / path).write_bytes(content)
    return from_disk(folder / name, version, PIECE)


def film(folder, name="film.mkv", version=Version.V1):
    return shared(folder, name, matroska(), version)


TAKEN = PIECE + len(matroska()) % PIECE
"""What a probe downloads of a `film`."""
