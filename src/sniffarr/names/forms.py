"""The ways in which a name spells out seasons and episodes.

Patterns see the name in lower case, with spaces for dots and underscores, and are tried only at a word that
can begin them. `s` and `e` capture the first season and episode; `marks.py` follows lists and ranges.
"""

import re
from typing import NamedTuple

SEASON_WORDS = """
    season seasons saison saisons staffel staffeln stagione stagioni stag temporada temporadas temp tem seizoen
    sezon sezona sezonu sezonul sezony säsong sasong sesong sæson kausi évad evad
    сезон сезоны сезона сезонов сезони сез
"""
EPISODE_WORDS = """
    episode episodes épisode épisodes episodio episodios episódio episódios episodi episodul ep eps epi
    capitulo capítulo capitulos capítulos cap folge folgen aflevering afl odcinek odcinki odc avsnitt jakso
    puntata bölüm bolum seria seriya serija serii
    серия серии серий серія серії сер эпизод эпизоды эп епізод епізоди выпуск выпуски випуск
"""
EPISODE_WORDS_AFTER = """
    bölüm bolum blm rész resz díl seria seriya serija serii serya ser
    серия серии серія серії сер эпизод выпуск выпуски
"""
"""These follow their number. `24 episodes` and `8 серий` are counts, so they are not here."""

_CARDINALS = (
    "one two three four five six seven eight nine ten eleven twelve",
    "un deux trois quatre cinq six sept huit neuf dix",
    "i ii iii iv v vi vii viii ix x xi xii xiii xiv xv xvi xvii xviii xix xx",
)
_ORDINALS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth",
    "primera segunda tercera cuarta quinta sexta séptima octava novena décima",
    "primeira segunda terceira quarta quinta sexta sétima oitava nona décima",
    "prima seconda terza quarta quinta sesta settima ottava nona decima",
    "первый второй третий четвертый пятый шестой седьмой восьмой девятый десятый",
)
SPELLED = {word: n for row in (*_CARDINALS, *_ORDINALS) for n, word in enumerate(row.split(), 1)}


def either(*tables: str) -> str:
    return f"(?:{'|'.join(sorted({word for table in tables for word in table.split()}, reverse=True))})"


SEASON, EPISODE, CARDINAL = either(SEASON_WORDS), either(EPISODE_WORDS), either(*_CARDINALS)
_AFTER = either(EPISODE_WORDS_AFTER)
_YEAR = r"(?:19|20)\d\d"
_END = r"(?:v\d|[a-d])?(?:\b|(?=[exх]p?\d|s\d))"
_GAP = r"[ :#№-]{0,3}"
_NTH = r"(?:st|nd|rd|th|[ºª°ao]|[eè]me|[eè]re|-?[ыио]?й|-?а?я)"
_OF = r"(?:of|из|iz|з|de|di|von|sur)"
_TO = r" ?(?:[-~,&]|a|e|to|по|и) ?"
_NO_NUMBER = r"(?![ :#№]{0,3}\d{1,3}\b)"
_EPISODES_BEFORE_WORD = rf"\d{{1,4}}(?:-\d{{1,4}})? ?{_AFTER}\b{_NO_NUMBER}"

DIGIT = "0"
"""Stands for any number among the words that begin a form."""


class Form(NamedTuple):
    begins: str
    pattern: str
    doubtful: bool = False
    """Titles and other tags look like this too, so `marks.py` asks for more evidence."""


