"""The files that `sniffarr import` reads: JSON Lines, ours or bitmagnet's, and magnetico's database."""

from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated, Any, BinaryIO, NamedTuple

from pydantic import AliasChoices, BaseModel, BeforeValidator, Field, ValidationError

from sniffarr.store import magnetico
from sniffarr.values import INFOHASH_BYTES, MAX_INT64, MIB, File, Torrent

MAX_LINE = 32 * MIB
_BOM = b"\xef\xbb\xbf"


class Entry(NamedTuple):
    """A line or row: its number, and a torrent with the time it was first seen, or else what is wrong."""

    number: int
    content: Torrent | str
    first_seen: int | None = None


def _hex(size: int) -> BeforeValidator:
    def read(value: Any) -> bytes:
        try:
            if len(digest := bytes.fromhex(value)) == size:
                return digest
        except (TypeError, ValueError):
            pass
        raise ValueError(f"expected {2 * size} hex digits")

    return BeforeValidator(read)


_Size = Annotated[int, Field(ge=0, le=MAX_INT64)]


class _File(BaseModel):
    path: str
    size: _Size


class _Line(BaseModel):
    infohash: Annotated[bytes, _hex(INFOHASH_BYTES)] = Field(
        validation_alias=AliasChoices("infohash", "infoHash", "info_hash", "InfoHash")
    )
    name: str = Field(validation_alias=AliasChoices("name", "Name"))
    size: _Size = Field(validation_alias=AliasChoices("size", "Size"))
    files: list[_File] | None = None
    file_count: int | None = Field(None, ge=0)
    infohash_v2: Annotated[bytes, _hex(32)] | None = None
    first_seen: datetime | None = Field(
        None, validation_alias=AliasChoices("first_seen", "publishedAt", "PublishedAt")
    )


def json_lines(file: BinaryIO) -> Iterator[Entry]:
    for number, line in enumerate(iter(lambda: file.readline(MAX_LINE), b""), 1):
        if len(line) == MAX_LINE and not line.endswith(b"\n"):
            while file.readline(MAX_LINE)[-1:] not in (b"", b"\n"):
                pass
            yield Entry(number, f"longer than {MAX_LINE // MIB} MiB")
        elif text := line.removeprefix(_BOM).strip():
            yield _entry(number, text)


def magnetico_rows(path: Path) -> Iterator[Entry]:
    return (_entry(number, values) for number, values in magnetico.torrents(path))


def _entry(number: int, given: bytes | dict[str, Any]) -> Entry:
    try:
        line = _Line.model_validate_json(given) if isinstance(given, bytes) else _Line.model_validate(given)
    except ValidationError as error:
        first = error.errors(include_input=False)[0]
        where = ".".join(map(str, first["loc"]))
        reason = first["msg"].removeprefix("Value error, ")
        return Entry(number, f"{where}: {reason}" if where else f"not a JSON object in UTF-8 ({reason})")
    files = tuple(File(file.path, file.size) for file in line.files or ())
    torrent = Torrent(line.infohash, line.name, line.size, files, line.file_count or 0, line.infohash_v2)
    seen = line.first_seen and line.first_seen.replace(tzinfo=line.first_seen.tzinfo or UTC)
    return Entry(number, torrent, int(seen.timestamp()) if seen else None)
