import pytest

from sniffarr.names import clean, fold_title, index_words, words


def finds(query, name):
    assert words(query)
    return set(words(query)) <= set(index_words(name))


@pytest.mark.parametrize("query", ["Ferrymans Half Light", "Ferryman's", "Ferryman’s", "half-light S02"])
@pytest.mark.parametrize("spelling", ["Ferryman's", "Ferrymans", "Ferryman’s", "Ferryman.s"])
def test_apostrophes_and_hyphens_do_not_matter(query, spelling):
    assert finds(query, f"The.{spelling}.Half-Light.S02E04.1080p")


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Amélie", "AMELIE"),
        ("Ame\u0301lie", "Amélie"),
        ("Ёлки", "елки"),
        ("Straße", "STRASSE"),
        ("Łódź Sø Œuvre", "Lodz So Oeuvre"),
        ("IŞIK", "ışık"),
        ("Ｌｏｗ", "low"),
        ("Tin & Copper", "Tin.and.Copper"),
        ("Tin & Copper", "Tin Copper"),
        ("S.W.A.T.", "SWAT"),
        ("M*A*S*H", "mash"),
        ("Low_Tide", "low tide"),
    ],
)
def test_spellings_find_each_other(one, other):
    assert finds(one, other)
    assert finds(other, one)


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("Halflight", "Half-Light"),
        ("amour", "L'Amour"),
        ("RandB Nights", "R&B.Nights"),
        ("SWAT", "S.W.A.T.A.New.Day"),
        ("S W A T", "S.W.A.T.S01"),
        ("9 1 1", "9-1-1.S01"),
        ("x" * 500, "x" * 500),
    ],
)
def test_a_name_is_found_as_the_apps_and_people_spell_it(query, name):
    assert finds(query, name)


@pytest.mark.parametrize("query", ["Low Tides", "Lo", "Low NOT Tide", "Low Tide S03"])
def test_every_word_must_match_whole(query):
    assert not finds(query, "Low.Tide.S02E04")


@pytest.mark.parametrize(
    ("query", "expected"),
    [("Us+Two+", ["us", "two"]), ('"', []), ("NOT", ["not"]), ("title:*", ["title"]), ("and", ["and"])],
)
def test_query_syntax_is_words_or_nothing(query, expected):
    assert words(query) == expected


def test_titles_are_equal_whatever_their_case_and_punctuation():
    assert fold_title("Tin & Copper: Half-Light") == fold_title("tin and copper halflight")
    assert fold_title("Tin") != fold_title("The Tin")


def test_controls_become_spaces_and_lone_surrogates_are_replaced():
    assert clean("a\x00b\nc\x7fd\x85e\ud800 ё") == "a b c d e\ufffd ё"


def test_every_process_gives_the_words_in_one_order_so_that_reading_again_changes_nothing():
    compounds = [f"{letter}x-y" for letter in "qwertyuiop"]
    assert index_words(" ".join(compounds))[-10:] == [each.replace("-", "") for each in compounds]