_FORMS = (
    # S01E02, S01.Ep.02, S2014E18, T01xE02, Se1Ep2
    Form(
        "s se t с", rf"(?:se?|t|с) ?(?P<s>\d{{1,4}})[ :,x-]{{0,3}}(?:ep?|е|x(?!26\d)) ?(?P<e>\d{{1,5}}){_END}"
    ),
    Form("s", r"s(?P<s>\d{1,2})e(?P<e>\d{2,3})(?=[a-z]|(?:480|720|1080)p)"),
    # S01, S2014, S07D1, S 01, T02
    Form("s", rf"s(?P<s>\d{{1,2}}|0\d\d|{_YEAR})(?:\b|(?=[dps]\d|extras?\b))"),
    Form("s t se", r"(?:s |t|se ?)(?P<s>0\d)\b"),
    Form("se", rf"se ?(?P<s>\d{{1,2}})(?= {EPISODE})"),
    # 1x05, 2016x231, 01E06, 4x4
    Form(DIGIT, rf"(?P<s>\d{{1,2}}|{_YEAR})(?:[xх×]e?| x |e)(?!26[456]\b)(?P<e>\d{{2,3}}){_END}"),
    Form(DIGIT, rf"(?P<s>\d{{1,2}})[xх×](?P<e>\d){_END}", doubtful=True),
    Form(DIGIT, r"(?P<s>\d{1,2})xall\b"),
    # Season 3, Сезон: 1, Saison VII, Series 4
    Form(
        SEASON_WORDS, rf"{SEASON}{_GAP}[(s]?(?P<s>\d{{1,2}}|{_YEAR}(?= {EPISODE}))(?:\b|(?=[ex]\w))(?![ºª°])"
    ),
    Form(SEASON_WORDS, rf"{SEASON} (?P<s>{CARDINAL})\b(?!')"),
    Form("series", r"series ?(?P<s>\d{1,2})\b", doubtful=True),
    # 3rd Season, 1ª a 4ª Temporada, Second Season, 2 сезон 5 серия
    Form(DIGIT, rf"(?P<s>\d{{1,2}})(?:{_NTH}?{_TO}(?P<last>\d{{1,2}}))? ?{_NTH} ?{SEASON}\b"),
    Form(" ".join(_ORDINALS), rf"(?P<s>\w+) {SEASON}\b(?! of\b)"),
    Form(
        DIGIT,
        rf"(?P<s>\d{{1,2}})(?:(?:{_TO}(?P<last>\d{{1,2}})){{1,20}}|(?! ?(?:seasons|сезона|сезонов)))"
        rf" ?{SEASON}\b(?:{_NO_NUMBER}|(?=[ :]{{1,3}}(?:{_EPISODES_BEFORE_WORD}|[\d-]{{1,7}} ?{_OF} ?\d)))",
    ),
    # Cap.1503 is season 15, episode 3.
    Form("cap", r"cap ?(?P<s>[1-9]\d?)(?P<e>\d\d)(?:[ -](?P=s)(?P<last>\d\d))?\b"),
    # Episode 5, Серии: 1-8, E05, 5 серия, 3 of 6
    Form(EPISODE_WORDS, rf"{EPISODE}{_GAP}\(?(?!{_YEAR})(?P<e>\d{{1,4}}){_END}"),
    Form("episode épisode", rf"{EPISODE} (?P<e>{CARDINAL})\b", doubtful=True),
    Form("e", rf"e(?P<e>\d{{2,4}}){_END}"),
    Form("e", rf"e ?(?P<e>\d{{1,3}}){_END}", doubtful=True),
    Form(
        DIGIT,
        rf"(?!{_YEAR})(?P<e>\d{{1,4}})(?:{_TO}(?P<last>\d{{1,4}})){{0,20}}{_NTH}? ?{_AFTER}\b{_NO_NUMBER}",
    ),
    Form(DIGIT, rf"(?P<e>\d{{1,3}})(?:-(?P<last>\d{{1,3}}))?(?: серий)? ?{_OF} ?(?P<of>\d{{1,3}}|xx|хх)\b"),
    # A series, with no number.
    Form(
        "complete full all mini tv",
        r"(?:(?:complete|full|all) (?:tv |mini[ -]?)?(?:series|seasons?)|(?:mini|tv)[ -]series)\b(?![ :]+s?\d\d?\b)",
    ),
    Form("miniseries minisérie", r"\w+"),
    Form(
        "serie série todas все мини",
        r"(?:s[eé]rie completa|todas [al]a?s temporadas|все се(?:зоны|рии)|мини-сериал)\b",
    ),
)

FORMS: dict[str, list[tuple[re.Pattern[str], bool]]] = {}
"""By the letters that begin the word: each pattern, and whether it is doubtful."""
for _form in _FORMS:
    for _word in dict.fromkeys(_form.begins.split()):
        FORMS.setdefault(_word, []).append((re.compile(_form.pattern), _form.doubtful))
