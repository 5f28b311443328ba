"""Names as Russian and Ukrainian trackers write them."""

from datetime import date

import pytest

from sniffarr.names import read
from sniffarr.values import Kind, Quality

EIGHT = tuple(range(1, 9))


@pytest.mark.parametrize(
    ("mark", "seasons", "episodes"),
    [
        ("/ Сезон: 2 / Серии: 1-8 из 8", (2,), EIGHT),
        ("/ Сезон 2 / Серии 1-8 (10)", (2,), EIGHT),
        ("(2 сезон: 1-8 серии из 8)", (2,), EIGHT),
        ("(2-й сезон) 1-8 серии", (2,), EIGHT),
        ("2 сезон 1-8 из 8", (2,), EIGHT),
        ("[02х01-08 из 10]", (2,), EIGHT),
        ("[S02E01-08 из 10]", (2,), EIGHT),
        ("(ТВ-2) [8 из 12]", (2,), EIGHT),
        ("[01-08 из 08]", (), EIGHT),
        ("[1-8 из XX]", (), EIGHT),
        ("1,2,3 серия", (), (1, 2, 3)),
        ("2 сезон 5 серия", (2,), (5,)),
        (". Сезон 2. Серия 5", (2,), (5,)),
        ("– СЕЗОН 2, Эпизод 5", (2,), (5,)),
        ("(Сезон 2, серія 5)", (2,), (5,)),
        ("2.sezon.05.seriya.iz.12", (2,), (5,)),
        ("Серия 5", (), (5,)),
        ("Серия №5", (), (5,)),
        ("5 серия", (), (5,)),
        ("5-я серия", (), (5,)),
        ("(05 сер.)", (), (5,)),
        ("Выпуск 5", (), (5,)),
        ("[S02]", (2,), ()),
        ("Второй сезон", (2,), ()),
        ("(1-3 сезоны)", (1, 2, 3), ()),
        ("/ Сезоны: 1-3", (1, 2, 3), ()),
        ("Все сезоны", (), ()),
    ],
)
def test_seasons_and_episodes(mark, seasons, episodes):
    reading = read(f"Тихая гавань {mark} (2021) WEB-DL 1080p")
    assert (reading.kind, reading.title, reading.year) == (Kind.SERIES, "Тихая гавань", 2021)
    assert (reading.seasons, reading.episodes) == (seasons, episodes)


@pytest.mark.parametrize(
    "name",
    [
        "Тихая гавань / Quiet Harbour (2019) BDRip 1080p от Kerob | Лицензия",
        "Тихая гавань / Quiet Harbour (Анна Берг / Anna Berg) [2019, США, драма, BDRip 1080p] Dub + Original",
        "Тихая гавань / Quiet Harbour / 2019 / ДБ, СТ / BDRip (1080p)",
        "Тихая гавань (Режиссерская версия) / Quiet Harbour (2019) 1080p",
        "Тихая гавань (1 сезон: 1-8 серии из 8) / Quiet Harbour / 2019 / ПМ (LostFilm) / WEB-DL (1080p)",
        "Тихая гавань / Quiet Harbour / Сезон: 1 / Серии: 1-8 из 8 [2019-2020, США, WEB-DL 1080p]",
        "Тихая гавань (Quiet Harbour) 2019 1080p",
        "Тихая.гавань.Quiet.Harbour.2019.1080p.mkv",
        "Тихая гавань | Quiet Harbour (2019) 1080р",
    ],
)
def test_both_titles_are_read_and_the_original_is_the_title(name):
    reading = read(name)
    assert (reading.titles, reading.title) == (("Тихая гавань", "Quiet Harbour"), "Quiet Harbour")
    assert (reading.year, reading.quality) == (2019, Quality.FULL_HD)


def test_a_russian_film_keeps_its_own_title_and_its_number():
    reading = read("Ёлочный базар 2 (Иван Петров) [2011, Россия, комедия, DVDRip]")
    assert (reading.kind, reading.titles, reading.quality) == (Kind.MOVIE, ("Ёлочный базар 2",), Quality.SD)
    assert reading.key == read("Елочный.базар.2.2011.BDRip").key


@pytest.mark.parametrize("written", ["эфир от 12.03.2021", "12 марта 2021"])
def test_a_broadcast_has_its_date(written):
    reading = read(f"Вечерний эфир ({written}) HDTV 1080i")
    assert (reading.title, reading.air_date) == ("Вечерний эфир", date(2021, 3, 12))
