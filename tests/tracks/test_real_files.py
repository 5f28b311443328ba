"""Files from ffmpeg and mkvmerge have the tracks that ffprobe and mkvmerge say they have."""

import json
import shlex
import subprocess

import langcodes
import pytest

from sniffarr.values import Track, TrackKind
from tests.support import require
from tests.tracks.built import parse

INPUTS = """
    -f lavfi -i color=size=64x48:rate=5:duration=0.4 -f lavfi -t 0.4 -i anullsrc=channel_layout=5.1:sample_rate=48000
    -i words.srt -i chapters.txt
"""
DUBS = """
    -map 0 -map 1 -map 1 -map 1 -map 1 -map 2 -c:v libx264 -c:a:0 ac3 -c:a:1 eac3 -c:a:2 aac -c:a:3 aac -ac:a:3 1
    -metadata:s:a:0 language=rus -metadata:s:a:0 title=Дубляж -metadata:s:a:0 handler_name=Дубляж
    -metadata:s:a:1 language=eng -metadata:s:a:2 language=ger -metadata:s:s:0 language=ukr -disposition:a:1 default
"""
PQ = "-color_primaries bt2020 -colorspace bt2020nc -color_trc smpte2084"
HLG = "-color_primaries bt2020 -colorspace bt2020nc -color_trc arib-std-b67"
HDR = {"smpte2084": "HDR10", "arib-std-b67": "HLG"}
OUTPUTS = {
    "hdr10.mkv": f"{DUBS} {PQ} -metadata:s:a:3 language=fra",
    "hlg.webm": f"-map 0 -map 1 -c:v libvpx-vp9 -c:a libopus {HLG} -metadata:s:a language=jpn -live 1",
    "moov-first.mp4": f"{DUBS} {PQ} -c:s mov_text -movflags +faststart+write_colr",
    "moov-last.mp4": f"{DUBS} {HLG} -c:s mov_text -movflags +write_colr",
    "fragments.mp4": "-map 0 -map 1 -map 1 -c:v mpeg4 -c:a:0 libopus -c:a:1 mp3 -movflags empty_moov -map_chapters -1",
    "quicktime.mov": f"{DUBS} {PQ} -c:s mov_text -movflags +write_colr",
    "studio.mov": "-map 0 -map 1 -map 1 -c:v prores -c:a:0 aac -ac:a:0 8 -c:a:1 alac -ar 96000 -timecode 01:00:00:00",
}
MERGE = """
    -o merged.mkv --language 1:ru-RU --track-name '1:MVO «Студия»' --language 2:fre --default-track-flag 2:0
    --language 3:pt-BR hdr10.mkv
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("films")
    (folder / "words.srt").write_text("1\n00:00:00,000 --> 00:00:00,300\nHello\n")
    (folder / "chapters.txt").write_text(
        ";FFMETADATA1\n[CHAPTER]\nTIMEBASE=1/10\nSTART=0\nEND=3\ntitle=One\n"
    )
    outputs = " ".join(f"{options} {name}" for name, options in OUTPUTS.items())
    run(folder, "ffmpeg", f"-v error -nostdin {INPUTS} {outputs}")
    run(folder, "mkvmerge", f"--command-line-charset UTF-8 {MERGE}")
    return folder


def run(folder, program, arguments):
    return subprocess.check_output([require(program), *shlex.split(arguments)], cwd=folder)


def terminological(code):
    return "" if code == "und" else langcodes.Language.get(code).to_alpha3()


@pytest.mark.parametrize("name", [*OUTPUTS, "merged.mkv"])
def test_ffprobe_agrees(folder, name):
    container, tracks = parse((folder / name).read_bytes())
    probed = json.loads(run(folder, "ffprobe", f"-v error -show_streams -show_format -of json {name}"))
    streams = [stream for stream in probed["streams"] if stream["codec_type"] != "data"]
    assert container in probed["format"]["format_name"].split(",")
    for track, stream in zip(tracks, streams, strict=True):
        tags = {name.lower(): value for name, value in stream.get("tags", {}).items()}
        handler = tags.get("handler_name", "") if container == "mp4" else ""
        assert track == Track(
            kind=TrackKind[stream["codec_type"].upper()],
            language=terminological(tags.get("language", "und")),
            language_bcp47=track.language_bcp47,  # which ffprobe does not read
            name=tags.get("title") or tags.get("name") or ("" if handler.endswith("Handler") else handler),
            codec=stream["codec_name"],
            channels=stream.get("channels", 0),
            width=stream["width"] if track.kind is TrackKind.VIDEO else 0,
            height=stream["height"] if track.kind is TrackKind.VIDEO else 0,
            hdr=HDR.get(stream.get("color_transfer"), ""),
            default=bool(stream["disposition"]["default"]),
        )


@pytest.mark.parametrize("name", ["hdr10.mkv", "hlg.webm", "merged.mkv"])
def test_mkvmerge_agrees(folder, name):
    listed = json.loads(run(folder, "mkvmerge", f"--output-charset UTF-8 -J {name}"))["tracks"]
    for track, theirs in zip(parse((folder / name).read_bytes())[1], listed, strict=True):
        said = theirs["properties"]
        assert track.kind.label == theirs["type"].removesuffix("s")
        assert track.language == terminological(said["language"])
        assert (track.language_bcp47 or "und") == langcodes.standardize_tag(
            said.get("language_ietf", said["language"])
        )
        assert (track.name, track.default) == (said.get("track_name", ""), said["default_track"])
        assert (track.channels, f"{track.width}x{track.height}") == (
            said.get("audio_channels", 0),
            said.get("pixel_dimensions", "0x0"),
        )
        assert track.hdr == {16: "HDR10", 18: "HLG"}.get(said.get("color_transfer_characteristics"), "")
