"""The first filter: what is never worth storing."""

import itertools
import re
from collections.abc import Sequence

import regex

from sniffarr.names import files as types
from sniffarr.names.files import extension, is_extra
from sniffarr.names.reader import read
from sniffarr.names.text import plain_words
from sniffarr.names.unwanted import SIGNS, Sign
from sniffarr.values import MIB, File, Kind, Rejection

MIN_SIZE = 50 * MIB

_MEDIA = types.VIDEO | types.AUDIO
_RUNS = types.PROGRAM | types.BAIT
_TYPED = _MEDIA | _RUNS | types.BOOK | types.DISC_IMAGE | types.ARCHIVE
_FIRST_WORDS = frozenset(phrase.split()[0] for phrase in SIGNS)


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
        payload = _payload(files)
        if _is_fake(name, payload, files):
            return Rejection.FAKE
        if reason := _by_words(name, payload) or _by_payload(name, payload):
            return reason
        if size < MIN_SIZE:
            return Rejection.SMALL
        if files and payload not in _MEDIA and not _has_media(name, files):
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
    if ending in ("com", "scr", "ts"):  # Also a site's address, a screener and a telesync.
        return _is_disguised(name)
    return (ending in _TYPED and ending not in types.AUDIO and ending not in types.ARCHIVE) or _is_disguised(
        name
    )


def _payload(files: Sequence[File]) -> str:
    """The extension that holds the most bytes, not counting the samples that fakes are padded with."""
    sizes: dict[str, int] = {}
    for path, size in files:
        ending = extension(path)
        sizes[ending] = sizes.get(ending, 0) + size
    if not _RUNS.isdisjoint(sizes):
        for path, size in files:
            if (ending := extension(path)) in types.VIDEO and is_extra(path):
                sizes[ending] -= size
    return max(sizes, key=sizes.__getitem__, default="")


def _is_disguised(path: str) -> bool:
    """`Film.mkv.lnk`: a viewer that hides the last extension shows a video."""
    ending = extension(path)
    is_trap = ending in _RUNS or ending in ("arj", "zipx")
    return is_trap and extension(path.rstrip(". ").rpartition(".")[0]) in types.VIDEO


def _is_fake(name: str, payload: str, files: Sequence[File]) -> bool:
    if not files or payload in _MEDIA:
        return False
    if payload in types.BAIT or any(_is_disguised(path) for path, _ in files):
        return True
    if payload not in types.PROGRAM:
        return False
    has_sample = any(extension(path) in types.VIDEO and "sample" in plain_words(path) for path, _ in files)
    return has_sample or _claims_video(name)


def _claims_video(name: str) -> bool:
    reading = read(name)
    return bool(reading.kind is not Kind.UNKNOWN or reading.source or reading.quality)


def _by_words(name: str, payload: str) -> Rejection | None:
    words = plain_words(name)
    if _FIRST_WORDS.isdisjoint(words):
        return None
    phrases = dict.fromkeys([*words, *map(" ".join, itertools.pairwise(words))])
    signs = {phrase: SIGNS[phrase] for phrase in phrases if phrase in SIGNS}
    if not signs:
        return None
    reading = read(name)
    title = f" {' '.join(plain_words(' '.join(reading.titles)))} "
    for phrase, sign in signs.items():
        if _counts(sign, payload, reading.kind is not Kind.UNKNOWN, f" {phrase} " in title):
            return sign.reason
    return None


def _counts(sign: Sign, payload: str, is_release: bool, in_title: bool) -> bool:
    if sign.certain:
        return True
    if sign.reason is Rejection.ADULT:
        return not (is_release and in_title)
    if sign.reason is Rejection.COURSE:
        return not is_release
    return not is_release and payload not in _MEDIA


def _by_payload(name: str, payload: str) -> Rejection | None:
    if payload in types.BOOK:
        return Rejection.BOOK
    if payload in types.PROGRAM or (payload in types.DISC_IMAGE and not _claims_video(name)):
        return Rejection.SOFTWARE
    return None


def _has_media(name: str, files: Sequence[File]) -> bool:
    endings = {extension(path) for path, _ in files}
    return not _MEDIA.isdisjoint(endings) or (
        not types.DISC_IMAGE.isdisjoint(endings) and _claims_video(name)
    )
