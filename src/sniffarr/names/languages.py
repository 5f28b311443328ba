"""The audio languages. To add one, add its table to `LANGUAGES` and raise `RULES_VERSION`."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True, eq=False)
class Language:
    """Phrases are separated by commas, and match as whole words whatever their case and punctuation."""

    name: str
    """In English, which is how Sonarr and Radarr know it."""
    codes: tuple[str, ...]
    """ISO 639-2, the terminological code first."""
    script: str
    """The Unicode script whose letters hint at the language; empty when too many languages share it."""
    words: str
    """What a name says when it has this audio."""
    studios: str
    """Who voices in it. `Studio = Alias = Alias` gives other spellings."""
    common_words: str = ""
    """As `words`, but titles have them too, so they count only outside the title."""
    subtitle_words: str = ""
    """Next to one of these, a word is about subtitles."""
    voices: Mapping[str, str] = field(default_factory=dict)
    """Labels for kinds of voice-over, each with the beginnings of the words that name it in a track."""


RUSSIAN = Language(
    name="Russian",
    codes=("rus",),
    script="Cyrillic",
    words="""
        rus, рус, 2xrus, 3xrus, 4xrus, 5xrus, rusdub, rusaudio, ruseng, engrus, mvo, dvo, avo,
        дубляж, дублирование, дублированный, дублированное, многоголосый, многоголосная, многоголосая,
        многоголосное, двухголосый, двухголосая, двухголосное, одноголосый, одноголосая, одноголосное,
        закадровый, закадровая, авторский перевод, русская озвучка, русская дорожка
    """,
    common_words="russian, ru, русский, озвучка, дб, пм, пд, ап, лм, лд, ло, лицензия",
    subtitle_words="sub, subs, subbed, subtitle, subtitles, forced, srt, суб, сабы, субтитры",
    studios="""
        LostFilm = Лостфильм, NewStudio, BaibaKo = Байбако, AlexFilm, ColdFilm, IdeaFilm, Jaskier,
        HDRezka = HDRezka Studio = Rezka, TVShows, Amedia = Амедиа, Novamedia, NewComers, RuDub, OMSKBIRD,
        Кубик в Кубе = Kubik v Kube = Kubik3, Кураж-Бамбей = Kuraj-Bambey = Kurazh-Bambey,
        Red Head Sound = RHS, Пифагор = Pifagor, Невафильм = Nevafilm, Мосфильм-Мастер, Flarrow Films,
        Viruse Project, Profix Media, Sunshine Studio, Gears Media, Hamster Studio,
        GoLTFilm, Kerob = KerobTV, LakeFilms, WinMedia, Ultradox, Good People Studio, Сыендук = Syenduk,
        AniLibria = Анилибрия, AniDUB, AniMedia, AnimeVost, AniStar, AniFilm, SHIZA Project, Studio Band,
        Гаврилов = Gavrilov, Володарский = Volodarsky, Сербин = Serbin, Живов = Zhivov, Пучков = Puchkov
    """,
    voices={
        "Dub": "дубляж, дублир, dub, dubbed, dubbing",
        "MVO": "многоголос, mvo",
        "DVO": "двухголос, двуголос, dvo",
        "AVO": "авторск, avo",
        "VO": "одноголос, vo",
    },
)

LANGUAGES: dict[str, Language] = {"ru": RUSSIAN}
"""By BCP 47 tag."""
