"""The first filter: what is never worth storing."""

import re
from collections.abc import Sequence

import regex

from sniffarr.names.files import (
    ARCHIVE,
    AUDIO,
    BAIT,
    BOOK,
    DISC_IMAGE,
    PROGRAM,
    VIDEO,
    extension,
    is_sample,
)
from sniffarr.names.forms import Doubt
from sniffarr.names.scan import Scan
from sniffarr.names.unwanted import unwanted_by_words
from sniffarr.values import MIB, File, Rejection

MIN_SIZE = 50 * MIB

_MEDIA = VIDEO | AUDIO
_RUNS = PROGRAM | BAIT
_DISGUISES = _RUNS | {"arj", "zipx"}
_TELLING = (_RUNS | BOOK | DISC_IMAGE | VIDEO) - {"com"}
"""Extensions that show a name to be a file's. `com` is far more often a site's."""
_ARCHIVE_PART = re.compile(r"[r-z\d]\d\d")
_FILM_YEAR = re.compile(r"\((?:19|20)\d\d\)")


class Screen:
    """Judges torrents. `scripts` names the Unicode scripts whose letters a name may have."""

    def __init__(self, scripts: Sequence[str]) -> None:
        allowed = "".join(map(_script_class, (*scripts, "Common", "Inherited")))
        self._foreign_letter = regex.compile(rf"[\p{{L}}--[{allowed}]]", regex.V1)
        self._allows_ascii = not self._foreign_letter.match("a")

    def judge(self, name: str, size: int, files: Sequence[File] = ()) -> Rejection | None:
        """Why a torrent is rejected, or None to store it. Without files, the name and size decide."""
        if not files and _names_a_file(name):
            files = [File(name, size)]
        sizes = _bytes_by_extension(files)
        payload = max(sizes, key=sizes.__getitem__, default="")
        is_doubtful = bool(files) and payload not in _MEDIA
        if is_doubtful and _is_fake(name, payload, files):
            return Rejection.FAKE
        if reason := unwanted_by_words(name, files, is_media=payload in _MEDIA):
            return reason
        if is_doubtful and (reason := _by_contents(name, payload, sizes)):
            return reason
        if size < MIN_SIZE:
            return Rejection.SMALL
        if is_doubtful and _MEDIA.isdisjoint(sizes) and payload not in DISC_IMAGE:
            return Rejection.NO_MEDIA
        if not (self._allows_ascii and name.isascii()) and self._foreign_letter.search(name):
            return Rejection.SCRIPT
        return None


def _script_class(script: str) -> str:
    name = script.strip()
    pattern = rf"\p{{Script={name}}}"
    unknown = ValueError(f"{name!r} is not a Unicode script, such as Latin, Cyrillic or Han")
    if not re.fullmatch(r"[A-Za-z_ ]+", name):
        raise unknown
    try:
        regex.compile(pattern)
    except regex.error:
        raise unknown from None
    return pattern


def _names_a_file(name: str) -> bool:
    ending = extension(name)
    # In capitals, `SCR` is a screener and `DMG` a release group.
    return ending == "exe" or (ending in _TELLING and name.endswith(ending)) or _is_disguised(name)


def _bytes_by_extension(files: Sequence[File]) -> dict[str, int]:
    sizes: dict[str, int] = {}
    for path, size in files:
        ending = extension(path)
        sizes[ending] = sizes.get(ending, 0) + size
    if not _RUNS.isdisjoint(sizes):  # A fake is padded with a sample, which must not pass for its payload.
        for path, size in files:
            if is_sample(path):
                sizes[extension(path)] -= size
    return sizes


def _is_disguised(path: str) -> bool:
    """`Film.mkv.lnk`: a file manager that hides the last extension shows a video."""
    return extension(path) in _DISGUISES and extension(path.rstrip(". ").rpartition(".")[0]) in VIDEO


def _is_fake(name: str, payload: str, files: Sequence[File]) -> bool:
    """Whether a torrent that is not mostly media poses as a video and holds something that runs."""
    if payload in ("lnk", "pif", "scr") or any(_is_disguised(path) for path, _ in files):
        return True
    # Scene films come in archives and on disc images, often with a tracker's `.url` beside them.
    is_packed = payload in ARCHIVE or payload in DISC_IMAGE or _ARCHIVE_PART.fullmatch(payload)
    if is_packed or not any(extension(path) in _RUNS for path, _ in files):
        return False
    return _claims_video(name) or (payload in _RUNS and any(is_sample(path) for path, _ in files))


def _claims_video(name: str) -> bool:
    # Bare numbers do not count: a version reads much like an episode.
    scan = Scan(name)
    return bool(scan.video) or any(mark.seasons and mark.doubt is Doubt.NONE for mark in scan.marks)


def _by_contents(name: str, payload: str, sizes: dict[str, int]) -> Rejection | None:
    if payload in BOOK:
        return Rejection.BOOK
    is_image = payload in DISC_IMAGE and not _FILM_YEAR.search(name)
    if (is_image or not PROGRAM.isdisjoint(sizes)) and not _claims_video(name):
        return Rejection.SOFTWARE
    return None
