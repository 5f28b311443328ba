"""One name for a codec in either format: ffprobe's. A codec that is not listed keeps the file's own word."""

_NAMES = {
    "h264": "V_MPEG4/ISO/AVC avc1 avc3 dva1 dvav",
    "hevc": "V_MPEGH/ISO/HEVC hvc1 hev1 dvh1 dvhe",
    "vvc": "V_MPEGI/ISO/VVC vvc1 vvi1",
    "av1": "V_AV1 av01 dav1",
    "vp8": "V_VP8 vp08",
    "vp9": "V_VP9 vp09",
    "mpeg2video": "V_MPEG2",
    "mpeg4": "V_MPEG4/ISO/ASP V_MPEG4/ISO/SP V_MPEG4/ISO/AP mp4v",
    "prores": "V_PRORES apch apcn apcs apco ap4h ap4x",
    "aac": "A_AAC mp4a",
    "ac3": "A_AC3 ac-3",
    "eac3": "A_EAC3 ec-3",
    "dts": "A_DTS dtsc dtsh dtsl dtse",
    "truehd": "A_TRUEHD mlpa",
    "flac": "A_FLAC fLaC",
    "alac": "A_ALAC alac",
    "opus": "A_OPUS Opus",
    "vorbis": "A_VORBIS",
    "mp2": "A_MPEG/L2",
    "mp3": "A_MPEG/L3 .mp3",
    "pcm": "A_PCM lpcm ipcm sowt twos in24 in32 fl32",
    "subrip": "S_TEXT/UTF8",
    "ass": "S_TEXT/ASS S_TEXT/SSA",
    "webvtt": "S_TEXT/WEBVTT D_WEBVTT wvtt",
    "hdmv_pgs_subtitle": "S_HDMV/PGS",
    "dvd_subtitle": "S_VOBSUB mp4s",
    "dvb_subtitle": "S_DVBSUB",
    "mov_text": "tx3g text",
    "ttml": "stpp",
}
_BY_ID = {codec_id: name for name, ids in _NAMES.items() for codec_id in ids.split()}


def codec_name(codec_id: str) -> str:
    """Matroska's IDs may go on with a profile, as in A_AAC/MPEG4/LC."""
    return _BY_ID.get(codec_id) or _BY_ID.get(codec_id.partition("/")[0], codec_id)
