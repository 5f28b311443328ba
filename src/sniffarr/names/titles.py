"""Titles: what is left of a name's beginning once brackets and describing words are taken off."""

import re

from sniffarr.names.text import plain_words


def _phrases(table: str) -> frozenset[str]:
    return frozenset(" ".join(plain_words(phrase)) for phrase in table.split(","))


# Three tables of words that may trail a title, by how readily titles end in them.
_NEVER_IN_TITLES = _phrases("""
    extended, extended cut, extended edition, extended version, unrated, unrated cut, unrated edition, uncut,
    uncensored, remastered, remaster, recut, imax, imax edition, criterion, criterion collection, theatrical,
    theatrical cut, theatrical edition, theatrical version, directors cut, director s cut, director cut,
    directors edition, special edition, collectors edition, collector s edition, collector edition,
    ultimate edition, ultimate cut, limited edition, deluxe edition, anniversary edition, final cut,
    alternate cut, alternative cut, international cut, fan edit, open matte, despecialized, version longue,
    fan collection, ultimate fan collection, ultimate collection, complete collection, the complete collection,
    the complete, complete, completa, completo, complète, integrale, l'integrale, integral, boxset, box set, batch,
    proper, repack, multi, dubbed, subbed, subs, eng sub, eng subs, english subbed, english dubbed, audio latino,
    dual, ita, eng, rus, ukr, vf, vo, ppv, ova, ona, oad, v2, v3, sbs, hq,
    режиссерская версия, расширенная версия, театральная версия, полный, полная версия
""")
_SELDOM_IN_TITLES = _phrases("""
    german, french, english, italian, spanish, russian, dutch, flemish, danish, swedish, norwegian, finnish,
    nordic, polish, czech, hungarian, turkish, portuguese, latino, español, hindi, tamil, telugu, malayalam,
    korean, japanese, chinese, swissgerman, ger, fre, spa, esp, jap, dl, nl, pl, fr, sub, dub, hd, ws, 3d, doku,
    docu, internal, limited, nf, md, ld
""")
"""Taken off before a tag, or when in capitals."""
_OFTEN_IN_TITLES = _phrases(
    "web, cam, ts, tc, sd, dc, se, om, pal, real, final, convert, festival, stv, doc, oar, hybrid"
)
"""Taken off only when in capitals."""
_TRAILING = _NEVER_IN_TITLES | _SELDOM_IN_TITLES | _OFTEN_IN_TITLES
_LAST_WORDS = frozenset(phrase.rpartition(" ")[2] for phrase in _TRAILING)
_KEPT_BEFORE_A_YEAR = _phrases("3d, md")
_NEEDS_A_NOUN = _phrases("the, a, an, le, la, les, el, der, die, das, of, in, and, my")

_PUNCTUATION = " -–—_,:;/|\\([{+~=#*"
_SEPARATING_DOT = re.compile(r"\.(?:(?<!\b\w\.)(?! )|(?!\w\b| ))")
_BRACKET = re.compile(r"[\[\]{【】]| _ |\((?![^()]{1,20}\)[ ._]?[^\W_]|(?:US|UK|AU|NZ|CA)\))")
_ALTERNATIVE = re.compile(r" ?[/|\\] | /|(?<=[а-яё])/|/(?=[а-яё])| \(?a\.?k\.?a\.? ", re.IGNORECASE)
_COUNTRY = re.compile(r" \(?(?:US|UK|AU|NZ|CA)\)?$")
_CYRILLIC = re.compile("[\u0400-\u04ff]")
_LATIN_WORD = re.compile("[A-Za-z]{2}")
_BOTH_SCRIPTS = re.compile(
    r"([^A-Za-z]*[\u0400-\u04ff][\d ]*?)[ .-]+(?![IVX]+\b)([A-Z][a-z][^\u0400-\u04ff]+)"
)
_LATER_ORIGINAL = re.compile(
    r"(?:[^/()\[\]]*[)\]]|\([^)]*\)|\[[^\]]*\])? ?/ ?([A-Za-z][^/|(\[]*)|\(([A-Za-z][^/|()]*)\)"
)


def titles_in(name: str, start: int, end: int, limit: int, *, before_tag: bool) -> tuple[str, ...]:
    """The titles in `name[start:end]`. A translated one may have its original further on, up to `limit`."""
    if bracket := _BRACKET.search(name, start + 1, end):
        end = bracket.start()
    head = _spaced(name[start:end])
    parts = (
        _ALTERNATIVE.split(head)
        if "/" in head or "|" in head or "ka" in head.lower().replace(".", "")
        else [head]
    )
    if _CYRILLIC.search(head) and all(map(_CYRILLIC.search, filter(str.strip, parts))):
        if later := _LATER_ORIGINAL.match(name, end, limit):
            parts.append(_spaced(later[1] or later[2]))
        elif both := _BOTH_SCRIPTS.fullmatch(parts[-1]):
            parts[-1:] = both.groups()
    titles = [title for part in parts if (title := _trimmed(part, before_tag))]
    # TMDB knows `The Office US` as `The Office`.
    if titles and (country := _COUNTRY.search(titles[0])) and not titles[0].isupper():
        titles.append(titles[0][: country.start()])
    return tuple(dict.fromkeys(titles))


def original(titles: tuple[str, ...]) -> str:
    """Of `Русское / Original`, the original."""
    if len(titles) > 1 and _CYRILLIC.search(titles[0]):
        for title in titles:
            if not _CYRILLIC.search(title) and (_LATIN_WORD.search(title) or title.isdecimal()):
                return title
    return titles[0] if titles else ""


def _spaced(text: str) -> str:
    text = text.replace("_", " ")
    return _SEPARATING_DOT.sub(" ", text) if "." in text else text


def _trimmed(title: str, before_tag: bool) -> str:
    words = title.lstrip(" -–—,:;/|)]").rstrip(_PUNCTUATION).split()
    while len(words) > 1 and (count := _trailing(words, before_tag)):
        words = " ".join(words[:-count]).rstrip(_PUNCTUATION).split()
    if "PPV" in words[1:]:
        words.remove("PPV")
    return " ".join(words)


def _trailing(words: list[str], before_tag: bool) -> int:
    """How many of the last words describe the release rather than name the work."""
    last = plain_words(words[-1])
    if not last or last[-1] not in _LAST_WORDS:
        return 0
    for count in range(min(3, len(words) - 1), 0, -1):
        phrase, rest = " ".join(plain_words(" ".join(words[-count:]))), words[:-count]
        if phrase not in _TRAILING or (rest[-1].lower() in _NEEDS_A_NOUN and rest[-1] != "A"):
            continue
        stands_out = words[-1].isupper() and not all(word.isupper() for word in rest)
        if phrase in _KEPT_BEFORE_A_YEAR and not before_tag:
            continue
        if phrase in _NEVER_IN_TITLES or stands_out:
            return count
        if phrase in _SELDOM_IN_TITLES and (before_tag or _is_german_scene(phrase, rest)):
            return count
    return 0


def _is_german_scene(phrase: str, rest: list[str]) -> bool:
    """German groups put the language before the year. `The Good German` is spared."""
    return phrase == "german" and not (len(rest) == 2 and rest[0].lower() == "the")
