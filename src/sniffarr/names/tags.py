"""Tags: the words that describe a release's picture and sound, and so end its title."""

import re
from dataclasses import dataclass, replace

from sniffarr.values import Quality, VideoSource


@dataclass(frozen=True, slots=True)
class Tag:
    quality: Quality = Quality.NONE
    trust: int = 0
    """Of several qualities the most trusted wins: `4K.Remaster.1080p` is 1080p."""
    source: VideoSource = VideoSource.UNKNOWN
    trait: str = ""
    ends_title: bool = True
    """False for a word that titles have too. It counts only after the title."""


BY_SOURCE, BY_NICKNAME, BY_LINES = 1, 2, 3

BROADCAST, BLURAY, UNTOUCHED, CODEC, FANSUB, ANIME, MUSIC = (
    "broadcast", "bluray", "untouched", "codec", "fansub", "anime", "music"
)  # fmt: skip

_SD, _Source = Quality.SD, VideoSource

# A tag that is written as two words, such as `WEB-DL` or `H.264`, stands here with a hyphen, and matches
# with any one separator or none.
_TABLE = {
    Tag(Quality.UHD, BY_NICKNAME): "4k uhd ultra-hd 4kuhd uhd4k 4khdr 4klight",
    Tag(Quality.FULL_HD, BY_NICKNAME): "fhd full-hd",
    Tag(_SD, BY_NICKNAME, ends_title=False): "sd",
    Tag(_SD, BY_SOURCE, _Source.DISC): "dvd-5 dvd-9 dvd-r dvdr5 dvdr9 dvd-full full-dvd dvdiso",
    Tag(_SD, BY_SOURCE, _Source.REMUX): "dvd-remux",
    Tag(_SD, BY_SOURCE, _Source.RIP): "dvd dvd-rip dvd-mux dvdivx xvidvd",
    Tag(_SD, BY_SOURCE, _Source.OTHER): "vhs-rip vcd svcd ldrip laserdisc",
    Tag(_SD, BY_SOURCE, _Source.OTHER, BROADCAST): "sd-tv pdtv dsr dsrip sat-rip tv-rip dvb-rip dthrip ldtv",
    Tag(Quality.UHD, BY_SOURCE, _Source.REMUX): "uhdremux",
    Tag(Quality.UHD, BY_SOURCE, _Source.RIP): "uhdrip uhdbdrip uhdbd",
    Tag(Quality.UHD, BY_SOURCE, _Source.OTHER, BROADCAST): "uhdtv",
    Tag(source=_Source.DISC): "bd-25 bd-50 bd-66 bd-100 bdmv bdiso br-disk",
    Tag(source=_Source.REMUX): "remux bdremux blurayremux ремукс",
    Tag(source=_Source.RIP, trait=BLURAY): "blu-ray bd mbluray hd-dvd",
    Tag(source=_Source.RIP): """
        bd-rip br-rip blurayrip bdmux brmux bd5 bd9 hd-rip hddvdrip hdlight mhd microhd uhd2bd
    """,
    Tag(source=_Source.WEB): """
        web-dl web-rip web-dlrip web-mux web-dlmux dlmux dlrip web-hd webuhd web-cap vodrip
        netflixhd netflixuhd amazonhd ituneshd disneyhd hbomaxhd maxdomehd
    """,
    Tag(source=_Source.WEB, ends_title=False): "web",
    Tag(source=_Source.OTHER, trait=BROADCAST): "hd-tv hdtvrip hdtvmux ahdtv iptv iptvrip dvb ppvrip",
    Tag(source=_Source.OTHER): """
        cam-rip hd-cam hqcam hd-ts hd-tc telesync telecine tsrip dvd-scr bdscr webscr screener predvd workprint
    """,
    Tag(source=_Source.OTHER, ends_title=False): "cam ts tc scr r5 vhs",
    Tag(trait=CODEC): "x-264 x-265 x-266 h-264 h-265 h-266 hevc hevc10 xvid divx av1 vp9 hi10 hi10p",
    Tag(trait=UNTOUCHED): "avc vc-1 mpeg-2",
    Tag(trait=FANSUB): "vostfr vosta vost subita multi-subs multiple-subtitle",
    Tag(trait=ANIME): "anilibria anidub animevost anistar animedia",
    Tag(trait=MUSIC): "flac mp3 alac 320kbps discography дискография",
    Tag(): """
        aac aac2 aac5 ac-3 ac3d eac3 dts dtshd truehd dd2 dd5 dd51 ddp ddp2 ddp5 ddp7 8-bit 10-bit 12bit 8bits
        10bits hdr hdr10 hdr10plus dovi ntsc hsbs mkv avi mp4 iso amzn dsnp hmax atvp dual-audio multi-audio
        truefrench subfrench vff vfq vfi vf2 multisub esub esubs engsub swesub nlsubs dublado legendado
        subtitulado castellano readnfo nfofix dirfix prooffix samplefix syncfix rerip cd1 cd2 cd3 2cd
    """,
}

TAGS = {word.replace("-", ""): tag for tag, words in _TABLE.items() for word in words.split()}
PAIRS = {
    (word.partition("-")[0], word.partition("-")[2]): tag
    for tag, words in _TABLE.items()
    for word in words.split()
    if "-" in word
}

_LINES = re.compile(r"(.*?)(\d{3,4})[piрр](?:\d\d|[a-z]\w*)?|([a-z]+)(480|576|720|1080|2160)")
_FRAME = re.compile(r"(\d{3,4})[xх×](\d{3,4})[pi]?")
_GLUED = re.compile(r"\dx(.+)|(.+?)(?:[xh]26[456]|xvid)")


def compound_tag(word: str) -> Tag | None:
    """The tag of a word that no table can list: `1080p`, `BD720p`, `1920x800`, `HDTVx264`, `2xDVD9`."""
    if frame := _FRAME.fullmatch(word):
        return frame_tag(int(frame[1]), int(frame[2]))
    if lines := _LINES.fullmatch(word):
        before = TAGS.get(lines[1] or lines[3])
        height = int(lines[2] or lines[4])
        if height >= 240 and (lines[2] or before or lines[3] == "hd"):
            return replace(before or Tag(), quality=_quality(0, height), trust=BY_LINES, ends_title=True)
    glued = _GLUED.fullmatch(word)
    return TAGS.get(glued[1] or glued[2]) if glued else None


def frame_tag(width: int, height: int) -> Tag | None:
    is_frame = height >= 200 and height <= width <= 3 * height
    return Tag(_quality(width, height), BY_LINES) if is_frame else None


def _quality(width: int, height: int) -> Quality:
    # A wide film is cropped to fewer lines, so its width counts too.
    if width >= 3200 or height >= 2000:
        return Quality.UHD
    if width >= 1800 or height >= 1000:
        return Quality.FULL_HD
    return Quality.HD if width >= 1200 or height >= 700 else Quality.SD
