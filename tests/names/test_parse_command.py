import io
import json

import pytest

from sniffarr.cli import parse


@pytest.fixture
def parsed(monkeypatch, capsysbinary):
    def run(given):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(given)))
        assert parse.run([]) == 0
        return [json.loads(line) for line in capsysbinary.readouterr().out.decode().splitlines()]

    return run


def test_a_name_is_shown_with_its_fields_and_fragments(parsed, monkeypatch):
    monkeypatch.setenv("SNIFFARR_AUDIO_LANGUAGES", "ru")
    (reading,) = parsed(b"Low.Tide.2019.S02E05.720p.WEB-DL.Rus\n")
    fields = ("kind", "title", "year", "season", "episode", "quality", "source", "key")
    assert [reading[field] for field in fields] == [
        "series",
        "Low Tide",
        2019,
        2,
        5,
        "720p",
        "web",
        "lowtide 2019",
    ]
    assert {"rule": "episode", "match": "S02E05"} in reading["rules"]
    assert {"rule": "audio.ru", "match": "Rus"} in reading["rules"]


def test_every_line_gets_exactly_one_line(parsed):
    given = "\ufeffOne\r\n\nTwo\x00\x0b\u2028\x85Three\n".encode() + b"\xff\nLast"
    assert [reading["title"] for reading in parsed(given)] == ["One", None, "Two Three", "\ufffd", "Last"]
