"""What a file's extension says."""

from sniffarr.names.text import plain_words


def table(text: str) -> frozenset[str]:
    return frozenset(text.split())


VIDEO = table(
    "3gp asf avi divx flv m2ts m2v m4v mk3d mkv mov mp4 mpeg mpg mts ogm ogv rm rmvb ts vob webm wmv"
)
AUDIO = table("aac ac3 aif aiff alac ape dff dsf dts eac3 flac m4a mka mp3 ogg opus tak wav wma wv")
DISC_IMAGE = table("img iso mdf nrg")
SUBTITLES = table("ass idx smi srt ssa sub sup vtt")
BOOK = table("azw azw3 cb7 cbr cbt cbz chm djv djvu epub fb2 m4b mobi pdf")
PROGRAM = table("apk appimage deb dll dmg exe ipa jar msi msix nsp nsz obb pkg rpm wbfs xapk xci")
BAIT = table("bat cmd com cpl hta js jse lnk pif ps1 scr url vbe vbs wsf")
"""These run when opened, and nobody ships software as one."""
ARCHIVE = table("7z arj gz rar tar zip zipx")

_EXTRAS = table("sample samples trailer trailers extras featurettes семпл сэмпл")


def extension(path: str) -> str:
    """What follows the last dot, in lower case. Windows ignores trailing dots and spaces, so we do too."""
    _, dot, ending = path.rstrip(". ").rpartition(".")
    return ending.lower() if dot else ""


def is_extra(path: str) -> bool:
    """Whether a file is a sample or a bonus: a folder is named so, or its own name starts or ends so."""
    *folders, file = path.split("/")
    stem = plain_words(file)[:-1]
    return not _EXTRAS.isdisjoint([*map(str.lower, folders), *stem[:1], *stem[-1:]])
