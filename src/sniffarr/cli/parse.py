"""`sniffarr parse`: show how names are read."""

import argparse
import json
import sys
from collections.abc import Sequence
from typing import Any

from sniffarr.names import Hit, NameSettings, clean, hear, read


def run(argv: list[str]) -> int:
    argparse.ArgumentParser(
        prog="sniffarr parse",
        description="Read release names from standard input, one a line, and print one JSON object for each.",
    ).parse_args(argv)
    languages = NameSettings.load().audio_languages
    # Bytes in and out: only a line feed ends a name, and the locale has no say.
    for line in sys.stdin.buffer:
        name = clean(line.decode("utf-8-sig", "replace")).strip()
        sys.stdout.buffer.write(json.dumps(_describe(name, languages), ensure_ascii=False).encode() + b"\n")
        sys.stdout.buffer.flush()
    return 0


def _describe(name: str, languages: Sequence[str]) -> dict[str, Any]:
    reading = read(name)
    audio = hear(name, (), languages)
    hits = [
        *reading.hits,
        *(Hit(f"audio.{heard.language}", heard.fragment) for heard in audio if heard.marker),
    ]
    return {
        "name": name,
        "kind": reading.kind.label if reading.kind else None,
        "title": reading.title or None,
        "year": reading.year,
        "season": reading.season,
        "episode": reading.episode,
        "quality": reading.quality.label if reading.quality else None,
        "source": reading.source.label if reading.source else None,
        "titles": reading.titles,
        "key": reading.key or None,
        "seasons": reading.seasons,
        "episodes": reading.episodes,
        "absolutes": reading.absolutes,
        "air_date": reading.air_date and reading.air_date.isoformat(),
        "anime": reading.anime,
        "audio": [heard._asdict() for heard in audio],
        "rules": [hit._asdict() for hit in hits],
    }
